"""Where packages come from, and what is refused on the way."""

import hashlib
import shlex
from contextlib import closing

import pysequoia
import pytest
from tests.support.loopback import Reply, Server

from crossdock.fetch import debian
from crossdock.fetch.debian import mirrors
from crossdock.support import process
from crossdock.support.cache import store
from crossdock.support.errors import InputError, ToolError
from crossdock.toolchains import scripts

RELEASE = "/debian/dists/trixie/InRelease"
INDEX = "/debian/dists/trixie/main/binary-arm64/Packages.xz"
PACKAGE = "/debian/pool/app_1.deb"
EXPIRED = "Valid-Until: Sat, 01 Jan 2000 00:00:00 UTC\n"


@pytest.fixture(autouse=True)
def _published(archive):
    archive.add("app")
    archive.publish()


@pytest.fixture
def other(archive):
    """A mirror, or a proxy, since it heeds only the path of what it is asked for."""
    with Server(archive.answer) as server:
        yield server


def fetch(variant=None):
    root = debian.unpacked("the tool", "arm64", ["app"], variant=variant)
    assert (root / "usr/app").is_file()


def asked(server):
    return [request.path for request in server.log]


def changing(path, change):
    return lambda archive: archive.files.update({path: change(archive.files[path])})


FAULTS = {
    "another's key": (
        lambda archive: archive.publish(pysequoia.Tsk.generate("Another")),
        "InRelease has no valid signature",
    ),
    "changed after signing": (
        changing(RELEASE, lambda text: text.replace(b"arm64\n", b"arm64 i386\n")),
        "InRelease has no valid signature",
    ),
    "unsigned": (
        changing(RELEASE, lambda text: text[text.index(b"Codename") : text.rindex(b"-----BEGIN")]),
        "InRelease has no valid signature",
    ),
    "empty": (changing(RELEASE, lambda _: b""), "InRelease has no valid signature"),
    "another suite": (
        lambda a: a.files.update({RELEASE: a.files["/debian/dists/trixie-updates/InRelease"]}),
        "is that of trixie-updates, not trixie",
    ),
    "expired": (
        lambda archive: archive.publish(fields=EXPIRED),
        "expired on Sat, 01 Jan 2000 .*CROSSDOCK_DEBIAN_CHECK_VALID_UNTIL=false",
    ),
    "no suite": (lambda a: a.files.pop(RELEASE), "answered 404.*CROSSDOCK_DEBIAN_MIRROR"),
    "bad index": (
        changing(INDEX, lambda data: data[::-1]),
        "Packages.xz does not have the SHA-256",
    ),
    "bad package": (changing(PACKAGE, lambda data: data[::-1]), "deb does not have the SHA-256"),
    "no package": (lambda archive: archive.files.pop(PACKAGE), "app_1.deb answered 404"),
    "cut short": (changing(PACKAGE, lambda data: data[:99]), "deb was cut short at 99 of"),
    "too long": (changing(PACKAGE, lambda data: data * 2), "deb is larger than"),
}


@pytest.mark.parametrize(("plant", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_named_and_leaves_nothing_behind(archive, plant, message):
    sound = archive.files.copy()
    plant(archive)
    with pytest.raises(ToolError, match=f"cannot get the tool from Debian: .*{message}"):
        fetch()
    assert not list(store.tools().glob("debian-trixie-*/"))
    archive.files = sound
    fetch()


def test_passing_faults_are_retried(archive):
    faults = [None, Reply(503), Reply(200, archive.files[PACKAGE][:99])]
    archive.server.fault = lambda _, request, answer: (
        faults.pop() if faults and request.path == PACKAGE else answer(request)
    )
    fetch()
    assert asked(archive.server).count(PACKAGE) == 4


def test_an_index_and_a_package_are_downloaded_once_until_they_change(archive):
    fetch(1), fetch(2)
    assert asked(archive.server) == [RELEASE, INDEX, PACKAGE, RELEASE]
    download = (
        store.tools() / "debian-downloads" / hashlib.sha256(archive.files[PACKAGE]).hexdigest()
    )
    download.write_bytes(b"damaged")
    archive.add("more")
    archive.publish()
    fetch(3)
    assert asked(archive.server)[4:] == [RELEASE, INDEX, PACKAGE]
    assert len(list(store.tools().glob("debian-indexes/*/*"))) == 1


def test_an_index_is_asked_for_by_its_hash(archive):
    archive.publish(fields="Acquire-By-Hash: yes\n")
    digest = hashlib.sha256(content := archive.files.pop(INDEX)).hexdigest()
    archive.files[INDEX.replace("Packages.xz", f"by-hash/SHA256/{digest}")] = content
    fetch()


def test_expiry_is_ignored_only_when_the_user_says_so(archive, apt, monkeypatch):
    archive.publish(fields=EXPIRED)
    monkeypatch.setenv(mirrors.CHECK_EXPIRY, "false")
    fetch(1)
    monkeypatch.delenv(mirrors.CHECK_EXPIRY)
    (apt / "apt.conf.d").mkdir()
    (apt / "apt.conf.d/10on").write_text('Acquire::Check-Valid-Until "true";')
    (apt / "apt.conf.d/20off").write_text('acquire { /* why */ Check-Valid-Until "no"; };')
    (apt / "apt.conf.d/30on.bak").write_text('Acquire::Check-Valid-Until "true";')
    fetch(2)
    monkeypatch.setenv(mirrors.CHECK_EXPIRY, "true")
    with pytest.raises(ToolError, match="expired"):
        fetch(3)
    monkeypatch.delenv(mirrors.CHECK_EXPIRY)
    (apt / "apt.conf").write_text('#clear Acquire;\n// Acquire::Check-Valid-Until "0";\n')
    with pytest.raises(ToolError, match="expired"):
        fetch(3)


@pytest.mark.parametrize("name", [mirrors.MIRROR, mirrors.CHECK_EXPIRY])
def test_a_bad_setting_is_named(monkeypatch, name):
    monkeypatch.setenv(name, "nonsense")
    with pytest.raises(InputError, match=f"{name} .* 'nonsense'; write"):
        fetch()


def test_a_named_mirror_is_the_only_one_and_its_password_is_not_shown(archive, other, monkeypatch):
    monkeypatch.setenv(mirrors.MIRROR, other.url.replace("//", "//me:hunter2@") + "/debian/")
    debian.unpacked("the tool", "arm64", ["app"], examine=lambda *_: None)
    assert "/debian-security/dists/trixie-security/InRelease" in asked(other)
    assert all("Authorization" in request.headers for request in other.log)
    other.fault = lambda *_: None
    with pytest.raises(ToolError, match="InRelease failed: Remote end closed") as caught:
        fetch(2)
    assert "hunter2" not in str(caught.value)
    assert not archive.server.log


def test_of_apts_sources_only_debians_are_used(archive, apt):
    url = archive.server.url
    (apt / "mirror.txt").write_text(f"{url}/listed priority:1\n")
    (apt / "sources.list").write_text(
        f"deb [arch=amd64] {url}/line bookworm main contrib\n# deb {url}/comment trixie main\n"
        f"deb {url}/ubuntu noble main\ndeb-src {url}/source trixie main\n"
        f"deb [signed-by=/vendor.gpg] {url}/vendor trixie main\n"
    )
    (apt / "sources.list.d").mkdir()
    entries = [
        f"URIs: mirror+file://{apt}/mirror.txt\nSuites: trixie trixie-updates",
        f"URIs: {url}/fixes\n# a comment\nSuites: trixie-security",
        f"URIs: {url}/off\nSuites: trixie\nEnabled: no",
    ]
    text = "\n".join(f"Types: deb\nComponents: main\n{entry}\n" for entry in entries)
    (apt / "sources.list.d/debian.sources").write_text(text)
    with closing(mirrors.Mirrors()) as found:
        assert found.addresses("forky") == [f"{url}/line", f"{url}/listed", f"{url}/debian"]
        assert found.addresses("trixie-security") == [f"{url}/fixes", f"{url}/debian-security"]


def test_what_apts_mirror_lacks_comes_from_debians_own(archive, other, apt):
    (apt / "sources.list").write_text(f"deb {other.url}/debian bookworm main\n")
    other.fault = lambda _, request, answer: (
        Reply(404) if "pool" in request.path else answer(request)
    )
    fetch()
    assert (asked(other), asked(archive.server)) == ([RELEASE, INDEX, PACKAGE], [PACKAGE])


@pytest.mark.parametrize(
    ("settings", "variables", "is_used"),
    [
        ("", {"http_proxy": "PROXY"}, True),
        ("", {"http_proxy": "PROXY", "no_proxy": "127.0.0.1"}, False),
        ('Acquire::http { Proxy "PROXY"; };', {}, True),
        ('Acquire::http::Proxy "PROXY";', {"no_proxy": "127.0.0.1"}, False),
        ('Acquire::http::Proxy::127.0.0.1 "DIRECT";', {"http_proxy": "PROXY"}, False),
    ],
)
def test_proxies(archive, other, apt, monkeypatch, settings, variables, is_used):
    (apt / "apt.conf").write_text(settings.replace("PROXY", other.url))
    for name, value in variables.items():
        monkeypatch.setenv(name, value.replace("PROXY", other.url))
    fetch()
    assert (bool(other.log), bool(archive.server.log)) == (is_used, not is_used)


def test_a_fetch_inside_a_build_has_the_settings_but_no_password(archive, other, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.setenv(
        mirrors.MIRROR, archive.server.url.replace("//", "//me:hunter2@") + "/debian"
    )
    monkeypatch.setenv("http_proxy", other.url.replace("http://", "me:hunter2@"))
    command = scripts.call(debian.source, "it", "zlib", "forky", "unused")
    assert "hunter2" not in shlex.join(command)
    output = process.run(command, check=False).output
    assert f"{archive.server.url}/debian/dists/forky/InRelease answered 404" in output
    assert (len(other.log), archive.server.log) == (1, [])
