"""What loads here, but not on every Linux that a row promises."""

from dataclasses import replace

import pytest
from tests.support.compilers import compile_c

from crossdock.formats.binary import read
from crossdock.systems import PLATFORMS

CALLS = "int {0}(void);\nint f(void) {{ return {0}(); }}"
PLAIN = "int value, *pointers[] = {(int *)&pointers, (int *)&pointers};"


@pytest.mark.parametrize(
    ("platform", "code", "flag", "finding"),
    [
        ("linux-x64", CALLS.format("gettid"), "-O2", "needs gettid, which came with glibc 2.30"),
        ("linux-x64", CALLS.format("nowhere"), "-O2", "imports nowhere, which neither glibc"),
        ("linux-x64", PLAIN, "-Wl,-z,execstack", "asks for an executable stack"),
        (
            "linux-x64",
            f"static {PLAIN} void *f(void) {{ return pointers + value; }}",
            "-Wl,--pack-dyn-relocs=android",
            "has packed relocations",
        ),
        ("linux-arm64", PLAIN, "-Wl,-z,max-page-size=4096", "cannot be loaded with 64 KiB pages"),
        ("linux-x64", CALLS.format("getpid"), "-nostdlib", None),
        ("linux-x64", "__attribute__((weak)) " + CALLS.format("gettid"), "-O2", None),
    ],
)
def test_a_library(tmp_path, platform, code, flag, finding):
    (tmp_path / "f.c").write_text(code)
    library = compile_c(platform, tmp_path / "libf.so", "-shared", "-fPIC", flag, tmp_path / "f.c")
    found = list(PLATFORMS[platform].findings(read(library), tmp_path))
    assert [finding in text for text in found] == [True] * bool(finding)


def test_a_row_that_names_what_users_supply_may_import_from_it_but_not_from_a_newer_glibc(tmp_path):
    (tmp_path / "f.c").write_text(
        "int host(void), gettid(void);\nint f(void) { return host() + gettid(); }"
    )
    library = compile_c("linux-x64", tmp_path / "libf.so", "-shared", "-fPIC", tmp_path / "f.c")
    [found] = replace(PLATFORMS["linux-x64"], external=("host",)).findings(read(library), tmp_path)
    assert "gettid" in found
