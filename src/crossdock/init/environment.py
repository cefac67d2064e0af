"""cibuildwheel's `environment`, less what holds only in its container."""

import re
from collections.abc import Mapping, Sequence

from cibuildwheel.environment import parse_environment

from crossdock.init.report import Report
from crossdock.init.shell import CONTAINER_PATH

_UNKNOWN = "\0"
_SECRET = re.compile(r"(^|_)(TOKEN|PASSWORD|PASSWD|SECRET|(API|ACCESS|PRIVATE)_?KEY)(_|$)", re.I)
_NEEDLESS = {
    r"CC|CXX|AR|LD|NM|RANLIB|STRIP|\w*PATH|CARGO_HOME|RUSTUP_\w+|CMAKE_GENERATOR|\w*CCACHE\w*"
    r"|CMAKE_\w+_LAUNCHER|RUSTC_WRAPPER|AUDITWHEEL_\w+|CMAKE_GENERATOR_\w+|DISTUTILS_USE_SDK|MSSdk"
    r"|VSCMD_\w+": "crossdock sets up the tools itself",
    r"(PIP|UV)_\w+": "crossdock installs packages itself; give it an index as you would uv",
    r"\w*COLORS?": "logs are plain text",
}
_OF_MSVC = ("CL", "_CL_", "LINK", "_LINK_")  # their options look like paths
CONSTRAINTS = re.compile(r"(PIP|UV)_(BUILD_)?CONSTRAINT")


def evaluated(text: str, given: Mapping[str, str] = {}) -> dict[str, str | None]:
    """None stands for a value that only the container or the workflow has. Nothing is run."""

    def run(command: Sequence[str], env: Mapping[str, str]) -> str:
        return _UNKNOWN

    values = {name: _UNKNOWN if "${{" in value else value for name, value in given.items()}
    for assignment in parse_environment(text).assignments:
        # As in CFLAGS="$CFLAGS -O3", a variable that adds to itself starts empty.
        unknown = dict.fromkeys(re.findall(r"\$\{?(\w+)", text), _UNKNOWN) | {assignment.name: ""}
        try:
            value = assignment.evaluated_value(environment=unknown | values, executor=run)
        except ValueError, RuntimeError, NotImplementedError:
            value = _UNKNOWN
        values[assignment.name] = value.strip()
    return {name: None if _UNKNOWN in value else value for name, value in values.items()}


def portable(setting: str, values: Mapping[str, str | None], report: Report) -> dict[str, str]:
    kept = {}
    for name, value in values.items():
        if reason := _obstacle(name, value):
            report.leave(setting, name, reason)
        else:
            kept[name] = value or ""
    return kept


def _obstacle(name: str, value: str | None) -> str | None:
    if reason := next((why for names, why in _NEEDLESS.items() if re.fullmatch(names, name)), None):
        return reason
    if value is None:
        return "only the container or the workflow has the value; set `env`, or use `pass-env`"
    if _SECRET.search(name) or re.search(r"://[^/\s]*@", value):
        return "it may be a secret; name it under `pass-env`, and set it where you build"
    if re.search(r"(?<!\w)[A-Za-z]:[/\\](?!/)", value):
        return "it names a folder of the Windows machine; keep its files in the source"
    if name in _OF_MSVC:
        return None
    if name.endswith("FLAGS") and re.search(r"(^| )/[A-Za-z][^/ ]*( |$)", value):
        return "its options are MSVC's, which only setuptools' cl.exe takes; give it them in `CL`"
    if CONTAINER_PATH.search(value) or re.search(
        r"\{(project|package)\}|(^|[ =:]|-[IL])/\w", value
    ):
        return "it names a folder of the container; for a library, use `packages`"
    return None
