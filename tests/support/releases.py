"""Small checkouts and release folders, made without a compiler."""

import gzip
import io
import os
import subprocess
import tarfile
import zipfile

from crossdock.manifest import MANIFEST, Asset, Check, Group, Manifest, TargetResult

GIT_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "test@example.invalid" for role in ("AUTHOR", "COMMITTER")},
}


def git(root, *arguments, stdin=None):
    done = subprocess.run(
        ["git", *map(str, arguments)],
        cwd=root,
        env=os.environ | GIT_ENVIRONMENT,
        input=stdin,
        stdout=subprocess.PIPE,
        check=True,
    )
    return done.stdout.decode().strip()


def checkout(root, *messages):
    """A repository on `main`, with one commit for each message."""
    root.mkdir(parents=True, exist_ok=True)
    git(root, "init", "-q", "-b", "main")
    stream = bytearray()
    for number, message in enumerate(messages):
        text = message if isinstance(message, bytes) else message.encode()
        stream += b"commit refs/heads/main\ncommitter test <test@example.invalid> "
        stream += b"%d +0000\ndata %d\n%s\n" % (1_700_000_000 + number, len(text), text)
        stream += b"" if number else b"M 644 inline .gitignore\ndata 7\n/dist/\n\n"
    git(root, "fast-import", "--quiet", stdin=stream)
    git(root, "reset", "-q", "--hard")
    return root


def commit(root, message):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD")


def _metadata(name, version, extra=""):
    return f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{extra}"


def wheel(folder, version, platform="any", *, name="demo", code="", metadata=""):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-{platform}.whl"
    info = f"{name}-{version}.dist-info"
    members = {
        f"{name}.py": f"VERSION = {version!r}\n{code}",
        f"{info}/METADATA": _metadata(name, version, metadata),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-{platform}\n",
    }
    members[f"{info}/RECORD"] = "".join(f"{member},,\n" for member in [*members, f"{info}/RECORD"])
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in members.items():
            archive.writestr(zipfile.ZipInfo(member), text)
    return Asset.describe(path, "wheel", ">=3.10")


def sdist(folder, version, *, name="demo"):
    path = folder / f"{name}-{version}.tar.gz"
    with gzip.GzipFile(path, "wb", mtime=0) as stream, tarfile.open(None, "w", stream) as archive:
        for member, text in {"PKG-INFO": _metadata(name, version), f"{name}.py": ""}.items():
            entry = tarfile.TarInfo(f"{name}-{version}/{member}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return Asset.describe(path, "sdist", ">=3.10")


def archive(folder, name, content=b"program"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)
    return Asset.describe(folder / name, "archive")


def row(label, *assets, group="Linux", how="native", cpu="x86-64", **fields):
    """A row whose binaries and sdists all passed a check, unless `how` is None."""
    target = TargetResult(
        status="built", label=label, group=group, platform="linux-x64", files=assets
    )
    checked = [asset for asset in assets if how and (asset.verified or asset.kind == "sdist")]
    checks = [Check(file=asset.name, cpu=cpu, how=how, passed=True) for asset in checked]
    return target.with_checks(checks).model_copy(update=fields)


def manifest(targets, *, tag="b3", **fields):
    names = dict.fromkeys(target.group for target in targets.values())
    defaults = {
        "name": "demo",
        "tag_kind": {"b": "build", "v": "version"}.get(tag[0], "branch"),
        "dirty": False,
        "source_digest": "source",
        "matrix_digest": "matrix",
        "groups": [Group(name=name) for name in names],
    }
    return Manifest(tag=tag, targets=targets, **defaults | fields)


def save(folder, record):
    (folder / MANIFEST).write_text(record.to_json())
    return record
