"""The kinds of value that a setting takes. Each starts as text, exactly as it was typed."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema
lazy from packaging.requirements import InvalidRequirement, Requirement

from crossdock.matrix.commands import split_commands, splittable
from crossdock.matrix.problems import unknown

T = TypeVar("T")

# An editor reads 3.10 as a number and ON as a boolean, so the schema has to allow them.
_SCALAR = {"type": ["string", "number", "boolean"]}


def _one_line(value: str) -> str:
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f]", value):
        raise ValueError("holds a control character; remove it")
    return " ".join(value.split())


def _filled(value: str) -> str:
    if not value.strip():
        raise ValueError("is empty; give it a value or remove it")
    if "\0" in value:
        raise ValueError("holds a NUL character; remove it")
    return value


def matching(pattern: str, advice: str) -> AfterValidator:
    compiled = re.compile(pattern, re.ASCII)

    def check(value: str) -> str:
        if not compiled.fullmatch(value):
            raise ValueError(f"cannot be {value[:100]!r}; {advice}")
        return value

    return AfterValidator(check)


def choice(what: str, choices: Iterable[str]) -> AfterValidator:
    def check(value: str) -> str:
        if value.strip().lower() not in choices:
            raise ValueError(f"has an {unknown(what, value.lower(), choices)}")
        return value.strip().lower()

    return AfterValidator(check)


def listed(choices: Iterable[str]) -> WithJsonSchema:
    return WithJsonSchema({"enum": list(choices)})


def _inside_the_project(value: str) -> str:
    path = PurePosixPath(value)
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(f"leaves the project with {value!r}; give a relative path without '..'")
    return str(path)


@cache
def _requirement(value: str) -> str:

    try:
        return str(Requirement(value))
    except InvalidRequirement:
        raise ValueError(
            f"cannot be {value[:100]!r}; write a requirement such as pytest>=8"
        ) from None


def _bytes(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (size := re.fullmatch(r"(\d{1,12}) *(?:([kmg])(?:i?b)?)?", value.strip().lower())):
        raise ValueError(f"cannot be {value[:100]!r}; write a size such as 4096, 256K or 8M")
    return int(size[1]) << 10 * " kmg".index(size[2] or " ")


def _fit_for_a_workflow(value: str) -> str:
    if re.search(r"https?://([^/\s]*|[^/\s]*:(?!\d+/)\S*)@", value):
        raise ValueError("holds credentials, which a workflow would show; keep them in secrets")
    if re.search(r"[^ -~]|\$\{\{", value):
        raise ValueError("holds '${{' or a character that no address has; remove it")
    return value


def _as_list(value: Any) -> Any:
    return ([value] if value else []) if isinstance(value, str) else value


Raw = Annotated[str, matching(r"[^\x00]*", "remove the NUL character"), WithJsonSchema(_SCALAR)]
Text = Annotated[str, AfterValidator(_filled), WithJsonSchema(_SCALAR)]
Line = Annotated[Text, AfterValidator(_one_line)]
Name = Annotated[
    Text, matching(r"[A-Za-z0-9][\w.-]{0,99}", "use letters, digits, '.', '_' and '-'")
]
Variable = Annotated[str, matching(r"[A-Za-z_][\w.+-]*", "write the bare name, with no -D or type")]
Url = Annotated[Text, matching(r"https?://[^\s<>]+", "give a whole http(s) address")]
LinkTarget = Annotated[
    Text,
    matching(
        r"https?://[^\s<>]+|(\w[\w.-]*/)*\w[\w.-]*\.(md|rst|txt)(#[\w-]+)?",
        "give a whole http(s) address, or the path of a .md, .rst or .txt file in the project",
    ),
]
RelativePath = Annotated[Text, AfterValidator(_inside_the_project)]
Commands = Annotated[
    tuple[Annotated[Text, AfterValidator(splittable)], ...], BeforeValidator(split_commands)
]
PythonRequirement = Annotated[Text, AfterValidator(_requirement)]
WorkflowText = Annotated[Line, AfterValidator(_fit_for_a_workflow)]
# The bare name would install whatever a stranger has put on PyPI under it.
InstallSource = Annotated[
    WorkflowText,
    matching(r"\.|(?!-).*/.*|\.\.", "give a path such as ./tools, or 'crossdock @ URL'"),
]
IndexAddress = Annotated[
    WorkflowText,
    matching(r"(?i:(test)?pypi)|https?://[^\s?#]+", "give pypi, testpypi or an http(s) address"),
]
Several = Annotated[tuple[T, ...], BeforeValidator(_as_list)]
Size = Annotated[int, BeforeValidator(_bytes), WithJsonSchema({"type": ["string", "integer"]})]
