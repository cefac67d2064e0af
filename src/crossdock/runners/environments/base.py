"""A virtual environment of the target's own Python, which runs on any of its CPU models."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from typing import Self

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from crossdock.fetch import python_env
from crossdock.formats.binary import read
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import HOST
from crossdock.python import bytecode, sources
from crossdock.python.spec import PythonSpec
from crossdock.python.target_root import TargetRoot, target_root
from crossdock.runners.environments import dependencies
from crossdock.runners.selection import Runner, can_run, runner_for
from crossdock.support import files, process
from crossdock.support.cache import store
from crossdock.systems.base import System


@dataclass(frozen=True)
class Needs:
    requires: tuple[str, ...] = ()
    extras: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()  # Debian's


@dataclass
class Environment:
    folder: Path
    root: TargetRoot
    requirements: Path | None = field(default=None, kw_only=True)

    @classmethod
    def create(
        cls,
        folder: Path,
        platform: System,
        version: PythonSpec,
        wheels: Sequence[Path],
        needs: Needs,
    ) -> Self:
        """Install `wheels`, with their dependencies and what `needs` adds to them."""
        self = cls(folder, target_root(platform, version, needs.packages))
        self.make(platform)
        if wheels:
            options = ("--offline", "--no-config", "--no-cache", "--no-index", "--no-deps")
            install = ("pip", "install", *options, *self.uv_target, *self.uv_destination)
            python_env.uv(*install, *wheels, what="installing the wheel")
        folders = [self.site_packages]
        if sources.debian_suite(platform, version):  # no other Python sees Debian's packages
            folders.append(self.root.path / "usr/lib/python3/dist-packages")
        present = [found.name for found in distributions(path=list(map(str, folders)))]
        without = set(map(canonicalize_name, [*needs.without, *present]))
        own = dependencies.required_by(self.site_packages, platform, version, needs.extras)
        wanted = {
            text
            for text in (*needs.requires, *own)
            if canonicalize_name(Requirement(text).name) not in without
        }
        provided = dependencies.provide(platform, version, self.uv_target, wanted, without)
        self.root = target_root(platform, version, [*needs.packages, *provided.debian_packages])
        if provided.folder:
            self._add(provided.folder)
        return self

    @property
    def bin(self) -> Path:
        return self.folder / "bin"

    @property
    def site_packages(self) -> Path:
        return self.folder / f"lib/python{self.root.spec}/site-packages"

    @property
    def uv_target(self) -> process.Command:
        """uv asks the target's Python which tags it takes, so a false tag fails to install."""
        return ["--python", self.bin / "python"]

    @property
    def uv_destination(self) -> process.Command:
        return []

    def make(self, platform: System) -> None:
        quickest = HOST if can_run(HOST, platform) else CPUS[platform.default_cpus[0]]
        self.use(runner_for(quickest, platform, self.root))
        self.site_packages.mkdir(parents=True)

    def command(self, name: str) -> process.Command:
        """The words that start `python`, a script that was installed, or any other program."""
        return [self.bin / name if "/" not in name and (self.bin / name).is_file() else name]

    def use(self, runner: Runner) -> None:
        """Make `bin/python` start on this CPU. It is `sys.executable`, so children do too."""
        config = f"home = {self.root.python.parent}\ninclude-system-site-packages = true\n"
        files.write_atomically(self.folder / "pyvenv.cfg", config)
        # Debian ships no bytecode, and compiling it under emulation takes seconds each time.
        python = self.bin / "python"
        for name in (python.name, "python3"):
            command = runner.command(self.root.python, called=python)
            files.write_launcher(self.bin / name, *command, *store.bytecode_options())

    def compile_bytecode(self) -> None:
        library = self.root.python.parents[1] / f"lib/python{self.root.spec}"
        bytecode.compile_for(
            self.root.spec, filter(None, (library, self.requirements, self.site_packages))
        )

    def _add(self, packages: Path) -> None:
        self.requirements = packages
        # addsitedir, because a bare path would leave the packages' own .pth files unread.
        line = f"import site; site.addsitedir({str(packages)!a})\n"
        (self.site_packages / "test-requirements.pth").write_text(line)
        self.offer_scripts(packages)

    def offer_scripts(self, packages: Path) -> None:
        for script in packages.glob("bin/*"):
            if script.is_file() and not read(script) and not (self.bin / script.name).exists():
                files.write_launcher(self.bin / script.name, self.bin / "python", script)
