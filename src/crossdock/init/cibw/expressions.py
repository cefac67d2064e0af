"""GitHub Actions' `${{ }}`, as far as a workflow file alone decides its value."""

import ast
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

EXPRESSION = re.compile(r"\$\{\{(.*?)\}\}", re.DOTALL)
_TOKEN = re.compile(r"'(?:[^']|'')*'|(?<![\w.])[A-Za-z_][\w.-]*|&&|\|\||!=?|\s+")
_IN_PYTHON = {"&&": " and ", "||": " or ", "!": " ~", "!=": "!="}
_LITERALS = {"true": True, "false": False, "null": None}

type Contexts = Mapping[str, Any]


class Unknown(Exception):
    """Only a run of the workflow has the value."""


def as_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _folded(value: Any) -> str:
    return as_text(value).lower()


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "contains": lambda whole, part: (
        _folded(part) in ([*map(_folded, whole)] if isinstance(whole, list) else _folded(whole))
    ),
    "startswith": lambda text, start: _folded(text).startswith(_folded(start)),
    "endswith": lambda text, end: _folded(text).endswith(_folded(end)),
    "format": lambda text, *values: re.sub(
        r"\{(\d+)\}", lambda m: as_text(values[int(m[1])]), text
    ),
    "join": lambda items, between=",": between.join(map(as_text, items)),
    "fromjson": json.loads,
}


def expand(value: Any, contexts: Contexts) -> str:
    """An expression that cannot be worked out stays as it is."""

    def replacement(found: re.Match[str]) -> str:
        try:
            return as_text(evaluate(found[1], contexts))
        except Unknown:
            return found[0]

    return EXPRESSION.sub(replacement, as_text(value))


def may_hold(condition: Any, contexts: Contexts) -> bool:
    """For an `if:`."""
    try:
        return bool(evaluate(EXPRESSION.sub(r"(\1)", as_text(condition)), contexts))
    except Unknown:
        return True


def evaluate(expression: str, contexts: Contexts) -> Any:
    # Respelt, it has Python's grammar, so that Python's parser can read it. Nothing is executed.
    def respelt(found: re.Match[str]) -> str:
        if found[0].startswith("'"):
            return repr(found[0][1:-1].replace("''", "'"))
        return _IN_PYTHON.get(found[0]) or (f"_[{found[0].lower()!r}]" if found[0].strip() else "")

    try:
        return _value(
            ast.parse(_TOKEN.sub(respelt, expression).strip(), mode="eval").body, contexts
        )
    except SyntaxError, ValueError, TypeError, LookupError, RecursionError:
        raise Unknown from None


def _value(node: ast.expr, contexts: Contexts) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Call(ast.Subscript(slice=ast.Constant(str(name))), arguments):
            return _FUNCTIONS[name](*(_value(argument, contexts) for argument in arguments))
        case ast.Subscript(ast.Name(), ast.Constant(str(path))):
            return _LITERALS[path] if path in _LITERALS else _named(path, contexts)
        case ast.Subscript(whole, index):
            return _member(_value(whole, contexts), _value(index, contexts))
        case ast.UnaryOp(ast.Invert(), operand):
            return not _value(operand, contexts)
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as operator], [right]):
            are_equal = _folded(_value(left, contexts)) == _folded(_value(right, contexts))
            return are_equal == isinstance(operator, ast.Eq)
        case ast.BoolOp(operator, [*operands, last]):
            for operand in operands:
                if bool(value := _value(operand, contexts)) == isinstance(operator, ast.Or):
                    return value
            return _value(last, contexts)
    raise Unknown


def _named(path: str, contexts: Contexts) -> Any:
    context, *keys = path.split(".")
    value = contexts[context]
    for key in keys:
        value = _member(value, key)
    # Only the matrix is known in full: a step may add a variable, and a caller an input.
    if (value is None and context != "matrix") or "${{" in as_text(value):
        raise Unknown
    return value


def _member(whole: Any, key: Any) -> Any:
    if isinstance(whole, dict):
        return next((value for name, value in whole.items() if name.lower() == _folded(key)), None)
    if isinstance(whole, str) and "${{" in whole:
        raise Unknown
    return whole[key] if isinstance(whole, list) and key in range(len(whole)) else None
