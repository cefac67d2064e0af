"""The virtual environments of systems other than Linux: a Mac's, a PC's, Wine's and a phone's."""

import shutil
import sys
import sysconfig
from dataclasses import dataclass, field
from pathlib import Path

from crossdock.fetch import python_env
from crossdock.formats.binary import read
from crossdock.hardware.architectures import CPUS
from crossdock.python import sources
from crossdock.runners.environments.base import Environment
from crossdock.runners.selection import Runner
from crossdock.support import files, process
from crossdock.systems import host_platform
from crossdock.systems.base import System

_SYSTEM32 = r"C:\windows\system32"


def environment_for(platform: System) -> type[Environment]:
    if not host_platform().can_build:
        return OwnEnvironment
    runner = CPUS[platform.default_cpus[0]].runner
    return {"wine": WineEnvironment, "phone": PhoneEnvironment}.get(runner, Environment)


def _script(name: str, folders: list[Path]) -> Path | None:
    scripts = (path for folder in folders for path in folder.glob("*"))
    return next((path for path in scripts if path.name in (name, f"{name}.exe")), None)


@dataclass
class OwnEnvironment(Environment):
    """An ordinary environment of one of the machine's own Pythons."""

    script_folders: list[Path] = field(default_factory=list)

    @property
    def bin(self) -> Path:
        return Path(sysconfig.get_path("scripts", "venv", {"base": str(self.folder)}))

    @property
    def site_packages(self) -> Path:
        patterns = ("lib/*/site-packages", "Lib/site-packages")
        return next(path for pattern in patterns for path in self.folder.glob(pattern))

    @property
    def uv_target(self) -> process.Command:
        return ["--python", self.folder]

    def make(self, platform: System) -> None:
        python_env.uv(
            "venv", "--no-project", "--python", self.root.python, self.folder, what="uv venv"
        )

    def use(self, runner: Runner) -> None:
        """There is only the machine's own CPU."""

    def compile_bytecode(self) -> None:
        """Nothing is emulated."""

    def offer_scripts(self, packages: Path) -> None:
        self.script_folders.append(packages / "bin")

    def command(self, name: str) -> process.Command:
        # Windows would search crossdock's own PATH, not the one that the command is given.
        name = "python" if name == "python3" else name
        if program := _script(name, [self.bin]):
            return [program]
        # A dependency's script names the environment that first installed it, so Python runs it.
        script = _script(name, self.script_folders)
        return [*self.command("python"), script] if script else [name]


@dataclass
class WineEnvironment(Environment):
    """Windows' layout, filled from outside, since uv cannot ask a Python under Wine."""

    script_folders: list[Path] = field(default_factory=list)
    start: process.Command = ()

    @property
    def bin(self) -> Path:
        return self.folder / "Scripts"

    @property
    def site_packages(self) -> Path:
        return self.folder / "Lib/site-packages"

    @property
    def uv_target(self) -> process.Command:
        spec = self.root.spec
        # uv takes only the version from an option, and the kind of ABI from an interpreter.
        is_alike = spec.threading == sources.OWN.threading
        python = sys.executable if is_alike else sources.host_interpreter(spec)
        return ["--python", python, "--python-platform=windows", f"--python-version={spec.version}"]

    @property
    def uv_destination(self) -> process.Command:
        return ["--target", self.site_packages]

    def make(self, platform: System) -> None:
        self.bin.mkdir(parents=True)
        self.site_packages.mkdir(parents=True)
        launchers = self.root.path / "Lib/venv/scripts/nt"
        names = ("venvlauncher.exe", "venvlaunchert.exe", "python.exe")
        found = next(launchers / name for name in names if (launchers / name).exists())
        shutil.copy(found, self.bin / "python.exe")
        (self.folder / "pyvenv.cfg").write_text(f"home = Z:{self.root.path}\n")
        self.offer_scripts(self.site_packages)

    def use(self, runner: Runner) -> None:
        # Windows takes these from its registry, and Wine's here lacks them.
        usual = [f"WINEPATH=Z:{self.bin};{_SYSTEM32}", f"COMSPEC={_SYSTEM32}\\cmd.exe"]
        usual += ["PATHEXT=.COM;.EXE;.BAT;.CMD"]
        self.start = ["env", *usual, *runner.command(self.bin / "python.exe")]
        # For a command that begins with `sh` or `env`, which are this machine's.
        scripts = (script for folder in self.script_folders for script in folder.glob("*"))
        for name in ("python", "python3", *(script.name for script in scripts if not read(script))):
            files.write_launcher(self.bin / name, *self.command(name))

    def compile_bytecode(self) -> None:
        """Windows' Python would look for it under other paths."""

    def offer_scripts(self, packages: Path) -> None:
        self.script_folders.append(packages / "bin")

    def command(self, name: str) -> process.Command:
        if name in ("python", "python3"):
            return self.start
        script = _script(name, self.script_folders)
        return [*self.start, script] if script else [name]


class PhoneEnvironment(Environment):
    """Debian's Python stands in for Android's. Only the wheel is installed by Android's tags."""

    @property
    def uv_destination(self) -> process.Command:
        return ["--python-platform=aarch64-linux-android"]
