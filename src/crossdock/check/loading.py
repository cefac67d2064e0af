"""Loading binaries and importing packages in the target's Python."""

import json
import re
import shlex
import signal
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from crossdock.hardware.cpus import Cpu
from crossdock.python import guest
from crossdock.support import activity, files, process
from crossdock.support.errors import CommandError, CrossdockError

_SCRIPT = Path(guest.__file__).with_name("load.py")
# How projects name code that they load only after asking the CPU.
_INSTRUCTION_SET = re.compile(
    r"(?<![a-z])(avx\w*|s?sse\d|x86.64.v[2-4]|(sandy|ivy)bridge|haswell|(sky|ice|alder|cannon"
    r"|cascade|cooper)lakex?|sapphirerapids|piledriver|zen\d|dotprod|i8mm|armv[89]|fma|amx|sve|sme"
    r"|neon|rvv|vxe|z1[5-7]|power(9|1\d))(?![a-z])",
    re.IGNORECASE,
)
# As Linux, Windows and Wine report an illegal instruction.
_ILLEGAL = (-signal.SIGILL, 0xC000001D, 0x1D)


@dataclass(frozen=True)
class Step:
    name: str  # as the artifact has it
    target: str = ""  # what to import, as `module` or `module:attribute`
    path: str = ""  # the binary that this loads
    excuse: str = ""  # a pattern for errors that leave it unloaded, and are no failure
    enabled_gil: bool = False  # set once it has been loaded

    def may_need_more_than(self, cpu: Cpu) -> bool:
        named = self.path and instruction_set_in(self.target or self.name)
        return bool(named and named[0].lower() not in (cpu.name, *cpu.flags.split()))


def instruction_set_in(name: str) -> re.Match[str] | None:
    """Not in the first part of a path or a dotted name, which is the project's own."""
    first = re.match(r"[^./]*(?=/|\.(?!so|dll))", name)
    return _INSTRUCTION_SET.search(name, first.end() if first else 1)


def load(
    steps: Sequence[Step], cpu: Cpu, python: Callable[[process.Command], object], too_new: set[str]
) -> Iterator[Step]:
    """Gives those that succeeded. One named for another CPU may instead be added to `too_new`."""
    apart = [step for step in steps if step.may_need_more_than(cpu)]
    yield from _run([step for step in steps if step not in apart], python)
    for step in apart:
        try:
            yield from _run([step], python)
        except CommandError as error:
            if error.returncode not in _ILLEGAL:
                raise
            activity.current().log(f"{step.name} needs a newer CPU than {cpu.name}\n")
            too_new.add(step.name)


def command_that_failed(steps: Sequence[Step], output: str, site: Path) -> str | None:
    """One that does, alone, the last step that `output` shows. `site` is site-packages."""
    begun = re.findall(r"^loading (.*?)\r?$", output, re.MULTILINE)
    by_name = {step.name: step for step in steps}
    if not (step := next((by_name[name] for name in reversed(begun) if name in by_name), None)):
        return None
    module, _, attribute = step.target.partition(":")
    if attribute:
        code = f"from {module} import {attribute.partition('.')[0]}"
    elif module:
        code = f"import {module}"
    else:
        path = json.dumps("/" + Path(step.path).relative_to(site, walk_up=True).as_posix())
        code = f'import ctypes, sysconfig; ctypes.CDLL(sysconfig.get_path("platlib") + {path})'
    return shlex.join(["python", "-c", code])


def _run(steps: Sequence[Step], python: Callable[[process.Command], object]) -> list[Step]:
    if not steps:
        return []
    with files.scratch_folder() as scratch:
        (request := scratch / "request.json").write_text(json.dumps([*map(asdict, steps)]))
        python(["-I", _SCRIPT, request])
        report = request.with_suffix(".done")
        *numbers, last = (report.read_text().split() if report.exists() else []) or [""]
    if last != "end":
        raise CrossdockError("Python exited before all was loaded; does an import end the program?")
    return [replace(steps[int(n.rstrip("+"))], enabled_gil=n.endswith("+")) for n in numbers]
