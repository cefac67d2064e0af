"""Our AVX2 path against a ggml that is built for AVX2 only."""

from collections.abc import Iterator

import edgequant

from ..ggml import Ggml
from ..products import compare
from ..report import Row, Settings, at_least

WORK = "AVX2 against ggml's AVX2"


def run(settings: Settings) -> Iterator[Row]:
    if settings.peer_avx2 is None or "avx2" not in edgequant.usable_paths():
        yield Row(WORK, "none below 1.0x", "needs --peer-avx2 and a CPU with AVX2", None)
        return
    edgequant.use_path("avx2")
    ggml = Ggml(settings.peer_avx2, settings.threads)
    shapes = [(batch, 4096, 4096) for batch in (1, 8, 128)]
    yield at_least(WORK, compare(ggml, settings, "AVX2", shapes))
