"""What import-linter cannot see of the architecture."""

import ast
import re

from tests.support.projects import REPOSITORY

from crossdock.systems import PLATFORMS

SOURCE = REPOSITORY / "src/crossdock"


def comparisons(path):
    nodes = ast.walk(ast.parse(path.read_text()))
    return [ast.unparse(node) for node in nodes if isinstance(node, ast.Compare)]


def test_no_code_outside_systems_asks_which_system_it_has():
    names = {*PLATFORMS, *(system.os_name for system in PLATFORMS.values())} - {"", "any"}
    asks = re.compile(rf"\.os_name\b|(system|platform)[\w.()]* (==|!=|in) \(?'({'|'.join(names)})'")
    assert asks.search("row.system.name == 'ios'")
    outside = (path for path in SOURCE.rglob("*.py") if not path.is_relative_to(SOURCE / "systems"))
    assert [text for path in outside for text in comparisons(path) if asks.search(text)] == []
