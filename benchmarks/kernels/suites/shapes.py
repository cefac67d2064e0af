"""Few rows, and odd and small shapes."""

from collections.abc import Iterator

from ..ggml import Ggml
from ..products import compare
from ..report import Row, Settings, at_least

FEW_ROWS = [(batch, 4096, 4096) for batch in (2, 3, 4, 8, 16, 32)]
ODD = [(1, 1001, 2816), (5, 4099, 1280), (37, 333, 768), (131, 1000, 1056), (67, 512, 14336)]
SMALL = [(1, 64, 256), (1, 192, 576), (1, 256, 256), (1, 576, 1536), (4, 128, 512), (32, 64, 256)]


def run(settings: Settings) -> Iterator[Row]:
    ggml = Ggml(settings.peer, settings.threads)
    for work, shapes in [("2 to 32 rows", FEW_ROWS), ("Odd shapes", ODD), ("Small shapes", SMALL)]:
        yield at_least(work, compare(ggml, settings, work, shapes))
