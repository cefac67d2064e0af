"""deb and rpm packages of a row's archive, made by dpkg-deb and rpmbuild.

The archive's tree stays whole in /usr/lib/NAME, so its programs find their libraries as they did
when they were tested. /usr/bin gets a link to each.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from packaging.version import Version

from crossdock.build.rows import RowPlan
from crossdock.build.workspace import Workspace
from crossdock.fetch import debian, packagers
from crossdock.formats import archive
from crossdock.hardware.architectures import Arch
from crossdock.manifest import Asset, AssetKind
from crossdock.matrix.model import LinuxPackages
from crossdock.support import activity, files, process
from crossdock.support.errors import AuditError

# Nothing may change the files or look into them, and nothing of this machine may be recorded.
_RPM_MACROS = {
    "__os_install_post": "%{nil}",
    "__check_files": "%{nil}",
    "_build_id_links": "none",
    "debug_package": "%{nil}",
    "_buildhost": "crossdock",
    "_binary_payload": "w6.gzdio",
    "use_source_date_epoch_as_buildtime": "1",
    "build_mtime_policy": "clamp_to_source_date_epoch",
    "_rpmfilename": "made.rpm",
}


@dataclass(frozen=True)
class _Package:
    settings: LinuxPackages
    name: str
    version: str
    arch: Arch
    glibc: str | None  # the oldest, unless its programs are static
    summary: str
    description: str
    time: int


def make(
    plan: RowPlan, assets: Sequence[Asset], workspace: Workspace, products: Path
) -> Iterator[tuple[Asset, dict[str, str]]]:
    """Each that the row asks for, with the version of the tool that made it."""
    archives = [asset for asset in assets if asset.kind == "archive"]
    if not (contents := archives[0].contents) or not contents.commands:
        raise AuditError(
            f"{archives[0].name} has no program in bin/ or in its top folder to make a package of; "
            "remove 'linux-packages'"
        )
    package = _describe(plan, archives[0], workspace)
    for kind, name in plan.linux_packages.items():
        activity.step(f"packing the {kind}")
        tool, pack = _PACKERS[kind]
        with files.scratch_folder() as scratch:
            paths = [products / asset.name for asset in archives]
            _lay_out(package, paths, contents.commands, scratch)
            pack(package, scratch, products / name)
        asset = Asset.describe(products / name, kind)
        versions = {tool: debian.version(packagers.root(tool), tool)}
        yield asset.model_copy(update={"label": f"{kind} package"}), versions


def package_version(version: str) -> str:
    """Both tools sort a pre-release before its release only if it has a tilde."""
    public, plus, local = version.partition("+")
    public = re.sub(r"a|b|rc", r"~\g<0>", public)
    return public.replace(".dev", "~~dev").replace(".post", "+post") + plus + local


def _describe(plan: RowPlan, main: Asset, workspace: Workspace) -> _Package:
    row, identity = plan.row, workspace.identity
    # A version that the project states itself would be the same for b41 and b42.
    version = (row.version_file and plan.version) or identity.package_version(Version("0.0"))
    sentences = [f"Built from {workspace.name} {identity.tag}, as {row.label or row.id}."]
    if main.baseline:
        sentences.append(f"It needs a CPU like {main.baseline}.")
    if main.external_libraries:
        sentences.append(f"It needs {', '.join(main.external_libraries)} from your system.")
    return _Package(
        settings=row.linux_packages,
        name=row.linux_packages.name_for(workspace.name),
        version=package_version(version),
        arch=plan.system.arch,
        glibc=None if main.contents and main.contents.is_static else plan.system.floor,
        summary=plan.summary,
        description=" ".join(sentences),
        time=identity.time,
    )


def _lay_out(
    package: _Package, archives: Sequence[Path], commands: Sequence[str], scratch: Path
) -> None:
    """Fills `scratch`/root."""
    unpacked, usr = files.fresh_folder(scratch / "unpacked"), scratch / "root/usr"
    top, *_ = [archive.unpack(path, unpacked) for path in archives]
    top.rename(files.fresh_folder(usr / "lib") / package.name)
    (usr / "bin").mkdir()
    for command in map(PurePosixPath, commands):
        (usr / "bin" / command.name).symlink_to(f"../lib/{package.name}/{command}")
    _normalise(usr.parent, package.time)


def _normalise(root: Path, time: int) -> None:
    for path in (root, *files.walk(root)):
        if not path.is_symlink():
            path.chmod(0o755 if path.stat().st_mode & 0o100 else 0o644)
        os.utime(path, (time, time), follow_symlinks=False)


def _deb(package: _Package, scratch: Path, path: Path) -> None:
    root = scratch / "root"
    libc = [f"libc6 (>= {package.glibc})"] if package.glibc else []
    size = sum(member.lstat().st_size for member in files.walk(root) if not member.is_dir())
    fields = {
        "Package": package.name,
        "Version": package.version,
        "Architecture": package.arch.debian,
        "Maintainer": package.settings.maintainer or package.name,
        "Installed-Size": size // 1024 + 1,
        "Depends": ", ".join([*libc, *package.settings.deb_depends]),
        "Description": f"{package.summary}\n {package.description}",
    }
    control = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    (files.fresh_folder(root / "DEBIAN") / "control").write_text(control, encoding="utf-8")
    _normalise(root, package.time)
    tools = files.fresh_folder(scratch / "tools")
    files.write_launcher(tools / "tar", *packagers.command("dpkg", "tar"))
    options = ["--root-owner-group", "-Zgzip", "-z6", "--build", str(root), str(path)]
    env = {"SOURCE_DATE_EPOCH": str(package.time), "PATH": f"{tools}:{os.defpath}"}
    process.run([*packagers.command("dpkg", "dpkg-deb"), *options], env=env, what="dpkg-deb")


def _rpm(package: _Package, scratch: Path, path: Path) -> None:
    libc = [f"glibc >= {package.glibc}"] if package.glibc else []
    fields = {
        "Name": package.name,
        "Version": package.version,
        "Release": "1",
        "Summary": package.summary,
        "License": package.settings.license or f"See /usr/lib/{package.name}",
        "Packager": package.settings.maintainer,
        "Requires": ", ".join([*libc, *package.settings.rpm_requires]),
        "AutoReqProv": "no",
    }
    lines = [
        *(f"{key}: {_literal(value)}" for key, value in fields.items() if value),
        *("%description", _literal(package.description)),
        *("%install", 'mkdir -p "$RPM_BUILD_ROOT"', 'mv "$PACKAGE_ROOT/usr" "$RPM_BUILD_ROOT"'),
        *("%files", "%defattr(-,root,root)", f"/usr/lib/{package.name}", "/usr/bin/*"),
    ]
    spec = scratch / "package.spec"
    spec.write_text("\n".join(lines) + "\n", encoding="utf-8")
    env = packagers.rpm_environment()
    # Named, so that it reads none of this machine's or the user's.
    options = [f"--rcfile={env['RPM_CONFIGDIR']}/rpmrc", f"--macros={env['RPM_CONFIGDIR']}/macros"]
    macros = _RPM_MACROS | dict.fromkeys(("_topdir", "_tmppath", "_rpmdir", "_dbpath"), scratch)
    options += [f"--define={name} {value}" for name, value in macros.items()]
    options += ["-bb", "--nodeps", f"--target={package.arch.rpm or package.arch.machine}-linux"]
    env |= {"SOURCE_DATE_EPOCH": str(package.time), "PACKAGE_ROOT": str(scratch / "root")}
    process.run([*packagers.command("rpm", "rpmbuild"), *options, spec], env=env, what="rpmbuild")
    (scratch / "made.rpm").move(path)


def _literal(line: str) -> str:
    """In a spec file, where % starts a macro and a last backslash joins two lines."""
    return line.replace("%", "%%").rstrip("\\")


_PACKERS: dict[AssetKind, tuple[str, Callable[[_Package, Path, Path], None]]] = {
    "deb": ("dpkg", _deb),
    "rpm": ("rpm", _rpm),
}
