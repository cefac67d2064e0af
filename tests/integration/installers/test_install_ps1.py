"""install.ps1, run by PowerShell on Linux with Windows' variables. Wine runs what it installs."""

from functools import cache

import pytest
from tests.support.installers import AWKWARD, Row, names, release, serving, snapshot, windows
from tests.support.projects import shell

from crossdock.fetch import conda, wine
from crossdock.manifest import Manifest
from crossdock.render.installers.commands import install_commands
from crossdock.support import files

pytestmark = pytest.mark.slow
X64 = windows("x64")


@cache
def powershell():
    return conda.unpacked("PowerShell", "linux-64", ["powershell"])


class User:
    def __init__(self, root):
        self.home = files.fresh_folder(root / "home")
        self.prefix = self.home / "it's a $prefix [1]"
        self.env = {
            "OS": "Windows_NT",
            "PROCESSOR_ARCHITECTURE": "AMD64",
            "LOCALAPPDATA": str(self.home),
            "HOME": str(files.fresh_folder(root / "profile")),
            "no_proxy": "127.0.0.1",
            "DOTNET_ROOT": str(powershell() / "lib/dotnet"),
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }

    def run(self, *words, expect=0):
        command = (powershell() / "bin/pwsh", "-NoProfile", "-NonInteractive", *words)
        return shell(*command, cwd=self.home, env=self.env, expect=expect)

    def install(self, folder, *options, source=None, expect=0):
        options = ("-Prefix", self.prefix, "-From", source or folder, *options)
        return self.run("-File", folder / "install.ps1", *options, expect=expect)

    def refused(self, folder, *options, expect=1, **more):
        before = snapshot(self.home)
        printed = self.install(folder, *options, expect=expect, **more)
        assert snapshot(self.home) == before
        return printed

    @property
    def version(self):
        return self.prefix / "lib/demo" / (self.prefix / "lib/demo/current").read_text().strip()

    @property
    def words(self):
        return (self.version / "lib/words").read_text().strip()


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


def test_it_installs_upgrades_and_uninstalls(user, tmp_path):
    first = release(tmp_path, windows("x64", programs=("tool.exe", "old one.exe")))
    assert f"Installed demo b1, {AWKWARD}, in " in user.install(first)
    assert names(user.prefix / "bin") == ["old one.cmd", "tool.cmd"]
    second = release(tmp_path, windows("x64", suffix=".tar.gz", companion="bin/a.dll"), tag="b2")
    with serving(second) as server:
        user.install(second, source=f"{server.url}/mirror/")
    assert (user.words, names(user.prefix / "bin")) == ("b2 x64", ["tool.cmd"])
    assert r"\bin\%~n0.exe" in (user.prefix / "bin/tool.cmd").read_text()
    assert names(user.version / "bin") == ["a.dll", "tool.exe"]
    assert names(user.prefix / "lib/demo") == [".installer", "b2.1", "current"]
    user.install(first, "-Uninstall")
    assert snapshot(user.home) == {}


def test_cmd_starts_an_installed_program(user, project, tmp_path):
    project.set_rows("{id: win, platform: windows-x64, artifacts: archive}")
    project.commit()
    project.crossdock("build")
    user.prefix = user.home / "Program Files (x86)"
    user.install(project.root / "dist/b2")
    assert "sum: 5050" in shell(wine.program(), "cmd", "/c", "summer", cwd=user.prefix / "bin")


def test_the_one_line_commands_work_and_leave_the_session_as_it_was(user, tmp_path, monkeypatch):
    with serving(tmp_path / "dist/b1") as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
        manifest = Manifest.load(folder := release(tmp_path, X64))
        own, _ = install_commands(manifest)
        [mirrored] = install_commands(manifest, f"{server.url}/it's/")
        lines = f'{own.text}; {mirrored.text}; "[$ErrorActionPreference$release]"'
        assert "[Continue]" in user.run("-Command", lines)
        user.run("-File", folder / "install.ps1")
        assert len(server.log) == 4, "it takes the archive that lies beside it"
        (folder / "demo-b1-x64.zip").unlink()
        (tmp_path / "mine.ps1").write_text(f'try {{ {own.text} }} catch {{ "Caught $_" }}')
        assert "Caught install.ps1: cannot get" in user.run("-File", tmp_path / "mine.ps1")
    assert server.log[1].path == "/acme/demo/releases/download/b1/demo-b1-x64.zip"
    assert server.log[3].path == "/it's/demo-b1-x64.zip"
    assert (user.home / "Programs/demo/bin/tool.cmd").is_file()


def test_a_damaged_download_or_script_changes_nothing(user, tmp_path):
    user.install(release(tmp_path, X64))
    folder = release(tmp_path, X64, tag="b2")
    (folder / "demo-b2-x64.zip").write_text("a page of errors")
    assert "demo-b2-x64.zip is damaged" in user.refused(folder)
    text = (folder := release(tmp_path, X64, tag="b3")).joinpath("install.ps1").read_text()
    for end in (1000, len(text) // 2, len(text) - 2):
        (folder / "install.ps1").write_text(text[:end])
        assert "script is cut off" in user.refused(folder)


def test_the_users_files_are_left_alone(user, tmp_path):
    folder = release(tmp_path, X64)
    (path := user.prefix / "bin/tool.cmd").parent.mkdir(parents=True)
    path.write_text("mine")
    assert f"{path} is not from this installer" in user.refused(folder)
    path.rename(path.with_stem("other"))
    user.install(folder)
    (user.version / "bin/model.gguf").write_text("mine")
    assert "holds files of yours" in user.install(folder, "-Uninstall")
    left = [name for name, content in snapshot(user.prefix).items() if content]
    assert left == ["bin/other.cmd", "lib/demo/b1.1/bin/model.gguf"]


def test_each_machine_gets_its_variant(user, tmp_path):
    cuda = windows("cuda", companion="bin/cudart.dll")
    folder = release(tmp_path, cuda, X64, windows("arm64", "arm64"), Row("linux"))
    for arch, expected in {"ARM64": "b1 arm64", "AMD64": "b1 x64"}.items():
        user.env["PROCESSOR_ARCHITECTURE"] = arch
        user.install(folder)
        assert user.words == expected
    assert "is for arm64" in user.refused(folder, "-Variant", "arm64")
    user.install(folder, "-Variant", "cuda")
    user.install(folder)
    assert user.words == "b1 cuda"
    user.prefix, user.env["PROCESSOR_ARCHITECTURE"] = user.home / "other", "x86"
    assert "nothing for this machine (Windows x86)" in user.refused(folder)
    assert "no option -Prefx" in user.refused(folder, "-Prefx")
    user.env["OS"] = ""
    assert "use install.sh" in user.refused(folder)
