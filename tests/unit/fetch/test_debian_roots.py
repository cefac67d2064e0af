"""Which packages go into a root, and how they are unpacked."""

import json
import tarfile

import pytest

from crossdock.fetch import debian, notices
from crossdock.support import files
from crossdock.support.errors import ToolError, UnknownPackageError


def root_of(archive, *names, **options):
    archive.publish()
    return debian.unpacked("the tool", "arm64", names, **options)


def versions(root):
    return json.loads((root / "packages.json").read_text())


CHOICES = {
    "depends, but not recommends": (
        {"app": {"Pre_Depends": "aa", "Depends": "bb:any", "Recommends": "cc"}},
        "aa bb",
    ),
    "a circle": ({"app": {"Depends": "aa"}, "aa": {"Depends": "app"}}, "aa"),
    "the first alternative that exists": ({"app": {"Depends": "gone | bb | aa"}}, "bb"),
    "an alternative that is there anyway": ({"app": {"Depends": "aa | bb, bb"}}, "bb"),
    "an alternative that is new enough": ({"app": {"Depends": "aa (>> 1) | bb (>= 1~rc)"}}, "bb"),
    "an alternative that can be had": (
        {"app": {"Depends": "aa | bb"}, "aa": {"Depends": "cc, gone"}},
        "bb",
    ),
    "an alternative with no conflict": (
        {"app": {"Depends": "aa | bb, cc"}, "cc": {"Breaks": "aa (<< 2)"}},
        "bb cc",
    ),
    "the provider of the highest priority": (
        {
            "app": {"Depends": "awk"},
            "aa": {"Provides": "awk", "Priority": "optional"},
            "bb": {"Provides": "other,\n awk", "Conflicts": "awk", "Priority": "required"},
        },
        "bb",
    ),
    "the real package before a provider": (
        {"app": {"Depends": "bb"}, "aa": {"Provides": "bb", "Priority": "required"}},
        "bb",
    ),
    "a provider of that version": (
        {
            "app": {"Depends": "abi (= 9)"},
            "aa": {"Provides": "abi"},
            "bb": {"Provides": "abi (= 8)"},
            "cc": {"Provides": "abi (= 9)"},
        },
        "cc",
    ),
}


@pytest.mark.parametrize(("packages", "expected"), CHOICES.values(), ids=CHOICES)
def test_dependencies(archive, packages, expected):
    for name in ("app", "aa", "bb", "cc"):
        archive.add(name, **packages.get(name, {}))
    found = {path.name for path in (root_of(archive, "app") / "usr").iterdir()}
    assert found == {"app", *expected.split()}


def test_a_name_that_cannot_be_had_says_why(archive):
    archive.add("aa", Provides="awk, only")
    archive.add("bb", Provides="awk", Conflicts="aa")
    archive.add("cc", Depends="aa (>= 2)")
    with pytest.raises(UnknownPackageError, match="Unable to locate package gone in trixie for"):
        root_of(archive, "gone")
    for names, message in (
        (["awk"], "awk is a virtual package; name one of aa, bb"),
        (["aa", "bb"], "bb 1 and aa 1 conflict"),
        (["cc"], r"cc needs aa \(>= 2\), which trixie for arm64 lacks"),
    ):
        with pytest.raises(
            ToolError, match=f"cannot get the tool from Debian: {message}"
        ) as caught:
            root_of(archive, *names)
        assert caught.type is ToolError
    assert versions(root_of(archive, "only")) == {"aa": "1"}


def test_a_package_alone(archive, tmp_path):
    archive.add("app", Depends="gone")
    archive.publish()
    debian.extract_alone(
        "the tool", "arm64", ["app"], root := files.fresh_folder(tmp_path / "root")
    )
    assert (root / "usr/app").is_file()
    assert debian.version(root, "app") == "1"


def test_only_some_paths_of_a_package(archive, tmp_path):
    archive.add("app", {"./usr/bin/a1": b"1", "./usr/bin/a2": "a1", "./usr/lib/b": b"2"})
    archive.publish()
    root = files.fresh_folder(tmp_path / "root")
    debian.extract_alone("the tool", "arm64", ["app"], root, only=["*/a?"])
    assert (root / "usr/bin/a2").read_bytes() == b"1"
    assert not (root / "usr/lib").exists()


def test_only_what_is_shipped_gets_updates_where_its_port_has_them(archive):
    archive.add("lib", version="1.9")
    archive.add("lib", version="1.10", suite="trixie-security")
    archive.add("lib", version="1.9+u1", suite="trixie-updates")
    shipped = {"examine": lambda *_: None}
    assert versions(root_of(archive, "lib")) == {"lib": "1.9"}
    assert versions(root_of(archive, "lib", variant=1, **shipped)) == {"lib": "1.10"}
    archive.publish(security_ports="amd64")
    root = debian.unpacked("the tool", "arm64", ["lib"], variant=2, **shipped)
    assert versions(root) == {"lib": "1.9+u1"}


def test_notices_are_kept_and_other_documentation_is_not(archive):
    library = {"./usr/lib/t/libz.so.1.3": b"z", "./usr/lib/t/libz.so.1": "libz.so.1.3"}
    archive.add("libz", {**library, "./usr/share/doc/libz": "base"}, Depends="base")
    texts = {"doc/base/copyright": b"See common-licenses/GPL-2.", "common-licenses/GPL-2": b"GPL"}
    texts |= {"doc/base/NEWS": b"", "man/man1/z.1": b""}
    archive.add("base", {f"./usr/share/{name}": text for name, text in texts.items()})
    root = root_of(archive, "libz", examine=notices.gather)
    notices.Notices.in_root(root, []).copy(["libz.so.1"], copied := root.parents[2] / "copied")
    assert {path.name for path in (copied / "libz").iterdir()} == {"copyright", "GPL-2"}
    assert [path.name for path in (root / "usr/share").iterdir()] == ["common-licenses"]


def test_files_keep_their_kind_and_links_stay_in_the_root(archive, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    entries = {
        "./usr/bin/su": {"mode": 0o4755, "mtime": 1000},
        "./usr/bin/same": {"type": tarfile.LNKTYPE, "linkname": "./usr/bin/su"},
        "./usr/bin/pipe": {"type": tarfile.FIFOTYPE},
        "./usr/bin/absolute": "/usr/bin/su",
        "./usr/bin/climbing": "../../../../usr/bin/su",
        "./usr/bin/top": "../..",
        "./usr/bin/winding": "top/../su",
        "./usr/folder": str(outside),
        "./usr/folder/file": b"",
    }
    archive.add("app", entries)
    programs = root_of(archive, "app") / "usr/bin"
    status = (programs / "su").stat()
    assert (status.st_mode & 0o7777, status.st_mtime) == (0o555, 1000)
    for name in ("same", "absolute", "climbing", "winding"):
        assert (programs / name).samefile(programs / "su")
    assert not (programs / "pipe").exists()
    assert (programs.parent / "folder/file").is_file()
    assert not list(outside.iterdir())


def test_a_path_outside_the_root_is_refused(archive, tmp_path):
    archive.add("app", {"./../../../stray": b""})
    with pytest.raises(ToolError, match=r"app names \S+stray, which is outside its root"):
        root_of(archive, "app")
    assert not list(tmp_path.rglob("stray"))


@pytest.mark.parametrize(("top", "below"), [("aa", "bb"), ("bb", "aa")])
@pytest.mark.parametrize("slow", ["aa", "bb"])
def test_a_package_overrides_the_files_of_one_that_it_depends_on(archive, top, below, slow):
    for name, fields in ((top, {"Depends": below}), (below, {})):
        entries = {f"./usr/{name}": bytes(1 << 22 if name == slow else 0)}
        archive.add(name, entries | {"./usr/file": name.encode(), "./usr/link": name}, **fields)
    root = root_of(archive, "aa", "bb")
    assert (root / "usr/file").read_text() == (root / "usr/link").readlink().name == top


def test_a_source_is_the_newest_that_the_mirror_has(archive, tmp_path):
    for version in ("1", "2", "3"):
        tarballs = {
            f"z_{version}.orig.tar.xz": {"z/configure": version.encode()},
            f"z_{version}.orig-docs.tar.xz": {"docs-1/index": b""},
            f"z_{version}-1.debian.tar.xz": {"debian/rules": b""},
        }
        archive.add_source("z", f"{version}-1", tarballs)
    archive.publish()
    del archive.files["/debian/pool/z_3.orig.tar.xz"]
    folder = tmp_path / "z"
    assert debian.source("z", "z", "trixie", folder) == "2-1"
    found = [str(path.relative_to(folder)) for path in files.walk(folder)]
    assert found == ["configure", "docs", "docs/index"]
    assert (folder / "configure").read_text() == "2"
    with pytest.raises(ToolError, match="there is no source package gone"):
        debian.source("it", "gone", "trixie", folder)
