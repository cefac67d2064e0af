"""From a file to validated rows, with every mistake gathered on the way."""

from dataclasses import dataclass
from pathlib import Path

from crossdock.matrix import document
from crossdock.matrix.diagnostics import validate
from crossdock.matrix.document import Items, Node, Table
from crossdock.matrix.model import VERBATIM_SECTIONS, Disabled, Group, Matrix, Row
from crossdock.matrix.problems import Problems, closest


@dataclass(frozen=True)
class Entry:
    """A row, with its defaults applied and its place in the file."""

    row: Row
    group: Group
    node: Table
    line: int
    own: Table  # without the defaults

    @property
    def disabled(self) -> Disabled | None:
        return self.row.disabled or self.group.disabled

    def intact(self, *keys: str) -> bool:
        """False if one of `keys` was wrong or misspelt, so that a check of it would mislead."""
        kept = {name.replace("_", "-") for name in self.row.model_fields_set}
        return not any(closest(key, keys) for key in self.node.keys() - kept)

    def line_of(self, *path: str | int) -> int:
        return document.line_of(self.node, path, self.line)


def read_entries(path: Path, problems: Problems) -> tuple[Matrix | None, list[Entry]]:
    """What could be read of the file. It is whole only if `problems` stays empty."""
    top = _normalised(document.read(problems), problems)
    if not isinstance(top, Table):
        raise problems.fatal(1, "the file must be a mapping with 'name' and 'groups'")
    for key in [key for key in top if key.startswith("x-")]:
        del top[key]
    group_nodes = _take_list(top, "groups")
    matrix = validate(Matrix, top, 1, problems)
    defaults = top.get("defaults")
    entries, groups = [], []
    inherited, total = _size(defaults or ""), 0
    for group_node, group_line in group_nodes:
        row_nodes = _take_list(group_node, "targets")
        header = validate(Group, group_node, group_line, problems) or _NAMELESS
        rows = []
        for row_node, line in row_nodes:
            if (total := total + inherited + _ROW_COST) > document.MAX_EXPANDED:
                advice = "use fewer rows, or move what only some need out of 'defaults'"
                raise problems.fatal(line, f"with their defaults, the rows pass 8 MB; {advice}")
            node = _merged(defaults, row_node)
            row = validate(Row, node, line, problems)
            if row and isinstance(node, Table) and isinstance(row_node, Table):
                rows.append(row)
                entries.append(Entry(row, header, node, line, row_node))
        groups.append(header.model_copy(update={"targets": tuple(rows)}))
    return matrix and matrix.model_copy(update={"groups": tuple(groups)}), entries


_ROW_COST = 800  # so that there are at most 10,000
_NAMELESS = Group.model_construct(name="", targets=())


def _size(node: Node) -> int:
    if isinstance(node, str):
        return document.VALUE_COST + len(node)
    return sum(map(_size, [*node, *node.values()] if isinstance(node, Table) else node))


def _take_list(parent: Node, key: str) -> list[tuple[Node, int]]:
    """Detach a list, so that one bad entry does not hide the mistakes in the others."""
    if not isinstance(parent, Table) or not isinstance(items := parent.get(key), Items):
        return []
    parent[key] = Items()
    return list(zip(items, items.lines, strict=True))


def _normalised(node: Node, problems: Problems) -> Node:
    """A copy in which `Pass_Env` is `pass-env`."""
    if isinstance(node, Items):
        items = Items()
        items.extend(_normalised(item, problems) for item in node)
        items.lines = node.lines
        return items
    if not isinstance(node, Table):
        return node
    table = Table()
    for typed, value in node.items():
        key = typed.lower().replace("_", "-")
        if key in table:
            problems.add(node.lines[typed], document.duplicate_key(typed, table.lines[key]))
        verbatim = key in VERBATIM_SECTIONS or key.startswith("x-")
        table.put(key, value if verbatim else _normalised(value, problems), node.lines[typed])
    return table


def _merged(defaults: object, own: Node) -> Node:
    if not (isinstance(defaults, Table) and isinstance(own, Table)):
        return own
    table = Table()
    for source in (defaults, own):
        for key, value in source.items():
            table.put(key, _merged(table.get(key), value), source.lines[key])
    return table
