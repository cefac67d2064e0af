"""What a project tells its vendor's tools of the target, as the row's own settings."""

import re

from packaging.version import Version

from crossdock.init.report import Report
from crossdock.init.rows import Settings
from crossdock.systems.base import System

_CMAKE_FLOOR = "CMAKE_OSX_DEPLOYMENT_TARGET"
_FROM_THE_PLATFORM = ("ARCHFLAGS", "CMAKE_OSX_ARCHITECTURES", "_PYTHON_HOST_PLATFORM")


def with_min_os(settings: Settings, system: System, report: Report) -> Settings:
    settings, floors = dict(settings), []
    for section in ("env", "defines"):
        values = dict(settings.pop(section, {}))
        floors += [values.pop(name, "") for name in (system.floor_variable, _CMAKE_FLOOR)]
        if kept := {k: v for k, v in values.items() if k not in _FROM_THE_PLATFORM}:
            settings[section] = kept
    stated = [found[0] for text in floors if (found := re.match(r"\d{1,3}(\.\d{1,2})?", text))]
    if stated:
        report.carry(system.floor_variable)
    floor = max([system.oldest, *stated], key=Version)
    return settings | ({"min-os": floor} if floor != system.oldest else {})
