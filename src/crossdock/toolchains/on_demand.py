"""Makes a part of a toolchain from inside a build, since most builds never need it."""

import os
import pkgutil
import sys
from urllib.parse import parse_qsl

from crossdock.support.errors import CrossdockError

if __name__ == "__main__":
    _, settings, function, *arguments = sys.argv
    for name, value in parse_qsl(settings):
        os.environ.setdefault(name, value)  # one under `pass-env` still has its login
    try:
        pkgutil.resolve_name(function)(*arguments)
    except CrossdockError as error:
        sys.exit(f"error: {error}")
