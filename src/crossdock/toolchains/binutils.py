"""`strip` and `objcopy` for every architecture. The few builds that call them fetch them."""

import os
import sys

from crossdock.fetch import debian
from crossdock.support.errors import CrossdockError


def main(program: str, *arguments: str) -> None:
    try:
        root = debian.unpacked("binutils", debian.host_arch(), ["binutils-multiarch"])
    except CrossdockError as error:
        sys.exit(f"error: {error}")
    command = [*debian.loader(root), root / "usr/bin" / program, *arguments]
    os.execv(command[0], list(map(str, command)))


if __name__ == "__main__":
    main(*sys.argv[1:])
