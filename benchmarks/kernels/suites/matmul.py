"""Prompts and single tokens against a 4096 x 4096 matrix."""

from collections.abc import Iterator

from ..ggml import Ggml
from ..products import FLOATS, compare
from ..report import Row, Settings, at_least


def run(settings: Settings) -> Iterator[Row]:
    ggml = Ggml(settings.peer, settings.threads)
    prompt, token = (128, 4096, 4096), (1, 4096, 4096)
    yield at_least("128 rows", compare(ggml, settings, "Prompt", [prompt]), geomean=2.0)
    yield at_least("1 row, in cache", compare(ggml, settings, "Token", [token]), geomean=1.3)
    compare(ggml, settings, "Float weights (no target)", [token, (8, 4096, 4096), prompt], FLOATS)
