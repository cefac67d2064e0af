"""The signal and the backtrace of a crash, from running its trial again under gdb."""

import json
import os
import re
import signal
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from crossdock.check.trial import Trial
from crossdock.manifest import Crash
from crossdock.runners import gdb
from crossdock.support import activity, files
from crossdock.support.errors import CommandError, CrossdockError

_MOST_FRAMES = 16
# With the words that shells, QEMU and Python's faulthandler have for each.
_WORDS = {
    "SIGSEGV": "Segmentation fault",
    "SIGILL": "Illegal instruction",
    "SIGABRT": "Aborted",
    "SIGBUS": "Bus error",
    "SIGFPE": "Floating.point exception",
    "SIGTRAP": "Trace/breakpoint trap",
}


def signal_in(error: CommandError) -> str | None:
    """The signal that killed the command or, by what it printed, one of its children."""
    numbers = {name: int(getattr(signal, name)) for name in _WORDS if hasattr(signal, name)}
    for name, number in numbers.items():
        if error.returncode in (-number, 128 + number):
            return name
    if error.returncode < 0:
        return None
    for name, number in numbers.items():
        said = rf"(^|: |\(|\d +){_WORDS[name]}($|\)| +\(core| {{2}})|\b{name}\b"
        status = rf"(returncode|exit.?code|status|assert)\W{{1,4}}(-{number}|{128 + number})\b"
        if re.search(f"{said}|{status}", error.output, re.MULTILINE):
            return name
    return None


def examine(
    error: CommandError, trial: Trial, attempt: Callable[[Trial], object], symbols: gdb.Symbols
) -> Crash | None:
    """None if nothing crashed. It spoils the evidence of `trial`, which must have been read."""
    if not (name := signal_in(error)):
        return None
    is_certain = error.returncode < 0
    if not gdb.can_debug(trial.cpu, trial.plan.run_on):
        return Crash(signal=name, note="there is no gdb for this CPU model") if is_certain else None
    activity.step(f"running it again under gdb on {trial.cpu.name}")
    try:
        with gdb.debugged(trial.runner, trial.cpu, symbols, name, not is_certain) as runner:
            with suppress(CrossdockError):
                attempt(trial.again(runner))
            if (log := runner.folder / "log").exists():
                activity.current().log(files.lenient_text(log))
            reports = sorted(runner.folder.glob("*.json"), key=lambda p: p.stat().st_mtime_ns)
            report = json.loads(reports[-1].read_bytes()) if reports else None
    except (CrossdockError, OSError) as failure:
        return Crash(signal=name, note=str(failure).partition("\n")[0])
    if not report:
        return Crash(signal=name, note="gdb did not see it crash again") if is_certain else None
    frames = report["frames"]
    return Crash(
        signal=name,
        backtrace=tuple(_lines(frames, symbols)),
        instruction=" ".join(report["instruction"].split()) if name == "SIGILL" else None,
    )


def _lines(frames: list[dict[str, Any]], symbols: gdb.Symbols) -> Iterator[str]:
    # Below the project's last frame are only the interpreter's and the C library's.
    texts = [_describe(frame, symbols) for frame in frames]
    own = (n for n, text in enumerate(texts) if frames[n]["file"] and " at /" not in text)
    number, last = 0, max(own, default=len(texts))
    for shown, (text, run) in enumerate(groupby(texts[: last + 1])):
        if shown == _MOST_FRAMES:
            yield "..."
            break
        count = len(list(run))
        yield f"#{number} {text}" + f" ({count} frames)" * (count > 1)
        number += count


def _describe(frame: dict[str, Any], symbols: gdb.Symbols) -> str:
    name = (frame["name"] or "??")[:200]
    if not (frame["file"] or frame["in"]):
        return str(name)
    if not frame["file"]:
        # A shipped program has stepped aside for its launcher.
        return f"{name} in {re.sub(r'^\.(.*)\.elf$', r'\1', Path(frame['in']).name)}"
    path = Path(os.path.normpath(frame["file"]))
    for top in (symbols.source, symbols.folder / gdb.GENERATED, Path("source", symbols.prefix)):
        if path.is_relative_to(top):
            path = path.relative_to(top)
    return f"{name} at {path}" + f":{frame['line']}" * bool(frame["line"])
