"""The Jinja set-up that every generated file shares."""

from collections.abc import Callable

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from jinja2.sandbox import SandboxedEnvironment


def environment(**filters: Callable[..., object]) -> Environment:
    result = SandboxedEnvironment(
        loader=PackageLoader("crossdock.render"),
        autoescape=select_autoescape(["html.j2"], default_for_string=False),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    result.filters.update(filters)
    return result
