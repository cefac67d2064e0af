import warnings
import zipfile

import pytest
from tests.support import releases
from twine.package import PackageFile

from crossdock.publish.pypi_rules import refusals

ACCEPTED = (
    "any",
    "manylinux_2_31_riscv64",
    "manylinux2014_x86_64.manylinux_2_17_x86_64",
    "musllinux_1_2_s390x",
    "android_24_arm64_v8a",
    "macosx_13_0_arm64",
    "ios_13_0_arm64_iphoneos",
    "win_arm64",
)


def verdict(folder):
    paths = sorted(folder.iterdir())
    return "\n".join(refusals([PackageFile.from_filename(str(path), None) for path in paths]))


def test_ordinary_packages_pass(tmp_path):
    for platform in ACCEPTED:
        releases.wheel(tmp_path, "1.0", platform)
    releases.sdist(tmp_path, "1.0")
    assert verdict(tmp_path) == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"platform": "linux_x86_64.manylinux_2_17_x86_64"}, "platform tag linux_x86_64"),
        ({"platform": "macosx_13_3_arm64"}, "platform tag"),
        ({"platform": "manylinux2014_riscv64"}, "platform tag"),
        ({"platform": "manylinux_2_36_loongarch64"}, "platform tag"),
        ({"version": "1.0+cu12"}, "local version"),
        ({"name": "Demo"}, "must be named demo-1.0"),
        ({"metadata": "License-File: LICENSE\n"}, "lacks demo-1.0.dist-info/licenses/LICENSE"),
        ({"metadata": "Requires-Dist: x @ https://x.example/x.whl\n"}, "depends on x by URL"),
        ({"metadata": "Classifier: Private :: Do Not Upload\n"}, "Private ::"),
        ({"metadata": f"Summary: {'x' * 513}\n"}, "summary"),
        ({"metadata": "\n`unclosed <link\n"}, "reStructuredText"),
    ],
)
def test_names_and_metadata(tmp_path, options, message):
    releases.wheel(tmp_path, **{"version": "1.0"} | options)
    assert message in verdict(tmp_path)


@pytest.mark.parametrize(
    ("name", "size", "attributes", "message"),
    [
        ("extra", 1, {}, "RECORD that disagrees with it about extra"),
        ("demo.py", 1, {}, "two members of one name"),
        ("extra", 1, {"compress_type": zipfile.ZIP_BZIP2}, "other than deflate"),
        ("extra", 1, {"comment": b"hello"}, "comment"),
        ("extra", 65 << 20, {"compress_type": zipfile.ZIP_DEFLATED}, "50 times"),
        ("extra", 100 << 20, {}, "the limit is 100 MiB"),
    ],
)
def test_the_zip(tmp_path, name, size, attributes, message):
    path = tmp_path / releases.wheel(tmp_path, "1.0").name
    entry = zipfile.ZipInfo(name)
    for key, value in attributes.items():
        setattr(entry, key, value)
    with zipfile.ZipFile(path, "a") as wheel, warnings.catch_warnings(action="ignore"):
        wheel.writestr(entry, bytes(size))
    assert message in verdict(tmp_path)
    path.unlink()


def test_a_zip_written_to_a_pipe(tmp_path):
    path = tmp_path / releases.wheel(tmp_path, "1.0").name
    with zipfile.ZipFile(path) as wheel:
        members = {name: wheel.read(name) for name in wheel.namelist()}
    with path.open("wb") as stream:
        pipe = type("Pipe", (), {"write": stream.write, "flush": stream.flush})()
        with zipfile.ZipFile(pipe, "w") as wheel:
            for name, content in members.items():
                wheel.writestr(name, content)
    assert "data descriptors" in verdict(tmp_path)
