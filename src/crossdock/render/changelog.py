"""The section of CHANGELOG.md that belongs to a release."""

import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from crossdock.manifest import Manifest

_HEADING = re.compile(r" {0,3}(?P<level>#{1,6})\s+(?P<title>.*)")
_UNDERLINE = re.compile(r" {0,3}(={3,}|-{3,})\s*")
_FENCE = re.compile(r"\s*(?P<marks>`{3,}(?=[^`]*$)|~{3,})")
_RELEASE_NAME = re.compile(
    r"""\b(
      b\d+
    | (v\d++(\.\d+)*+ | \d++(\.\d+)++)
      ( [-_.\ ]?(alpha|beta|preview|pre|rc|dev|post)[-_.\ ]?\d{1,3}(?!\d)
      | [-_.+]?[a-z]++(\.?\d+)*+
      )*+
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)


def section(manifest: Manifest, root: Path) -> str:
    """The text under the heading that names the tag or the version, or nothing."""
    path = next(root.glob("[Cc][Hh][Aa][Nn][Gg][Ee][Ll][Oo][Gg].[Mm][Dd]"), None)
    if path is None or not path.is_file():
        return ""
    names = {_comparable(name) for name in (manifest.tag, manifest.version) if name}
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    kept: list[str] = []
    depth, fence = 0, ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        level = 0
        if marks := _FENCE.match(line):
            fence = marks["marks"] if not fence else "" if fence in marks["marks"] else fence
        elif not fence:
            level = _heading_level(line, following)
        if depth and 0 < level <= depth:
            break
        if depth:
            kept.append(line)
        elif level and _release_named(line) in names:
            depth = level
    if kept and _UNDERLINE.fullmatch(kept[0]):
        del kept[0]
    # A fence left open would swallow the download links.
    return "\n".join([*kept, fence]).strip() if depth else ""


def _heading_level(line: str, following: str) -> int:
    if heading := _HEADING.match(line):
        return len(heading["level"])
    if line[:1].strip() and line[:2] not in ("- ", "* ") and _UNDERLINE.fullmatch(following):
        return 1 if "=" in following else 2
    return 0


def _release_named(heading: str) -> Version | str | None:
    """Only the first name counts: a link to the comparison names the release before, too."""
    match = _RELEASE_NAME.search(heading[:200])
    return _comparable(match[0]) if match else None


def _comparable(name: str) -> Version | str:
    """A version has many spellings: 1.3.0rc1 is v1.3.0-rc.1."""
    try:
        return Version(name.replace(" ", ""))
    except InvalidVersion:
        return name.lower()
