"""Android programs and DSP libraries, compiled as crossdock would, and a DSP to drive by hand."""

import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.projects import FIXTURES, shell

from crossdock.check import counters
from crossdock.check.dsp import dsp_environment, parse_dsp_settings
from crossdock.hardware.architectures import CPUS
from crossdock.python.target_root import target_root
from crossdock.runners.selection import runner_for
from crossdock.support import files
from crossdock.systems import PLATFORMS
from crossdock.toolchains import android, hexagon

ANDROID = PLATFORMS["android-arm64"]
PROBE = FIXTURES / "probe"
PINNED, DELAYED, DELAYED_EXTENDED = 2, 3, 18
_STRICT = ("-O2", "-Wall", "-Wextra", "-Werror")
_METHODS = (
    *("map", "unmap", "vtcm", "dma", "load", "fill", "form"),
    *("accumulate", "threads", "early_read", "helpers"),
)


def compile_android(output, *arguments, api="24"):
    with files.scratch_folder() as scratch:
        compiler = android.write_toolchain(ANDROID.arch, api, scratch, scratch).env["CC"]
        shell(compiler, *_STRICT, *arguments, "-o", output)
    return output


def compile_dsp(output, arch, *arguments):
    with files.scratch_folder() as scratch:
        compiler = hexagon.write_toolchain(scratch, scratch).env["CC"]
        target = (f"-mv{arch}", *hexagon.VECTOR_FLAGS, "-shared")
        shell(compiler, *_STRICT, *target, *arguments, "-o", output)
    return output


def command_on(cpu, program):
    return runner_for(CPUS[cpu], ANDROID, target_root(ANDROID)).command(program)


class StoppedError(Exception):
    """The program ended. The text is what it printed."""


@dataclass
class Probe:
    """tests/fixtures/probe, running."""

    process: subprocess.Popen
    folder: Path
    arch: int

    def receive(self):
        if not (line := self.process.stdout.readline()):
            raise StoppedError(self.process.stderr.read())
        return tuple(map(int, line.split()))

    def send(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        return self.receive()

    def register(self, size, flags=DELAYED):
        """The status and the buffer's descriptor."""
        return self.send(0, size, flags)

    def free(self, fd):
        assert self.send(1, fd)[0] == 0
        self.send(2, fd)

    def status_of(self, method, *words):
        return self.send(3, _METHODS.index(method) + 2, *words)

    def call(self, method, *words):
        status, result = self.status_of(method, *words)
        assert status == 0
        return result

    def mapped(self, size, extended=False):
        status, fd = self.register(size, DELAYED_EXTENDED if extended else DELAYED)
        assert status == 0
        return fd, self.call("map", fd, size, int(extended))

    def file(self, fd):
        return Path(f"/proc/{self.process.pid}/fd/{fd}").open("r+b", buffering=0)

    def write(self, fd, offset, data):
        with self.file(fd) as stream:
            os.pwrite(stream.fileno(), data, offset)

    def read(self, fd, offset, size):
        with self.file(fd) as stream:
            return os.pread(stream.fileno(), size, offset)

    def counts(self):
        return counters.read(self.folder, CPUS[f"snapdragon-v{self.arch}"].counters)


@contextmanager
def probing(program, arch, *settings):
    with files.scratch_folder() as folder:
        env = counters.environment(folder) | dsp_environment(parse_dsp_settings(settings))
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = command_on(f"snapdragon-v{arch}", program)
        with subprocess.Popen(command, env=env, text=True, **pipes) as process:
            probe = Probe(process, folder, arch)
            if status := probe.receive()[0]:
                process.stdin.close()
                raise StoppedError(f"status {status:#x}: {process.stderr.read()}")
            yield probe


def compile_probe_host(folder):
    return compile_android(folder / "probe", PROBE / "host.c", FIXTURES / "scaler/fastrpc.c")
