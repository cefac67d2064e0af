"""Makes a part of a toolchain from inside a build, since most builds never need it."""

import pkgutil
import sys

from crossdock.support.errors import CrossdockError

if __name__ == "__main__":
    try:
        pkgutil.resolve_name(sys.argv[1])(*sys.argv[2:])
    except CrossdockError as error:
        sys.exit(f"error: {error}")
