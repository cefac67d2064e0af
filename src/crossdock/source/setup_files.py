"""What setup.cfg, setup.py and PKG-INFO state outright. Planning runs none of a project's code."""

import ast
import configparser
import email
import re
import warnings
from contextlib import suppress
from pathlib import Path

from crossdock.support import files

_IN_PKG_INFO = {"name": "Name", "python_requires": "Requires-Python", "description": "Summary"}
_IN_SETUP_CFG = {"python_requires": "options"}
_IN_SETUP_CFG |= dict.fromkeys(("name", "description", "url"), "metadata")
_OPT_IN = re.compile(
    r"(bool\()?(os\.)?(getenv|environ\.get)\('\w+'(, '0?')?\)\)?( == '(1|[Tt]rue)')?"
    r"|'\w+' in (os\.)?environ"
)


def stated(folder: Path) -> dict[str, str]:
    """`name`, `python_requires`, `description` and `url`, as far as they are found."""
    found = _keywords(folder / "setup.py")
    config = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, UnicodeError):  # setuptools says what is wrong with it
        config.read(folder / "setup.cfg", encoding="utf-8-sig")
    found |= {k: config[s][k] for k, s in _IN_SETUP_CFG.items() if config.has_option(s, k)}
    if (folder / "PKG-INFO").is_file():
        headers = email.message_from_string(files.lenient_text(folder / "PKG-INFO"))
        found |= {key: headers[name] for key, name in _IN_PKG_INFO.items() if name in headers}
    return found


def by_default(path: Path) -> str:
    """The code of setup.py, less what runs only when a variable of the environment asks for it."""
    tree, constants = _parsed(path)
    for node in ast.walk(tree):
        if isinstance(node, ast.If | ast.IfExp):
            test = constants.get(ast.unparse(node.test), node.test)
            if _OPT_IN.fullmatch(ast.unparse(test)):
                vars(node)["body"] = (
                    [ast.Pass()] if isinstance(node, ast.If) else ast.Constant(None)
                )
    return ast.unparse(tree)


def _parsed(path: Path) -> tuple[ast.Module, dict[str, ast.expr]]:
    """With what is assigned to each name. One that cannot be read is empty."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(path.read_bytes())
    except OSError, SyntaxError, ValueError, RecursionError:
        tree = ast.Module()
    assignments = (node for node in ast.walk(tree) if isinstance(node, ast.Assign))
    return tree, {ast.unparse(node.targets[0]): node.value for node in assignments}


def _keywords(path: Path) -> dict[str, str]:
    tree, constants = _parsed(path)
    nodes = ast.walk(tree)
    calls = (n for n in nodes if isinstance(n, ast.Call) and ast.unparse(n.func).endswith("setup"))
    values = {
        keyword.arg: constants.get(ast.unparse(keyword.value), keyword.value)
        for call in calls
        for keyword in call.keywords
        if keyword.arg in _IN_SETUP_CFG
    }
    return {key: str(node.value) for key, node in values.items() if isinstance(node, ast.Constant)}
