"""Runs inside gdb: lets a program run to its end, and writes down the stack if it crashes."""

import json
import os
import shlex
import signal
from contextlib import suppress
from pathlib import Path

import gdb  # type: ignore[import-not-found, import-untyped, unused-ignore]

_DEEPEST = 200
_ET_DYN = 3


def trace(name: str, folder: str, socket: str = "") -> None:
    """Watch for signal `name`. With no `socket` of QEMU's, start the program and end alike."""
    report = Path(folder, f"{os.getpid()}.json")
    stops: list[object] = []
    gdb.events.stop.connect(stops.append)
    for command in ("handle all nostop noprint pass", f"handle {name} stop print pass"):
        gdb.execute(command, to_string=True)
    try:
        gdb.execute(f"target remote {socket}" if socket else "starti")
    except gdb.error as error:
        print(error, flush=True)
        os._exit(1)
    # QEMU hangs up when its program starts another in its place.
    with suppress(gdb.error):
        while gdb.selected_inferior().pid:
            stops.clear()
            gdb.execute("continue")
            is_crash = any(getattr(stop, "stop_signal", None) == name for stop in stops)
            # A handler, such as Python's faulthandler, raises the signal again from elsewhere.
            if is_crash and not (report.exists() and _was_sent()):
                # Written now, since gdb may not outlive the program.
                report.with_suffix(".new").write_text(json.dumps(_stack()))
                report.with_suffix(".new").replace(report)
    if (fatal := gdb.convenience_variable("_exitsignal")) is None:
        report.unlink(missing_ok=True)
    elif not socket:
        with suppress(OSError):
            signal.signal(int(fatal), signal.SIG_DFL)
        os.kill(os.getpid(), int(fatal))
    os._exit(0 if socket else int(gdb.convenience_variable("_exitcode") or 0))


def find_behind_loader(program: str) -> None:
    """gdb takes the loader for the program, where that is started as `ld.so PROGRAM`."""
    path = Path(program).resolve()

    def look(_: object) -> None:
        if path not in (Path(known.filename).resolve() for known in gdb.objfiles()):
            maps = Path(f"/proc/{gdb.selected_inferior().pid}/maps").read_text().splitlines()
            if first := next((line for line in maps if line.endswith(f" {path}")), None):
                with path.open("rb") as stream:
                    is_movable = stream.read(17)[16] == _ET_DYN
                offset = f"0x{first.partition('-')[0]}" if is_movable else "0"
                gdb.execute(f"add-symbol-file -o {offset} {shlex.quote(str(path))}", to_string=True)

    gdb.events.stop.connect(look)


def _was_sent() -> bool:
    """By `raise` or `kill`, and not by the CPU. QEMU does not say for every architecture."""
    with suppress(gdb.error):
        return int(gdb.parse_and_eval("$_siginfo.si_code")) <= 0
    return Path(gdb.solib_name(gdb.newest_frame().pc()) or "").name.startswith("libc.so")


def _stack() -> dict[str, object]:
    frame, instruction = gdb.newest_frame(), ""
    frames: list[dict[str, object]] = []
    with suppress(gdb.error):
        instruction = frame.architecture().disassemble(frame.pc())[0]["asm"]
    with suppress(gdb.error):
        while frame and len(frames) < _DEEPEST:
            place = frame.find_sal()
            owner = gdb.current_progspace().objfile_for_address(frame.pc())
            binary = owner.filename if owner else ""
            file = place.symtab.fullname() if place.symtab else ""
            frames.append({"name": frame.name(), "file": file, "line": place.line, "in": binary})
            frame = frame.older()
    return {"frames": frames, "instruction": instruction}
