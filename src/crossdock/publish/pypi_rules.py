"""What PyPI refuses, found before the first upload, since none can be taken back."""

import csv
import io
import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import readme_renderer.rst
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from twine.package import PackageFile

_SIZE_LIMIT = 100 << 20
_LONGEST_SUMMARY = 512
_BOMB_SIZE, _BOMB_RATIO = 64 << 20, 50
_HAS_DATA_DESCRIPTOR = 0x08
_LINUX = "x86_64|i686|aarch64|armv7l|ppc64le|s390x"
_PLATFORM = re.compile(
    rf"""
      any | win32 | win_(amd64|arm64|ia64) | linux_armv[67]l
    | (many|musl)linux_\d+_\d+_({_LINUX}|riscv64) | manylinux_\d+_\d+_ppc64
    | manylinux(1|2010)_(x86_64|i686) | manylinux2014_({_LINUX}|ppc64)
    | macosx_(10_\d+|(1[1-5]|26)_0)_(x86_64|arm64|universal2?|i386|intel|ppc|ppc64|fat|fat3|fat64)
    | android_\d+_(arm64_v8a|armeabi_v7a|x86|x86_64)
    | ios_\d+_\d+_(arm64|x86_64)_iphone(os|simulator)
    | pyemscripten_\d+_\d+_wasm32
    """,
    re.VERBOSE,
)


def refusals(packages: Sequence[PackageFile]) -> Iterator[str]:
    for package in packages:
        path = Path(package.filename)
        contents = _wheel_problems if path.suffix == ".whl" else _sdist_problems
        for problem in (*_metadata_problems(path, package), *contents(path, package)):
            yield f"{path.name} {problem}"
    sdists = Counter(
        f"{canonicalize_name(p.safe_name)} {p.version}" for p in packages if p.filetype == "sdist"
    )
    yield from (f"{name} has {count} sdists" for name, count in sdists.items() if count > 1)


def _metadata_problems(path: Path, package: PackageFile) -> Iterator[str]:
    metadata, version = package.metadata, Version(package.version)
    if (size := path.stat().st_size) > _SIZE_LIMIT:
        yield f"has {size:,} bytes, and the limit is 100 MiB"
    if version.local:
        yield f"has a local version (+{version.local}), as a branch's build does"
    stem = f"{canonicalize_name(package.safe_name).replace('-', '_')}-{version}"
    if not path.name.startswith((f"{stem}-", f"{stem}.tar.gz")):
        yield f"must be named {stem}, after its metadata"
    if len(metadata.get("summary", "")) > _LONGEST_SUMMARY:
        yield f"has a summary of over {_LONGEST_SUMMARY} characters"
    for requirement in map(Requirement, metadata.get("requires_dist", ())):
        if requirement.url:
            yield f"depends on {requirement.name} by URL"
    for classifier in metadata.get("classifiers", ()):
        if classifier.startswith("Private ::"):
            yield f"has the classifier '{classifier}'"
    description = metadata.get("description", "").strip()
    is_rst = metadata.get("description_content_type", "text/x-rst").startswith("text/x-rst")
    if description and is_rst and not readme_renderer.rst.render(description, io.StringIO()):
        yield "has a description that is not valid reStructuredText"


def _wheel_problems(path: Path, package: PackageFile) -> Iterator[str]:
    for platform in sorted({tag.platform for tag in parse_wheel_filename(path.name)[3]}):
        if not _PLATFORM.fullmatch(platform):
            yield f"has the platform tag {platform}"
    info = "-".join(path.name.split("-")[:2]) + ".dist-info"
    licences = (f"licenses/{name}" for name in package.metadata.get("license_files", ()))
    with zipfile.ZipFile(path) as wheel:
        yield from _zip_problems(wheel, path.stat().st_size)
        names = {name for name in wheel.namelist() if not name.endswith("/")}
        for name in ("METADATA", "WHEEL", "RECORD", *licences):
            if f"{info}/{name}" not in names:
                yield f"lacks {info}/{name}"
        if f"{info}/RECORD" in names:
            rows = csv.reader(wheel.read(f"{info}/RECORD").decode(errors="replace").splitlines())
            signatures = {f"{info}/RECORD.jws", f"{info}/RECORD.p7s"}
            if odd := (names ^ {row[0] for row in rows if row}) - signatures:
                yield f"has a RECORD that disagrees with it about {min(odd)}"


def _zip_problems(wheel: zipfile.ZipFile, size: int) -> Iterator[str]:
    entries = wheel.infolist()
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in entries):
        yield "uses a compression other than deflate"
    if len({entry.filename for entry in entries}) < len(entries):
        yield "holds two members of one name"
    if any(entry.comment for entry in entries):
        yield "has a comment on a member"
    if any(entry.flag_bits & _HAS_DATA_DESCRIPTOR for entry in entries):
        yield "uses data descriptors, as a zip written to a pipe does"
    if sum(entry.file_size for entry in entries) > max(_BOMB_SIZE, size * _BOMB_RATIO):
        yield f"unpacks to over {_BOMB_RATIO} times its size"
    elif damaged := wheel.testzip():
        yield f"has a damaged member, {damaged}"


def _sdist_problems(path: Path, package: PackageFile) -> Iterator[str]:
    top = path.name.removesuffix(".tar.gz")
    with tarfile.open(path) as sdist:
        names = set(sdist.getnames())
    for name in ("PKG-INFO", *package.metadata.get("license_files", ())):
        if f"{top}/{name}" not in names:
            yield f"lacks {top}/{name}"
