"""What this machine's apt is told, read from its files. A machine without apt has none."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from debian.deb822 import Deb822

from crossdock.support import files

_TOKEN = re.compile(r'"[^"\n]*"|//.*|/\*(?s:.*?)\*/|#(?!clear|include).*|[{};]|[^\s{};"]+')
_ONE_LINE = re.compile(r"^[ \t]*deb\s+(?:\[(.*?)\]\s*)?(\S+)[ \t]+(\S+)([^#\n]*)", re.MULTILINE)
_DEBIAN = re.compile(r"((old)*stable|testing|unstable|sid|bullseye|bookworm|trixie|forky)(-\w+)?")
_NO = ("no", "false", "off", "0", "without", "disable")


def is_off(value: str) -> bool:
    return value.lower() in _NO


def read() -> dict[str, str]:
    """By their names in lower case, such as `acquire::http::proxy`."""
    settings: dict[str, str] = {}
    if first := os.environ.get("APT_CONFIG"):
        _read_into(settings, Path(first))
    parts = sorted(_place(settings, "parts", "apt.conf.d").glob("*"))
    for path in (*parts, _place(settings, "main", "apt.conf")):
        if path not in parts or re.fullmatch(r"[\w-]+|[\w.-]+\.conf", path.name):
            _read_into(settings, path)
    return settings


def mirrors(settings: Mapping[str, str], security: bool) -> Iterator[str]:
    """The sources that look like Debian's own archive, or like that of its security updates."""
    for address, suite, components, keys in _sources(settings):
        is_debians = _DEBIAN.fullmatch(suite) and (not keys or "debian-archive" in keys)
        if is_debians and "main" in components.split() and suite.endswith("-security") == security:
            listed = address.removeprefix("mirror+file:")
            text = address if listed == address else _text(Path(listed))
            yield from re.findall(r"^https?://\S+", text, re.MULTILINE)


def _sources(settings: Mapping[str, str]) -> Iterator[tuple[str, str, str, str]]:
    parts = _place(settings, "sourceparts", "sources.list.d")
    for path in (_place(settings, "sourcelist", "sources.list"), *sorted(parts.glob("*.list"))):
        for options, address, suite, components in _ONE_LINE.findall(_text(path)):
            yield address, suite, components, "".join(re.findall(r"signed-by=(\S+)", options))
    for path in sorted(parts.glob("*.sources")):
        for entry in Deb822.iter_paragraphs(_text(path), use_apt_pkg=False):
            if "deb" in entry.get("Types", "").split() and not is_off(entry.get("Enabled", "")):
                for address in entry.get("URIs", "").split():
                    for suite in entry.get("Suites", "").split():
                        keys = entry.get("Signed-By", "")
                        yield address, suite, entry.get("Components", ""), keys


def _place(settings: Mapping[str, str], name: str, usual: str) -> Path:
    folder = Path("/", settings.get("dir", ""), settings.get("dir::etc", "etc/apt"))
    return folder / settings.get(f"dir::etc::{name}", usual)


def _read_into(settings: dict[str, str], path: Path, within: tuple[Path, ...] = ()) -> None:
    scopes: list[str] = []
    words: list[str] = []
    for token in _TOKEN.findall(_text(path)):
        if token not in ("{", "}", ";"):
            if not re.match(r"//|/\*|#(?!clear|include)", token):
                words.append(token.strip('"'))
            continue
        match words:
            case ["#clear", name]:
                for key in [key for key in settings if f"{key}::".startswith(f"{name.lower()}::")]:
                    del settings[key]
            case ["#include", name] if path not in within:
                _read_into(settings, path.parent / name, (*within, path))
            case [name, value]:
                settings["::".join([*scopes, name]).lower()] = value
        if token == "{":
            scopes.append(words[0] if words else "")
        elif token == "}":
            del scopes[-1:]
        words = []


def _text(path: Path) -> str:
    with suppress(OSError):
        return files.lenient_text(path)
    return ""
