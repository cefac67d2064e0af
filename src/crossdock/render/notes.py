"""Release notes, from git and the manifest."""

from functools import partial
from pathlib import Path

from jinja2 import Template, TemplateSyntaxError

from crossdock.manifest import CHECKSUMS, Manifest
from crossdock.render import changelog, downloads, install, markdown, templating
from crossdock.render.addresses import Addresses
from crossdock.render.commits import Commits
from crossdock.render.one_liners import one_liners
from crossdock.render.wheel_grid import wheel_grid
from crossdock.source.history import History
from crossdock.source.hosting import Hosting
from crossdock.support.errors import InputError

LONGEST_NOTES = 125_000  # GitHub's limit, in characters
_LONGEST_CHANGELOG = LONGEST_NOTES // 3
_ROOMY = LONGEST_NOTES * 4 // 5  # a link to each wheel has to leave room for the changes
_NEAR_ENOUGH = 500


def render_notes(manifest: Manifest, root: Path) -> str:
    """The notes of a release of the project in `root`. Commit text gives way if they run long."""
    hosting = Hosting.find(root)
    base_url = hosting.downloads(manifest.tag) if hosting else ""
    history = History.read(root, manifest.commit, manifest.tag)
    commits = Commits(history, hosting, most=LONGEST_NOTES)
    section = changelog.section(manifest, root)
    file_list = hosting.file_list(manifest.tag) if hosting else ""
    rows = partial(downloads.groups, manifest, base_url, Addresses.find(manifest, root, "../"))
    groups, wheels = rows(), wheel_grid(manifest, base_url)
    render = partial(
        _render,
        _template(manifest, root),
        manifest=manifest,
        previous_tag=history.previous_tag,
        changelog=section if len(section) <= _LONGEST_CHANGELOG else "See CHANGELOG.md.",
        groups=groups,
        listed=rows(with_wheels=False) if wheels else groups,
        wheels=wheels,
        checksums=downloads.Link(CHECKSUMS, base_url + CHECKSUMS),
        one_liners=one_liners(manifest, base_url),
        pip_commands=install.pip_commands(manifest, base_url, file_list),
    )
    has_room = not wheels or len(render(commits=commits.within(0), link_wheels=True)) <= _ROOMY
    render = partial(render, link_wheels=has_room)
    notes = render(commits=commits.within(LONGEST_NOTES))
    if len(notes) <= LONGEST_NOTES:
        return notes
    fits, too_much = 0, LONGEST_NOTES
    while too_much - fits > _NEAR_ENOUGH:
        room = (fits + too_much) // 2
        if len(render(commits=commits.within(room))) <= LONGEST_NOTES:
            fits = room
        else:
            too_much = room
    return render(commits=commits.within(fits))


def _template(manifest: Manifest, root: Path) -> Template:
    environment = templating.environment(text=markdown.line, cell=markdown.cell, link=markdown.link)
    if manifest.notes_template is None:
        return environment.get_template("notes.md.j2")
    path = root / manifest.notes_template
    try:
        return environment.from_string(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read the notes template {path}: {error}") from None
    except TemplateSyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.message}") from None


def _render(template: Template, manifest: Manifest, **values: object) -> str:
    try:
        return template.render(manifest=manifest, **values).strip() + "\n"
    except Exception as error:  # a template can raise whatever Python can
        if manifest.notes_template is None:
            raise
        raise InputError(f"the notes template {manifest.notes_template} failed: {error}") from None
