import ast
import re

from building import SOURCE


def test_the_package_has_no_syntax_newer_than_its_oldest_python():
    floor = re.search(r'requires-python = ">=3\.(\d+)"', (SOURCE / "pyproject.toml").read_text())
    files = list((SOURCE / "python").rglob("*.py"))
    assert files
    for file in files:
        ast.parse(file.read_text(), file, feature_version=(3, int(floor[1])))
