"""Validate one section, say what is wrong in plain words, and salvage the rest."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from crossdock.matrix.document import Node, Table, line_of
from crossdock.matrix.model import Section
from crossdock.matrix.problems import Problems, closest, unknown

S = TypeVar("S", bound=Section)

_EXPECTED = {
    "string_type": "text; put it in quotes if it holds ': ', '[' or '{'",
    "tuple_type": "a list, with '- ' before each entry",
    "dict_type": "a mapping of 'name: value' lines",
    "model_type": "a mapping of 'key: value' lines",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "too_short": "at least one entry",
}


def validate[S: Section](model: type[S], node: Node, line: int, problems: Problems) -> S | None:
    """The section, less any setting that is wrong, so that later checks still see it."""
    try:
        return model.model_validate(node)
    except ValidationError as error:
        mistakes = error.errors()
    for mistake in mistakes:
        if message := _explain(model, mistake, mistakes):
            problems.add(line_of(node, mistake["loc"], line), message)
    if not isinstance(node, Table):
        return None
    wrong = {mistake["loc"][0] for mistake in mistakes}
    try:
        return model.model_validate({key: node[key] for key in node if key not in wrong})
    except ValidationError:
        return None


def _explain(model: type[Section], mistake: ErrorDetails, others: list[ErrorDetails]) -> str | None:
    path, kind = mistake["loc"], mistake["type"]
    names = [part for part in path if isinstance(part, str) and part != "[key]"]
    if path[-1:] == ("[key]",):
        names.pop()
    subject = f"'{names[-1][:100]}'" if names else "this entry"
    if kind == "extra_forbidden":
        return _unknown_key(model, names)
    if kind == "missing":
        strays = (str(other["loc"][-1]) for other in others if other["type"] == "extra_forbidden")
        return None if closest(names[-1], strays) else f"{subject} is missing; add it"
    if kind == "too_short" and any(o["loc"][:-1] == path for o in others):
        return None
    if kind == "value_error":
        return f"{subject} {mistake['ctx']['error']}"
    if kind in _EXPECTED:
        return f"{subject} must be {_EXPECTED[kind]}"
    return f"{subject} {mistake['msg'].removeprefix('Input ')}"


def _unknown_key(model: type[Section], names: list[str]) -> str:
    for name in names[:-1]:
        model = _subsections(model)[name]
    for name, section in _subsections(model).items():
        if names[-1] in keys_of(section):
            return f"unknown key '{names[-1]}' here; move it under '{name}'"
    return unknown("key", names[-1], keys_of(model))


def keys_of(model: type[Section]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]


def _subsections(model: type[Section]) -> dict[str, type[Section]]:
    return {
        field.alias or name: section
        for name, field in model.model_fields.items()
        for section in _sections_in(field.annotation)
    }


def _sections_in(annotation: Any) -> Iterator[type[Section]]:
    if isinstance(annotation, type) and issubclass(annotation, Section):
        yield annotation
    for argument in get_args(annotation):
        yield from _sections_in(argument)
