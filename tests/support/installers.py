"""Releases whose programs are shell scripts, and made-up machines to install them on."""

import os
from collections import defaultdict
from dataclasses import dataclass, field

from tests.support import releases
from tests.support.loopback import Reply, Server

from crossdock.formats import archive
from crossdock.manifest import Asset, Contents
from crossdock.release import output
from crossdock.support import files

AWKWARD = 'It\'s "$(touch ran)" `touch ran` #{1 / 0} \\ \u2018q\u2019 %s'


@dataclass
class Row:
    id: str
    platform: str = "linux-x64"
    floor: str | None = "2.17"
    programs: tuple = ("bin/tool",)
    suffix: str = ".tar.gz"
    companion: str | None = None  # the path of its one file
    static: bool | None = None
    fields: dict = field(default_factory=dict)  # of its archive's record

    def pack(self, made, tag):
        """Each program prints the file lib/words, which says which release and row it is from."""
        tree = files.fresh_folder(made / "tree")
        (tree / "lib").mkdir()
        (tree / "lib/words.1").write_text(f"{tag} {self.id}\n")
        if self.suffix == ".zip":
            (tree / "lib/words.1").rename(tree / "lib/words")
        else:
            (tree / "lib/words").symlink_to("words.1")
        for name in self.programs:
            (tree / name).parent.mkdir(exist_ok=True)
            up = "/.." * name.count("/")
            files.write_script(tree / name, f'cat "$(dirname "$(realpath "$0")"){up}/lib/words"')
        contents = Contents(commands=self.programs, is_static=self.static)
        assets = [self._packed(tree, made, tag, "demo", contents=contents, **self.fields)]
        if self.companion:
            path = files.fresh_folder(tree) / self.companion
            path.parent.mkdir(exist_ok=True)
            path.write_text("runtime")
            assets.append(self._packed(tree, made, tag, "runtime", label="Runtime"))
        return releases.row(AWKWARD, *assets, platform=self.platform, floor=self.floor)

    def _packed(self, tree, made, tag, stem, **fields):
        path = made / f"{stem}-{tag}-{self.id}{self.suffix}"
        archive.pack(tree, f"demo-{tag}", path, 1_700_000_000)
        return Asset.describe(path, "archive").model_copy(update=fields)


def windows(name, arch="x64", **options):
    return Row(
        name, f"windows-{arch}", **{"programs": ("bin/tool.exe",), "suffix": ".zip"} | options
    )


def release(root, *rows, tag="b1"):
    """The folder of a release of these rows."""
    made = files.fresh_folder(root / "made")
    targets = {row.id: row.pack(made, tag) for row in rows}
    manifest = releases.manifest(targets, tag=tag, description=AWKWARD)
    output.write_release(root / "dist" / tag, root, manifest, defaultdict(lambda: made))
    return root / "dist" / tag


def serving(folder):
    """It answers for each file of `folder`, under any path."""

    def answer(request):
        path = folder / request.path.rpartition("/")[2]
        return Reply(200, path.read_bytes()) if path.is_file() else Reply(404)

    return Server(answer)


def machine(folder, system="Linux", arch="x86_64", **answers):
    """A PATH on which `uname` and other programs give these answers. None makes one fail."""
    files.fresh_folder(folder)
    files.write_script(folder / "uname", f'[ "$1" = -s ] && echo {system} || echo {arch}')
    for name, answer in answers.items():
        files.write_script(folder / name, "exit 1" if answer is None else f'echo "{answer}"')
    return f"{folder}:{os.environ['PATH']}"


def snapshot(folder):
    """Every file, link and folder below it."""
    return {
        str(path.relative_to(folder)): (
            str(path.readlink()) if path.is_symlink() else path.is_file() and path.read_bytes()
        )
        for path in files.walk(folder)
    }


def names(folder):
    return sorted(path.name for path in folder.iterdir())
