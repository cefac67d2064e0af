"""Cross-builds C code that crossdock itself needs and that has a configure script."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from crossdock.fetch import debian
from crossdock.support import files, process


@dataclass(frozen=True)
class Project:
    source: Path  # it is built in place
    env: Mapping[str, str]  # a toolchain's, whose CONFIG_SITE names the target
    what: str

    def configure(self, *options: str) -> None:
        self._run("sh", "./configure", *options)

    def make(self, *arguments: str) -> None:
        self._run(self._make, f"-j{process.cores()}", *arguments)

    @property
    def _make(self) -> Path:
        """Debian's, since the machine may have none."""
        root, path = debian.unpacked("make", debian.host_arch(), ["make"]), self.source / ".make"
        command = [*debian.loader(root), "--argv0", path, root / "usr/bin/make"]
        return files.write_launcher(path, *command)

    def _run(self, *command: str | Path) -> None:
        # libtool would probe a C++ compiler, and so have its library compiled.
        env = {**self.env, "MAKE": str(self._make), "CXX": "no"}
        process.run(command, cwd=self.source, env=env, what=f"building {self.what}")
