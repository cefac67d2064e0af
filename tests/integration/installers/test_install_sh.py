"""install.sh, run for real. No release here has an address but that of a test's own server."""

import os
import shutil
import subprocess
from functools import cache

import pytest
from tests.support.installers import (
    AWKWARD,
    Row,
    machine,
    names,
    release,
    serving,
    snapshot,
    windows,
)
from tests.support.projects import shell, slow

from crossdock.fetch import conda, debian, qemu
from crossdock.hardware.architectures import ARCHES, CPUS
from crossdock.manifest import Manifest
from crossdock.render.installers.commands import install_commands
from crossdock.support import files

X64, ARM64 = Row("x64"), Row("arm64", "linux-arm64")
HASWELL = "flags\t\t: cx16 lahf_lm popcnt sse4_1 sse4_2 ssse3 abm avx avx2 bmi1 bmi2 f16c fma movbe"
K1 = "isa\t\t: rv64imafdcv_zba_zbb_zve64d_zvfh\nmarchid\t\t: 0x8000000058000001"
MANY = (
    Row("cuda", floor="2.39", companion="lib/libcudart.so", fields={"baseline": "haswell"}),
    Row("vulkan", fields={"external_libraries": ("libvulkan.so.1",)}),
    Row("new", floor="2.28"),
    X64,
    Row("v3", fields={"baseline": "haswell"}),
    Row("alpine", "musl-x64", "1.2"),
    Row("static", "musl-arm64", "1.2", static=True),
    Row("arm64", "linux-arm64", "2.28"),
    Row("armv7", "linux-armv7", "2.31"),
    Row("riscv", "linux-riscv64", "2.31"),
    Row("k1", "linux-riscv64", "2.31", fields={"baseline": "spacemit-x60"}),
    Row("mac", "macos-arm64", "13.3"),
    Row("intel", "macos-x64", "10.15"),
    Row("phone", "android-arm64", "28"),
    windows("windows"),
)


@cache
def busybox(arch):
    """Its root, and the program."""
    port = ARCHES[arch].debian
    # Mirrors lack Debian 13's files for these two.
    suite = debian.OLDSTABLE if arch in ("s390x", "ppc64le") else debian.STABLE
    root = debian.unpacked("BusyBox", port, ["busybox"], suite)
    return root, next(root.rglob("bin/busybox"))


def only_busybox(folder, command):
    """A PATH that has nothing else, as on a small system."""
    folder.mkdir()
    for applet in {*shell(*command, "--list").split()} - {"busybox"}:
        files.write_launcher(folder / applet, *command, applet)
    return str(folder)


class User:
    def __init__(self, root):
        self.root, self.shell = root, "dash"
        self.home = files.fresh_folder(root / "home")
        self.prefix = self.home / "it's a $prefix [1]"
        self.temporary = files.fresh_folder(root / "temporary files")
        self.env = {"HOME": str(self.home), "TMPDIR": str(self.temporary), "no_proxy": "127.0.0.1"}

    def run(self, *words, expect=0):
        printed = shell(self.shell, *words, cwd=self.home, env=self.env, expect=expect)
        assert not snapshot(self.temporary)
        assert not (self.home / "ran").exists()
        return printed

    def install(self, folder, *options, expect=0):
        options = ("--prefix", self.prefix, "--from", folder, *options)
        return self.run(folder / "install.sh", *options, expect=expect)

    def refused(self, folder, *options, expect=1):
        before = snapshot(self.home)
        printed = self.install(folder, *options, expect=expect)
        assert snapshot(self.home) == before
        return printed

    def tool(self, name="tool"):
        return shell(self.prefix / "bin" / name).strip()


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.fixture(params=["dash", "busybox", slow("bash")])
def any_user(request, user):
    if request.param == "busybox":
        root, program = busybox("x64")
        command = [*debian.loader(root), program]
        user.env["PATH"] = only_busybox(user.root / "applets", command)
    user.shell = "sh" if request.param == "busybox" else request.param
    return user


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    return release(tmp_path_factory.mktemp("many"), *MANY)


def test_it_installs_upgrades_and_uninstalls(any_user, tmp_path):
    user = any_user
    first = release(tmp_path, Row("x64", programs=("bin/tool", "bin/old one")), ARM64)
    assert f"Installed demo b1, {AWKWARD}, in " in user.install(first)
    assert (user.tool(), user.tool("old one")) == ("b1 x64", "b1 x64")

    flat = Row("x64", programs=("tool", "it's new"), suffix=".zip", companion="runtime.so")
    with serving(second := release(tmp_path, flat, tag="b2")) as server:
        user.install(second, "--from", f"{server.url}/mirror/")
    assert len(server.log) == 2
    assert (user.tool(), user.tool("it's new")) == ("b2 x64", "b2 x64")
    assert names(user.prefix / "bin") == ["it's new", "tool"]
    assert names(user.prefix / "lib/demo") == [".installer", "b2.1", "current"]
    assert (user.prefix / "lib/demo/current/runtime.so").is_file()

    user.install(second)
    user.install(first, "--uninstall")
    assert snapshot(user.home) == {}
    assert "has not installed demo" in user.refused(first, "--uninstall")


def test_the_one_line_commands_work(user, tmp_path, monkeypatch):
    with serving(tmp_path / "dist/b1") as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
        manifest = Manifest.load(folder := release(tmp_path, X64))
        places = {None: "/acme/demo/releases/download/b1/", f"{server.url}/it's/": "/it's/"}
        for base_url, place in places.items():
            [command] = install_commands(manifest, base_url)
            advice = user.run("-c", command.text).splitlines()[-1]
            assert server.log[-1].path == f"{place}demo-b1-x64.tar.gz"
            assert user.run("-c", f"{advice}; tool") == "b1 x64\n"
        [command] = install_commands(manifest, "")
        user.run("-c", f'cd "{folder}" && {command.text}')
        assert len(server.log) == 4
    assert names(user.home) == [".local"]


def test_a_failed_download_changes_nothing(any_user, tmp_path):
    user, row = any_user, Row("x64", companion="lib/runtime.so")
    user.install(release(tmp_path, row))
    folder = release(tmp_path, row, tag="b2")
    companion = folder / "runtime-b2-x64.tar.gz"
    companion.write_bytes(companion.read_bytes()[:-1])
    with serving(folder) as server:
        for source in (folder, server.url):
            assert f"{companion.name} is damaged" in user.refused(folder, "--from", source)
        companion.unlink()
        for source in (folder, server.url):
            assert f"cannot get {companion.name}" in user.refused(folder, "--from", source)
    assert user.tool() == "b1 x64"


@pytest.mark.parametrize("program", ["tar", "find", "mv", "mv-current"])
@pytest.mark.parametrize("is_upgrade", [False, True])
def test_a_failed_step_is_undone(user, tmp_path, program, is_upgrade):
    if is_upgrade:
        user.install(release(tmp_path, X64))
    folder = release(tmp_path, Row("x64", programs=("bin/tool", "bin/more")), tag="b2")
    name, _, ending = program.partition("-")
    user.env["PATH"] = machine(tmp_path / "stubs")
    body = f'case $2 in *{ending}) exit 1 ;; esac; exec {shutil.which(name)} "$@"'
    files.write_script(tmp_path / "stubs" / name, body)
    user.refused(folder)


def test_a_killed_run_leaves_the_old_version_and_blocks_no_later_run(user, tmp_path):
    user.install(release(tmp_path, X64))
    folder = release(tmp_path, X64, tag="b2")
    path = machine(tmp_path / "stubs")
    body = f'case $2 in *current) kill -9 $PPID; exit 1 ;; esac; exec {shutil.which("mv")} "$@"'
    files.write_script(tmp_path / "stubs/mv", body)
    options = ("--prefix", user.prefix, "--from", folder)
    shell(
        "dash",
        folder / "install.sh",
        *options,
        env={"PATH": path, "TMPDIR": str(tmp_path)},
        expect=-9,
    )
    assert user.tool() == "b1 x64"
    user.install(folder)
    assert user.tool() == "b2 x64"
    assert names(user.prefix / "lib/demo") == [".installer", "b2.2", "current"]
    (user.prefix / "lib/demo/.installer/lock").symlink_to(str(os.getpid()))
    assert f"process {os.getpid()} is installing" in user.refused(folder)


def test_a_cut_off_script_changes_nothing(any_user, tmp_path):
    user, folder = any_user, release(tmp_path, X64)
    text = (folder / "install.sh").read_bytes()
    for end in (*range(100, len(text), 499), len(text) - 3, len(text) - 2):
        done = subprocess.run(
            [user.shell, "-s", "--", "--from", folder],
            input=text[:end],
            env=os.environ | user.env,
            capture_output=True,
        )
        assert done.returncode, end
        assert b"the script is cut off" in done.stderr, end
    assert snapshot(user.home) == {}


@pytest.mark.parametrize("name", ["bin/tool", "lib/demo/current"])
@pytest.mark.parametrize("is_link", [False, True])
def test_it_overwrites_nothing_of_the_users(user, tmp_path, name, is_link):
    (path := user.prefix / name).parent.mkdir(parents=True)
    path.symlink_to("elsewhere") if is_link else path.write_text("mine")
    assert f"{path} is not from this installer" in user.refused(release(tmp_path, X64))


def test_it_removes_nothing_of_the_users(user, tmp_path):
    (user.prefix / "bin").mkdir(parents=True)
    user.install(release(tmp_path, Row("x64", programs=("bin/tool", "bin/other"))))
    (user.prefix / "lib/demo/current/bin/model.gguf").write_text("mine")
    (user.prefix / "bin/other").unlink()
    (user.prefix / "bin/other").symlink_to("nowhere")
    folder = release(tmp_path, X64, tag="b2")
    assert "holds files of yours" in user.install(folder)
    user.install(folder, "--uninstall")
    left = {name: content for name, content in snapshot(user.prefix).items() if content}
    assert left == {"bin/other": "nowhere", "lib/demo/b1.1/bin/model.gguf": b"mine"}


def test_a_prefix_may_be_relative_moved_or_have_a_link_for_bin(user, tmp_path):
    script = ((folder := release(tmp_path, X64)) / "install.sh", "--from", folder)
    user.run(*script, "--prefix=-a/")
    (user.home / "-a").rename(user.prefix)
    assert user.tool() == "b1 x64"
    user.prefix = files.fresh_folder(user.home / "b")
    (user.prefix / "bin").symlink_to(files.fresh_folder(tmp_path / "deep/down/bin"))
    user.run(*script, "--prefix=~/b")
    assert user.tool() == "b1 x64"
    user.install(folder, "--uninstall")
    assert not snapshot(tmp_path / "deep/down/bin")


@pytest.mark.parametrize(
    ("answers", "cpu", "expected"),
    [
        ({"getconf": "glibc 2.39"}, "", "new"),
        ({"getconf": "glibc 2.27"}, HASWELL, "x64"),
        ({"getconf": "glibc 2.39"}, f"{HASWELL} xsave", "v3"),
        ({"getconf": None, "ldd": "ldd (Ubuntu GLIBC 2.27-3ubuntu1) 2.27"}, "", "x64"),
        ({"getconf": None, "ldd": "musl libc (x86_64)"}, "", "alpine"),
        ({"getconf": "glibc 2.9"}, "", "needs glibc 2.17 or later"),
        ({"arch": "aarch64", "getconf": "glibc 2.28"}, "", "arm64"),
        ({"arch": "aarch64", "getconf": "glibc 2.17"}, "", "static"),
        ({"arch": "aarch64", "getconf": None, "od": "   1"}, "", "armv7"),
        ({"arch": "aarch64", "getprop": "34"}, "", "phone"),
        ({"arch": "aarch64", "getprop": "27"}, "", "needs android 28 or later"),
        ({"arch": "riscv64"}, K1, "k1"),
        ({"arch": "riscv64"}, K1.replace("0x8", "0x9"), "riscv"),
        ({"arch": "mips"}, "", "nothing for this machine (linux mips, glibc 2."),
        ({"system": "Darwin", "sw_vers": "13.3.1", "sysctl": "1"}, "", "mac"),
        ({"system": "Darwin", "sw_vers": "26.0", "sysctl": None}, "", "intel"),
        ({"system": "Darwin", "sw_vers": "13", "sysctl": "1"}, "", "needs macos 13.3 or later"),
        ({"system": "FreeBSD"}, "", "nothing for this machine (FreeBSD x64)"),
        ({"system": "MINGW64_NT-10.0"}, "", "use install.ps1"),
    ],
)
def test_each_machine_gets_its_variant(user, many, tmp_path, answers, cpu, expected):
    (tmp_path / "cpuinfo").write_text(f"processor\t: 0\n{cpu}\n")
    script = (many / "install.sh").read_text().replace("/proc/cpuinfo", str(tmp_path / "cpuinfo"))
    (tmp_path / "install.sh").write_text(script)
    user.env["PATH"] = machine(tmp_path / "stubs", **answers)
    if " " in expected:
        assert expected in user.refused(tmp_path, "--from", many)
    else:
        user.install(tmp_path, "--from", many)
        assert user.tool() == f"b1 {expected}"


def test_a_variant_that_was_asked_for_is_kept_in_upgrades(user, many, tmp_path):
    assert "runs here, given libvulkan.so.1" in user.refused(many, "--list", expect=0)
    assert "is for macos" in user.refused(many, "--variant", "mac")
    assert "no variant gpu" in user.refused(many, "--variant", "gpu", expect=2)
    user.install(many, "--variant", "cuda", "--any-machine")
    assert (user.prefix / "lib/demo/current/lib/libcudart.so").is_file()
    assert "from your system: libvulkan.so.1" in user.install(many, "--variant=vulkan")
    user.install(release(tmp_path, *MANY[1:4], tag="b2"))
    assert user.tool() == "b2 vulkan"
    assert "installed before" in user.refused(release(tmp_path, X64, tag="b3"), expect=2)


@pytest.mark.parametrize(
    ("option", "expected"),
    [("--prefx", "no option --prefx"), ("--prefix", "needs a value"), ("--any-machine", "with")],
)
def test_a_wrong_option_is_named(user, many, option, expected):
    assert expected in user.refused(many, option, expect=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arch", "cpu", "expected"),
    [
        ("arm64", "cortex-a53", "arm64"),
        ("arm64", "cortex-a76", "cortex-a76"),
        ("arm64", "neoverse-n2", "neoverse-n2"),
        ("riscv64", "rv64gc", "riscv64"),
        ("riscv64", "rvv-256", "rvv-128"),
        *(
            (arch, ARCHES[arch].models[0].name, arch)
            for arch in ("s390x", "ppc64le", "armv7", "x86")
        ),
    ],
)
def test_busybox_finds_an_emulated_machine(user, tmp_path, arch, cpu, expected):
    rows = [Row(name, f"linux-{name}") for name in ARCHES]
    raised = {"arm64": ("cortex-a76", "neoverse-n2"), "riscv64": ("rvv-128", "spacemit-x60")}
    rows += [Row(b, f"linux-{arch}", fields={"baseline": b}) for b in raised.get(arch, ())]
    root, program = busybox(arch)
    emulator = [qemu.program(ARCHES[arch].qemu), "-L", root, "-cpu", CPUS[cpu].qemu]
    user.env["PATH"] = only_busybox(tmp_path / "applets", [*emulator, program])
    # The kernel cannot start a foreign C library, as the script would, to ask for its version.
    files.write_launcher(tmp_path / "applets/ldd", *emulator, next(root.glob("lib/*/libc.so.6")))
    user.shell = "sh"
    user.install(release(tmp_path, *rows))
    assert user.tool() == f"b1 {expected}"


def test_shellcheck_finds_nothing(many):
    prefix = conda.unpacked("ShellCheck", "linux-64", ["shellcheck"])
    shell(prefix / "bin/shellcheck", "--shell=sh", many / "install.sh", env={"LC_ALL": "C.UTF-8"})
