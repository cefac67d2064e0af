"""What Python says of the system that it runs on. A cross build's Python says the target's."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Identity:
    """Only the project's own code is told, since the standard library has to work on Linux."""

    name: str  # as platform.system() and `uname -s` give it
    release: str  # as platform.release() and `uname -r` give it
    compiler: str = ""  # as platform.python_compiler() gives it, where projects ask
    values: Mapping[str, object] = frozendict()  # of attributes, such as `sys.platform`
    results: Mapping[str, object] = frozendict()  # of functions, such as `platform.mac_ver`
    libraries: tuple[str, ...] = ()  # installed modules, scripts or functions that are told too
    variables: Mapping[str, str] = frozendict()  # of sysconfig, and of the environment
