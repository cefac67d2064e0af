"""A virtual environment of the target's own Python, which runs on any of its CPU models."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from crossdock import files
from crossdock.cache import store
from crossdock.smoke.runners import Runner
from crossdock.toolchains import python_env
from crossdock.toolchains.target_root import TargetRoot


@dataclass(frozen=True)
class TargetPython:
    folder: Path
    root: TargetRoot

    @property
    def bin(self) -> Path:
        return self.folder / "bin"

    def use(self, runner: Runner) -> None:
        """Make `bin/python` start on this CPU. It is `sys.executable`, so children do too."""
        config = f"home = {self.root.python.parent}\ninclude-system-site-packages = true\n"
        files.write_atomically(self.folder / "pyvenv.cfg", config)
        # Debian ships no bytecode, and compiling it under emulation takes seconds each time.
        bytecode = f"pycache_prefix={store.tools() / 'bytecode'}"
        python = self.bin / "python"
        for name in (python.name, "python3"):
            command = runner.command(self.root.python, called=python)
            files.write_launcher(self.bin / name, *command, "-X", bytecode)

    def install(self, wheels: Iterable[Path]) -> None:
        """uv asks the target's Python which tags it takes, so a false tag fails here."""
        options = ("--offline", "--no-config", "--no-cache", "--no-index", "--no-deps")
        install = ("pip", "install", *options, "--python", self.bin / "python")
        python_env.uv(*install, *wheels, what="installing the wheel")

    @property
    def site_packages(self) -> Path:
        return self.folder / f"lib/python{self.root.python_version}/site-packages"
