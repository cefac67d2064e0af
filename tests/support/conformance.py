"""The programs of tests/fixtures/conformance, built by the machine's GCC or by our toolchain."""

import os
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tests.support.projects import FIXTURES, shell

from crossdock.formats.binary import binaries_in
from crossdock.hardware.architectures import CPUS
from crossdock.python.target_root import program_root
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.systems import PLATFORMS
from crossdock.systems.base import System
from crossdock.toolchains.toolchain import Toolchain

SOURCES = FIXTURES / "conformance"
_EXPORTS = {"Windows": "{}.def", "Darwin": "-Wl,-exported_symbols_list,{}.txt"}
_SUFFIXES = {"Windows": ".dll", "Darwin": ".dylib"}


@dataclass
class Bench:
    """One compiler, and an archive's tree for what it makes."""

    system: System
    toolchain: Toolchain
    tree: Path
    is_ours: bool = True

    @classmethod
    def of(cls, target, folder, **settings):
        """`target` is gcc, or a platform with perhaps a floor, as in linux-x64@2.36."""
        tree = files.fresh_folder(folder / "tree")
        (tree / "bin").mkdir()
        if target == "gcc":
            gcc = Toolchain(env={"CC": "gcc", "CXX": "g++"})
            return cls(PLATFORMS["linux-x64"], gcc, tree, is_ours=False)
        name, _, floor = target.partition("@")
        system = replace(PLATFORMS[name], floor=floor or PLATFORMS[name].floor, **settings)
        return cls(system, system.toolchain(files.fresh_folder(folder / "toolchain"), folder), tree)

    def compile(self, *arguments, expect=0):
        is_cxx = any(str(word).endswith(".cpp") for word in arguments)
        compiler = self.toolchain.env["CXX" if is_cxx else "CC"]
        return shell(compiler, "-O1", *arguments, cwd=SOURCES, expect=expect)

    def program(self, *arguments):
        path = self.tree / "bin" / ("probe.exe" if self.system.os_name == "Windows" else "probe")
        self.compile(*arguments, "-o", path)
        return path

    def library(self, name, *arguments):
        """Give its path, and the words that link it."""
        path = self.tree / "bin" / f"lib{name}{_SUFFIXES.get(self.system.os_name, '.so')}"
        self.compile(*arguments, "-shared", "-fPIC", "-o", path)
        rpaths = (f"-Wl,-rpath,{rpath}" for rpath in self.system.rpaths[:1])
        return path, (f"-L{path.parent}", f"-l{name}", *rpaths)

    def c_probes(self, *flags):
        flags = (*flags, "-fexceptions") if self.system.os_name == "Linux" else flags
        exports = _EXPORTS.get(self.system.os_name, "-Wl,--version-script={}.map")
        library, linked = self.library("library", "c/library.c", *flags)
        plugin, _ = self.library("plugin", "c/plugin.c", exports.format("c/exports"), *flags)
        program = self.program("c/main.c", "c/other.c", *flags, *linked, "-pthread")
        return program, library, plugin

    def cxx_probes(self, *flags):
        # A DLL would export nothing.
        hidden = ["-fvisibility=hidden"] * (self.system.os_name != "Windows")
        flags = ("-std=c++17", "-O0", *hidden, *flags)
        _, linked = self.library("library", "cxx/library.cpp", *flags)
        plugin, _ = self.library("plugin", "cxx/library.cpp", "-DPLUGIN", *flags)
        return self.program("cxx/main.cpp", *flags, *linked, "-pthread"), plugin

    def finish(self):
        """Repair the tree as a release does, and see that it passes the audit."""
        if self.is_ours:
            self.system.repair_archive(self.tree, self.toolchain)
            binaries = binaries_in(self.tree)
            assert [found for b in binaries for found in self.system.findings(b, self.tree)] == []

    def answers(self, program, *arguments, cpu=None):
        self.finish()
        command = [program]
        if self.is_ours:
            model = CPUS[cpu or ("wine" if program.suffix else self.system.default_cpus[0])]
            command = runner_for(model, self.system, program_root(self.system)).command(program)
        return parsed(shell(*command, *map(os.fspath, arguments)))


def parsed(output):
    return dict(line.split("=") for line in output.split())


@cache
def gcc_answers(probes):
    """`probes` is a method of Bench."""
    with files.scratch_folder() as scratch:
        bench = Bench.of("gcc", scratch)
        return bench.answers(*probes(bench))
