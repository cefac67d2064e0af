"""What a suite is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean


@dataclass(frozen=True)
class Settings:
    peer: Path  # virtual environments that hold llama-cpp-python
    peer_avx2: Path | None
    threads: int
    rounds: int


@dataclass(frozen=True)
class Row:
    """One line of the closing table."""

    work: str
    target: str
    measured: str
    met: bool | None  # None if it could not be measured

    @property
    def verdict(self) -> str:
        return {True: "met", False: "MISSED", None: "unknown"}[self.met]


def at_least(
    work: str, ratios: Mapping[str, float], *, each: float = 1.0, geomean: float | None = None
) -> Row:
    """Judge the speed-ups of named cases."""
    worst = min(ratios, key=ratios.__getitem__)
    mean = geometric_mean(ratios.values())
    return Row(
        work,
        (f"geomean {geomean}x; " if geomean else "") + f"none below {each}x",
        f"geomean {mean:.2f}x; lowest {ratios[worst]:.2f}x ({worst})",
        ratios[worst] >= each and mean >= (geomean or 0),
    )


def at_most(work: str, ratios: Mapping[str, float], limit: float) -> Row:
    """Judge the relative errors or sizes of named cases."""
    worst = max(ratios, key=ratios.__getitem__)
    measured = f"highest {ratios[worst]:.3f}x ({worst})"
    return Row(work, f"none above {limit}x", measured, ratios[worst] <= limit)


def print_table(title: str, header: Sequence[str], lines: Sequence[Sequence[str]]) -> None:
    """Print a Markdown table with aligned columns."""
    widths = [max(map(len, column)) for column in zip(header, *lines, strict=True)]
    print(f"\n{title}\n")
    for cells in [header, ["-" * width for width in widths], *lines]:
        print("|", " | ".join(map(str.ljust, cells, widths, strict=False)), "|", flush=True)
