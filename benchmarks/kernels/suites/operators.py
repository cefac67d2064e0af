"""Every operator but matmul."""

from collections.abc import Iterator

from ..ggml import Ggml
from ..operators import compare
from ..report import Row, Settings, at_least


def run(settings: Settings) -> Iterator[Row]:
    ggml = Ggml(settings.peer, settings.threads)
    yield at_least("Each other operator", compare(ggml, settings, "Operators"))
