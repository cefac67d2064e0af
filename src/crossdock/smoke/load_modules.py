"""Run by the target's Python: loads every library and imports every module that it is given."""

import ctypes
import importlib
import sys
from pathlib import Path


def main(site_packages: Path, *members: str) -> None:
    for member in members:
        kind, _, name = member.partition(":")
        if kind == "module":
            dotted = ".".join(part.partition(".")[0] for part in Path(name).parts)
            dotted = dotted.removesuffix(".__init__")
            try:
                importlib.import_module(dotted)
                continue
            except ModuleNotFoundError as error:
                if (site_packages / str(error.name).partition(".")[0]).exists():
                    raise
                print(f"{dotted} wants {error.name}, which is not installed; loading its code only")
        ctypes.CDLL(str(site_packages / name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
