"""Run by the target's Python: loads every library and imports every module that it is given."""

import ctypes
import importlib
import os
import re
import signal
import sys
import traceback
from pathlib import Path

# How projects name code that they load only after asking the CPU.
_FOR_SOME_CPUS = re.compile(
    r"(?<![a-z])(avx|s?sse\d|x86.64.v[2-4]|(sandy|ivy)bridge|haswell|skylake|icelake|alderlake"
    r"|sapphirerapids|zen\d|dotprod|i8mm|armv[89]|(fma|amx|sve|rvv|vxe)(?![a-z]))",
    re.IGNORECASE,
)


def main(site_packages: Path, *members: str) -> None:
    for member in members:
        kind, _, name = member.partition(":")
        print(f"loading {name}", flush=True)
        dotted = ".".join(part.partition(".")[0] for part in Path(name).parts)
        dotted = dotted.removesuffix(".__init__") if kind == "module" else ""
        # Not in the top folder's name, which is the project's own.
        named = _FOR_SOME_CPUS.search(dotted or name, max(name.find("/"), 1))
        if not (named and hasattr(os, "fork")):
            _load(site_packages, name, dotted)
            continue
        # The package that chooses among them has to load everywhere.
        if package := dotted[: named.start()].rpartition(".")[0]:
            _import(site_packages, package)
        _load_if_the_cpu_can(site_packages, name, dotted)


def _load(site_packages: Path, name: str, dotted: str) -> None:
    if not (dotted and _import(site_packages, dotted)):
        ctypes.CDLL(str(site_packages / name))


def _import(site_packages: Path, dotted: str) -> bool:
    try:
        importlib.import_module(dotted)
    except ModuleNotFoundError as error:
        if (site_packages / str(error.name).partition(".")[0]).exists():
            raise
        print(f"{dotted} wants {error.name}, which is not installed; loading its code only")
        return False
    return True


def _load_if_the_cpu_can(site_packages: Path, name: str, dotted: str) -> None:
    sys.stdout.flush()
    if not (child := os.fork()):
        try:
            _load(site_packages, name, dotted)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGILL:
        print(f"{name} is for a newer CPU, as its name says")
    elif status:
        sys.exit(f"{name} failed to load, with status {status}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
