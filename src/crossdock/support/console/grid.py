"""A grid of short marks with a legend, in 80 columns on a terminal and in a log alike."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rich.text import Text

WIDTH = 80
_GAP = 2
_UNBREAKABLE = "\0"


@dataclass(frozen=True)
class Line:
    label: str
    cells: Mapping[str, Text] = field(default_factory=dict)  # by heading
    note: str = ""  # for a line with no cells
    time: str = ""


def draw(headings: Sequence[str], lines: Sequence[Line]) -> Iterator[Text]:
    """Columns that do not fit go into further blocks, each with the lines that use them."""
    left = max(len(label) for label in ("Row", *(line.label for line in lines))) + _GAP
    right = max(len(line.time) for line in lines)
    widths = {
        heading: max([len(heading), *(len(line.cells.get(heading, "")) for line in lines)]) + _GAP
        for heading in headings
    }
    timed = set[str]()
    for number, block in enumerate(_blocks(widths, WIDTH - left - (right and max(right, 4)))):
        if number:
            yield Text()
        shown = [
            line
            for line in lines
            if (block.keys() & line.cells.keys() if line.cells else not number)
        ]
        has_times = any(line.time and line.label not in timed for line in shown)
        titles = (Text(heading.ljust(width)) for heading, width in block.items())
        yield _trimmed(Text.assemble("Row".ljust(left), *titles, "Time" * has_times, style="bold"))
        for line in shown:
            if not line.cells:
                yield Text(fill(line.label.ljust(left), [line.note]), "dim")
                continue
            marks = (_padded(line.cells.get(name, Text()), width) for name, width in block.items())
            time = "" if line.label in timed else line.time
            timed.add(line.label)
            yield _trimmed(Text.assemble(line.label.ljust(left), *marks, time))


def _blocks(widths: Mapping[str, int], room: int) -> list[dict[str, int]]:
    blocks: list[dict[str, int]] = [{}]
    for heading, width in widths.items():
        if blocks[-1] and sum(blocks[-1].values()) + width > room:
            blocks.append({})
        blocks[-1][heading] = width
    return blocks


def _padded(mark: Text, width: int) -> Text:
    return Text.assemble(mark, " " * (width - len(mark)))


def _trimmed(text: Text) -> Text:
    text.rstrip()
    return text


def legend(entries: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Text]:
    """Each entry is a mark, and the phrases that explain it."""
    left = max((len(mark) for mark, _ in entries), default=0) + _GAP
    return (Text(fill(mark.ljust(left), phrases)) for mark, phrases in entries)


def fill(start: str, phrases: Iterable[str], separator: str = "; ", hang: int = 0) -> str:
    """Wrapped under the end of `start`. A phrase that fits a line stays whole, for grep."""
    room = WIDTH - len(start) - hang - len(separator.strip())
    kept = (text.replace(" ", _UNBREAKABLE) if len(text) <= room else text for text in phrases)
    filled = textwrap.fill(
        separator.join(kept),
        WIDTH,
        initial_indent=start,
        subsequent_indent=" " * (len(start) + hang),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace(_UNBREAKABLE, " ")
