"""One program on one CPU model, attached to the user's terminal."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from crossdock.check import counters
from crossdock.check.dsp import dsp_environment, parse_dsp_settings
from crossdock.check.instruction_count import counting
from crossdock.formats.binary import binaries_in, read
from crossdock.hardware.architectures import CPUS
from crossdock.hardware.cpus import Cpu
from crossdock.matrix.problems import unknown
from crossdock.python import sources
from crossdock.runners import launchers
from crossdock.runners.environments.base import Environment, Needs
from crossdock.runners.environments.others import environment_for
from crossdock.runners.selection import Runner, can_run, runner_for
from crossdock.support import files, process
from crossdock.support.errors import InputError
from crossdock.systems import host_platform, platform_of
from crossdock.systems.base import System


def run_program(
    model: str,
    words: Sequence[str],
    wheels: Sequence[Path] = (),
    packages: Sequence[str] = (),
    count: bool = False,
    dsp: Sequence[str] = (),
    version: str | None = None,
) -> int:
    if not (cpu := CPUS.get(model.lower())):
        raise InputError(unknown("CPU", model, CPUS))
    if count and not cpu.qemu:
        raise InputError(
            f"--count needs an emulated CPU, not {cpu.name}; `crossdock doctor` lists them"
        )
    if dsp and not cpu.dsp:
        raise InputError(f"{cpu.name} has no DSP; drop --dsp, or use a snapdragon model")
    dsp_settings = dsp_environment(parse_dsp_settings(dsp))
    platform = platform_of(cpu)
    if not can_run(cpu, platform):
        raise InputError(f"{host_platform().name} cannot run {cpu.name}: {cpu.summary}")
    known = {str(spec): spec for spec in sources.available(platform)}
    if version and version.lower() not in known:
        raise InputError(f"--python {version} is none of {platform.name}'s: {', '.join(known)}")
    spec = known[version.lower()] if version else sources.default(platform)
    with files.scratch_folder() as scratch:
        settings = Needs(packages=tuple(packages))
        wheels = [wheel.resolve() for wheel in wheels]
        python = environment_for(platform).create(scratch, platform, spec, wheels, settings)
        runner = runner_for(cpu, platform, python.root)
        python.use(runner)
        launchers.replace(binaries_in(scratch), runner.command)
        start = _start(words[0], python, runner, platform, cpu)
        path = f"{python.bin}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        command, env = [*start, *words[1:]], dsp_settings | {"PATH": path}
        return _run_counted(command, env, cpu) if count else process.attach(command, env)


def _run_counted(command: process.Command, env: dict[str, str], cpu: Cpu) -> int:
    with files.scratch_folder() as counts:
        with counting(counts) as (logging, log):
            status = process.attach(command, env | logging | counters.environment(counts))
        totals = {"instructions": log.instructions, **counters.read(counts, cpu.counters)}
    for name, total in totals.items():
        print(f"{name}: {total}", file=sys.stderr)
    return status


def _start(
    name: str, python: Environment, runner: Runner, platform: System, cpu: Cpu
) -> process.Command:
    if (installed := python.command(name)) != [name]:
        return installed
    found = shutil.which(name, path=f"{python.bin}{os.pathsep}{python.root.path / 'usr/bin'}")
    program = Path(found or name).absolute()
    if not program.is_file():
        raise InputError(f"there is no program {name}; give its path")
    if not (binary := read(program)):
        raise InputError(f"{name} is not a binary; run a script through its interpreter")
    if binary.machine != platform.machine:
        found = binary.machine or binary.format
        raise InputError(f"{name} is {found}, but that CPU is {platform.machine}; change --cpu")
    if binary.interpreter.startswith("/system/") and cpu.runner != "phone":
        raise InputError(f"{name} is for Android; use an android- or snapdragon- model")
    if binary.format != "PE" and not os.access(program, os.X_OK):
        raise InputError(f"{name} is not executable; run chmod +x on it")
    return runner.command(program)
