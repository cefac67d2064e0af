"""A setting's shell script as steps, and which of them need cibuildwheel's container."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from crossdock.init.tree import Tree
from crossdock.matrix.commands import split_commands

_PIECE = re.compile(
    r"""'[^']*'|"(?:[^"\\]|\\.)*+"|\\.|(?<!\S)\#[^\n]*|&&|\|\||\{\w+\}|\$\{[^}]*\}|[\w./=-]+|.""",
    re.DOTALL,
)
_OPENS, _CLOSES = ("if", "for", "while", "case", "{"), ("fi", "done", "esac", "}")
_BEFORE_A_COMMAND = ("", "\n", ";", "&&", "||", "|", "(", ")", "{", "then", "do", "else")
_PIP = re.compile(r"(?:(?:\S*python[\d.]*(?: -\w)* -m|uv) )?pip3? install (.*)", re.DOTALL)
_TOOL_RUNNER = re.compile(r"(?:pipx run|uvx|uv tool run) ([A-Za-z][\w.-]*)(\S*)(.*)", re.DOTALL)
_MANAGER = r"\b(?:yum|dnf|microdnf|apt|apt-get|apk)\b"
_SYSTEM_INSTALL = re.compile(rf"{_MANAGER}(?: +-\S+)* +(?:install|add)\b([^;&|\n)]*)")
_PRINTS = re.compile(r"(echo|uname|pwd|ls|which|true|set|nproc|df|free)( [^>|;&]*)?|(print)?env")
_CHANGES_THE_SHELL = re.compile(r"(cd|export|source|\.|pushd|popd|unset)( |$)|\w+=\S*$")
_ASSIGNS = re.compile(r"\w+=")
_BASH = re.compile(r"\[\[|(^|[\s;])(source|pushd|shopt) |<\(")
_DOWNLOADS = re.compile(
    r"\b(curl|wget|rustup|vcpkg|urlopen|urlretrieve|git (clone|fetch|submodule)|requests\.get"
    r"|(conda|mamba|conan|npm|cargo|brew|pipx|go) (install|create)|uv (sync|run|tool))\b"
)
_INSTALLS = re.compile(rf"\bpip3?['\", ]+(install|uninstall|download)\b|{_MANAGER} ")
CONTAINER_PATH = re.compile(
    r"(?:(?<![\w}.)/*-])|(?<=-[IL]))/(project|host|opt|usr/(?!bin/env)\w+|root|io|output|etc)\b"
)
_OF_THE_IMAGE = re.compile(
    r"\b(manylinux-[a-z-]+|sudo|ldconfig|make install|ninja install|cmake --install)\b"
)
_OF_WINDOWS = re.compile(
    r"(?i)\.(bat|cmd|ps1)\b|^(powershell|pwsh|cmd|call|choco|nuget|msbuild|nmake|xcopy|robocopy)\b"
    r"|^if (not )?exist |(?<!\w)[a-z]:[/\\](?!/)"
)
_SCRIPT = re.compile(r"(?<![^\s'\"])(?:\{project\}/)?([\w.][\w./-]*\.(?:sh|bash|py))(?![^\s'\";])")


@dataclass
class Script:
    """A setting's steps by what they do."""

    pip_arguments: list[str] = field(default_factory=list)
    system_packages: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # the others


def read(text: str, tree: Tree) -> Script:
    script = Script()
    for step in _steps(text.replace("{package}", "{project}")):
        for names in _SYSTEM_INSTALL.findall(_with_scripts(step, tree).replace("\\\n", " ")):
            script.system_packages += re.findall(r"(?<!\S)[A-Za-z][\w.+-]*", names)
        if (install := _PIP.fullmatch(step)) and not re.search(r"\|\||\$", step):
            script.pip_arguments += shlex.split(install[1])
        elif tool := _TOOL_RUNNER.fullmatch(step):
            script.pip_arguments.append(tool[1] + tool[2].replace("@", "=="))
            script.steps.append(tool[1] + tool[3])
        elif not (re.search(f"{_MANAGER} ", step) or _PRINTS.fullmatch(step)):
            script.steps.append(step)
    return script


def _steps(text: str) -> Iterator[str]:
    """An `if`, a loop or a subshell stays whole."""
    step, depth, previous = "", 0, ""
    for piece in _PIECE.findall(text):
        if previous in _BEFORE_A_COMMAND:
            depth += (piece in _OPENS) - (piece in _CLOSES)
        depth += (piece == "(") - (piece == ")" and step.count("(") > step.count(")"))
        if piece in ("&&", ";", "\n") and depth <= 0 and previous not in ("||", "|"):
            yield from filter(None, [step.strip()])
            step = ""
        elif piece != "\\\n" and not piece.startswith("#"):
            step += piece
        previous = piece if piece.strip(" \t") else previous
    yield from filter(None, [step.strip()])


def _with_scripts(step: str, tree: Tree) -> str:
    """The step, and the text of the project's scripts that it starts."""
    code = tree.text(*_scripts(step))
    return f"{step}\n{re.sub(r'(?m)^\s*#.*', '', code)}"


def _scripts(step: str) -> list[str]:
    is_a_runner = re.search(r"\b(pytest|unittest|cp|mv|rm|touch|cython|sed|cat)\b|>", step)
    return [] if is_a_runner else _SCRIPT.findall(step)


def calls(step: str, program: str, tree: Tree) -> bool:
    return bool(re.search(rf"\b{program}\b", _with_scripts(step, tree)))


def not_here(name: str) -> str:
    return f"{name} is not in this folder; run `init` in a checkout that has it"


def obstacle(step: str, tree: Tree) -> str | None:
    """Why the step cannot run outside the container, and what to do."""
    if absent := [name for name in _scripts(step) if not tree.has(name)]:
        return not_here(absent[0])
    if _OF_WINDOWS.search(step):
        return "it needs Windows' own programs or folders; write it for `sh` or Python"
    code = _with_scripts(step, tree)
    if _DOWNLOADS.search(code) or re.search(r"\w://", step):
        return (
            "it downloads; name a Debian package under `packages`, or keep the files in the source"
        )
    if _INSTALLS.search(code):
        return (
            "it installs packages; name Python's under `build-requires` or `smoke.requires`, "
            "and Debian's under `packages`"
        )
    if CONTAINER_PATH.search(code) or _OF_THE_IMAGE.search(code):
        return "it needs the container's own folders or programs; make it work inside {project}"
    return None


def commands(steps: Sequence[str], variables: Mapping[str, str] = {}) -> list[str]:
    """As the matrix takes them, which is without a shell where none is needed."""
    if any(map(_CHANGES_THE_SHELL.match, steps)):
        steps = [" && ".join(steps)]
    assignments = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
    lines = []
    for step in steps:
        if _needs_a_shell(step):
            is_plainer = "'" in step and not re.search(r'["$`\\]', step)
            quoted = f'"{step}"' if is_plainer else shlex.quote(step)
            step = f"{'bash' if _BASH.search(step) else 'sh'} -c {quoted}"
        is_assigned = assignments or _ASSIGNS.match(step)
        lines.append(" ".join(["env", *assignments, step]) if is_assigned else step)
    return lines


def _needs_a_shell(step: str) -> bool:
    unquoted = re.sub(r"""'[^']*'|"[^"$`]*\"""", "", step)
    try:
        is_one = len(split_commands(step)) == 1
    except ValueError:
        return True
    return not is_one or bool(
        re.search(r"[$*?(~]|\{\w*,", unquoted) or _CHANGES_THE_SHELL.match(step)
    )
