"""A git repository for a build to ask. It shows the commit and its history, and no more.

Remotes, credentials, branches and later tags are left out, so every checkout answers alike.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crossdock.source.git import Repository
from crossdock.source.identity import BUILD_TAG, VERSION_TAG, Identity
from crossdock.support import files, process

_MARK_UNCHANGED = "git ls-files -z | git update-index --assume-unchanged -z --stdin"


@dataclass(frozen=True)
class View:
    folder: Path  # from the top of the outermost repository
    commit: str
    tags: tuple[tuple[str, str], ...]  # each name, and its object
    objects: Path

    def write(self, top: Path, git_folder: Path, is_clean: bool) -> None:
        tree, shallow = top / self.folder, self.objects.with_name("shallow")
        hashing = "[extensions]\nobjectformat = sha256\n" * (len(self.commit) > 40)
        texts = {
            "HEAD": f"{self.commit}\n",
            "config": f"[core]\nrepositoryformatversion = 1\nabbrev = 7\n{hashing}",
            "objects/info/alternates": f"{self.objects}\n",
            "packed-refs": "".join(f"{target} refs/tags/{name}\n" for name, target in self.tags),
            **({"shallow": shallow.read_text()} if shallow.exists() else {}),
        }
        for name, text in texts.items():
            files.write_atomically(git_folder / name, text)
        (git_folder / "refs").mkdir()
        files.write_atomically(tree / ".git", f"gitdir: {git_folder}\n")
        # The version that crossdock writes into the copy must not make it look dirty.
        script = f"git read-tree HEAD && {_MARK_UNCHANGED if is_clean else 'true'}"
        process.query(["sh", "-c", script], cwd=tree)


def views(root: Path, identity: Identity) -> tuple[Path, list[View]]:
    """Where `root` lies in its repository, and a view of that and of each submodule."""
    if not identity.commit:
        return Path(), []
    repository = Repository(root)
    top = Path(repository.git("rev-parse", "--show-toplevel"))
    inner = (_view(module, top, None) for module in repository.submodules())
    return root.relative_to(top), [_view(Repository(top), top, identity), *inner]


def _view(repository: Repository, top: Path, identity: Identity | None) -> View:
    commit = (identity and identity.commit) or repository.git("rev-parse", "HEAD")
    objects = repository.root / repository.git("rev-parse", "--git-path", "objects")
    tags = dict(_tags(repository, commit))
    if identity:
        # A release is built before its tag exists as well as after.
        tags = {name: target for name, target in tags.items() if not BUILD_TAG.fullmatch(name)}
        # Where there are version tags, `git describe` is expected to give one of those.
        is_named = identity.kind == "build" and not any(map(VERSION_TAG.fullmatch, tags))
        if is_named or identity.kind == "version":
            tags.setdefault(identity.clean_tag, commit)
    folder = repository.root.relative_to(top)
    return View(folder, commit, tuple(sorted(tags.items())), objects.resolve())


def _tags(repository: Repository, commit: str) -> Iterator[tuple[str, str]]:
    listing = repository.git("tag", "--merged", commit, "--format=%(refname:strip=2) %(objectname)")
    for line in listing.splitlines():
        name, _, target = line.partition(" ")
        yield name, target
