"""github3.py and twine, which pyproject.toml leaves out where they may need a compiler."""

from importlib.util import find_spec

from crossdock.support.errors import ToolError


def require(module: str) -> None:
    if find_spec(module) is None:
        raise ToolError(
            f"{module} is not installed, as crossdock leaves it out on Intel Macs and Windows on "
            "Arm; publish from another machine, or run `pip install github3.py twine`"
        )
