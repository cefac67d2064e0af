"""YAML as plain data in which every scalar is the text that was typed, and knows its line."""

from collections.abc import Iterator, Sequence

import yaml

from crossdock.matrix.problems import Problems
from crossdock.support.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
# Size with every alias written out, counting 16 for each value plus its text.
MAX_EXPANDED = 8_000_000
VALUE_COST = 16
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep; no setting needs that"

type Node = "str | Items | Table"


class Items(list[Node]):
    def __init__(self) -> None:
        self.lines: list[int] = []


class Table(dict[str, Node]):
    def __init__(self) -> None:
        self.lines: dict[str, int] = {}

    def put(self, key: str, value: Node, line: int) -> None:
        self[key] = value
        self.lines[key] = line


def line_of(node: Node, path: Sequence[str | int], line: int) -> int:
    """The line of the deepest part of `path` that is there; `line` is the node's own."""
    for part in path:
        if isinstance(node, Table) and part in node:
            line, node = node.lines[str(part)], node[str(part)]
        elif isinstance(node, Items) and isinstance(part, int) and part < len(node):
            line, node = node.lines[part], node[part]
        elif isinstance(node, Items) and part in node:
            return node.lines[node.index(str(part))]
    return line


def read(problems: Problems) -> Node:
    try:
        with problems.path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as error:
        advice = "run crossdock in the project's folder, or give --matrix FILE"
        raise InputError(f"cannot read {problems.path}: {error.strerror}; {advice}") from None
    if len(data) > MAX_BYTES:
        raise problems.fatal(1, "the file is over 1 MB; move what rows share into 'defaults'")
    try:
        return _Reader(yaml.parse(data, Loader=yaml.CSafeLoader), problems).document()
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise problems.fatal(line, f"{error.reason}; save the file as UTF-8 text") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise problems.fatal(line, _syntax_advice(error, data, line)) from None


def _syntax_advice(error: yaml.MarkedYAMLError, data: bytes, line: int) -> str:
    if "nesting depth" in str(error.problem):
        return _TOO_DEEP
    start = error.context_mark.line + 1 if error.context_mark else line
    context = f" ({error.context} that starts on line {start})" if start != line else ""
    if b"\t" in b"".join(data.splitlines()[line - 1 : line]):
        advice = "use spaces, not tabs"
    else:
        advice = "check the indentation, and put text that holds ': ' or '\\' in single quotes"
    return f"not valid YAML: {error.problem}{context}; {advice}"


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


class _Reader:
    """Builds from events, so that a bomb is refused before anything is expanded."""

    def __init__(self, events: Iterator[yaml.Event], problems: Problems) -> None:
        self.events = events
        self.problems = problems
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # node, size, height
        self.size = 0
        self.deepest = 0

    def document(self) -> Node:
        documents = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (node := self.node(event, 0)) != "":
                documents.append(node)
                if len(documents) > 1:
                    raise self.problems.fatal(_line(event), "a second document; remove the '---'")
        return documents[0] if documents else Table()

    def node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, depth)
        size_before, deepest_before = self.size, self.deepest
        self.deepest = 0
        node: Node
        if isinstance(event, yaml.ScalarEvent):
            node = "" if not event.style and event.value in ("~", "null") else event.value
            self.grow(event, VALUE_COST + len(node), depth)
        else:
            self.grow(event, VALUE_COST, depth)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            node = self.items(depth + 1) if is_list else self.table(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = (node, self.size - size_before, self.deepest - depth)
        self.deepest = max(self.deepest, deepest_before)
        return node

    def alias(self, event: yaml.AliasEvent, depth: int) -> Node:
        if event.anchor not in self.anchors:
            advice = f"define it with &{event.anchor} above, outside the value that uses it"
            raise self.problems.fatal(_line(event), f"unknown alias *{event.anchor}; {advice}")
        node, size, height = self.anchors[event.anchor]
        self.grow(event, size, depth + height)
        return node

    def grow(self, event: yaml.Event, size: int, depth: int) -> None:
        self.size += size
        self.deepest = max(self.deepest, depth)
        if self.size > MAX_EXPANDED:
            message = "aliases expand the file past 8 MB; do not nest aliases within aliases"
            raise self.problems.fatal(_line(event), message)
        if depth > MAX_DEPTH:
            raise self.problems.fatal(_line(event), _TOO_DEEP)

    def children(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def items(self, depth: int) -> Items:
        items = Items()
        for event in self.children():
            items.append(self.node(event, depth))
            items.lines.append(_line(event))
        return items

    def table(self, depth: int) -> Table:
        table, merged = Table(), []
        for event in self.children():
            key, value = self.node(event, depth), self.node(next(self.events), depth)
            if not isinstance(key, str):
                self.problems.add(_line(event), "a key must be text; quote values that hold { or [")
            elif key == "<<":
                sources = value if isinstance(value, Items) else [value]
                merged += [source for source in sources if isinstance(source, Table)]
                if not all(isinstance(source, Table) for source in sources):
                    self.problems.add(_line(event), "'<<' takes mappings, as in '<<: *shared'")
            elif key in table:
                self.problems.add(_line(event), duplicate_key(key, table.lines[key]))
            else:
                table.put(key, value, _line(event))
        for source in merged:
            for key in source:
                if key not in table:
                    table.put(key, source[key], source.lines[key])
        return table


def duplicate_key(key: str, first_line: int) -> str:
    return f"duplicate key {key[:100]!r}, first on line {first_line}; keep one of them"
