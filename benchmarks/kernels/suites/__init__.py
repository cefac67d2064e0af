"""Each module here is a suite: it defines `run(settings: Settings) -> Iterator[Row]`.

A suite runs in a process of its own, so it may load either ggml and switch edgequant's path.
"""

import importlib
from dataclasses import replace

from ..report import Row, Settings
from ..timing import disturbed_races


def run(name: str, settings: Settings) -> list[Row]:
    rows = []
    for row in importlib.import_module(f"{__name__}.{name}").run(settings):
        if disturbed_races:
            note = f"{row.measured}; {len(disturbed_races)} races shared a CPU"
            row = replace(row, measured=note, met=None)
            disturbed_races.clear()
        rows.append(row)
    return rows
