"""The printed commands, run by the real pip, against an index where strangers hold our names."""

import html
import re
import sys

import pytest
from tests.support import releases
from tests.support.projects import REPOSITORY, shell

from crossdock.render.index import write_local_index
from crossdock.render.install import pip_commands
from crossdock.render.notes import render_notes
from crossdock.render.page import write_page

OURS = {
    "demo": ["core[fast]>=0.5", "third", "absent; os_name == 'none'", "unasked; extra == 'more'"],
    "core": ["leaf; extra == 'fast'"],
    "leaf": ["demo"],
    "absent": [],
    "unasked": [],
}


def wheel(folder, name, version, owner, needs=()):
    metadata = "".join(f"Requires-Dist: {need}\n" for need in needs) + "Provides-Extra: fast\n"
    return releases.wheel(folder, version, name=name, code=f"# {owner}", metadata=metadata)


def release(folder, packages):
    wheels = [wheel(folder, name, "1.0rc1", "ours", needs) for name, needs in packages.items()]
    return releases.manifest({"all": releases.row("All", *wheels)})


@pytest.fixture
def install(tmp_path):
    public = tmp_path / "public/files"
    versions = ("1.0rc1", "1.0rc1+x", "99")
    theirs = [wheel(public, name, v, "stranger") for name in OURS for v in versions]
    theirs.append(wheel(public, "third", "1", "public"))
    write_local_index(public.parent, [(public, releases.manifest({"": releases.row("", *theirs)}))])
    shell(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    [site] = tmp_path.glob("venv/lib/*/site-packages")
    # Only pip's own variables say where it looks, as for someone whose default index is public.
    pip = (
        f'pip() {{ env -i PIP_CONFIG_FILE=/dev/null PIP_INDEX_URL="{public.parent.as_uri()}/simple"'
        f' PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1 "{sys.executable}" -m pip'
        f' --python "{tmp_path}/venv" "$@"; }}'
    )

    def run(command, expect=0):
        shell("sh", "-c", f"{pip}\n{command}", cwd=tmp_path / "b3", expect=expect)
        return {path.stem: path.read_text().split()[-1] for path in site.glob("*.py")}

    return run


def from_the_notes(manifest, folder):
    return re.search(r"```sh\n(.*?)```", render_notes(manifest, folder), re.DOTALL)[1]


def on_the_page(manifest, folder):
    write_page(folder, manifest, "", folder)
    page = (folder / "index.html").read_text()
    return [html.unescape(text) for text in re.findall('class="command".*?<code>([^<]*)', page)]


def from_the_page(manifest, folder):
    """That of the first file."""
    return on_the_page(manifest, folder)[2]


def from_the_page_without_scripts(manifest, folder):
    return on_the_page(manifest, folder)[1]


def in_a_grid(manifest):
    """With enough wheels for other Pythons and systems that no command can name them all."""
    [first, *_] = manifest.assets()
    names = (f"demo-1.0rc1-cp3{n}-cp3{n}-win32.whl" for n in range(10, 40))
    others = releases.row("Others", *(first.model_copy(update={"name": name}) for name in names))
    return releases.manifest(manifest.targets | {"others": others})


def from_the_pages_grid(manifest, folder):
    write_local_index(folder.parent, [(folder, in_a_grid(manifest))])
    return f"cd .. && {on_the_page(in_a_grid(manifest), folder)[0]}"


def from_the_notes_grid(manifest, folder):
    """A file stands in for GitHub's list of the release's files."""
    links = "".join(f'<a href="{asset.name}"></a>' for asset in in_a_grid(manifest).assets())
    (folder / "files.html").write_text(links)
    [first, *_] = pip_commands(in_a_grid(manifest), f"{folder.as_uri()}/", "files.html")
    assert first.text.count("--find-links") == 1
    return first.text


def from_the_docs(manifest, folder):
    write_local_index(folder.parent, [(folder, manifest)])
    page = (REPOSITORY / "docs/how-to/publish.md").read_text()
    command = re.search(r"```sh\n(pip install [^`]*/simple/[^`]*)```", page)[1]
    command = command.replace("https://OWNER.github.io/REPOSITORY", folder.parent.as_uri())
    return command.replace("NAME", "demo").replace("VERSION", "1.0rc1")


@pytest.mark.parametrize(
    "printed",
    [
        from_the_notes,
        from_the_page,
        from_the_page_without_scripts,
        from_the_notes_grid,
        from_the_pages_grid,
    ],
)
def test_our_packages_come_from_the_release_and_others_from_the_index(tmp_path, install, printed):
    command = printed(release(tmp_path / "b3", OURS), tmp_path / "b3")
    assert install(command) == {"demo": "ours", "core": "ours", "leaf": "ours", "third": "public"}


@pytest.mark.parametrize("printed", [from_the_notes, from_the_docs])
def test_a_strangers_copy_that_is_installed_gives_way(tmp_path, install, printed):
    command = printed(release(tmp_path / "b3", {"demo": ["third"]}), tmp_path / "b3")
    before = "pip install ../public/files/demo-1.0rc1-py3-none-any.whl"
    assert install(f"{before} && {command}") == {"demo": "ours", "third": "public"}


@pytest.mark.parametrize("printed", [from_the_notes, from_the_docs])
def test_a_missing_dependency_does_not_send_pip_to_a_stranger(tmp_path, install, printed):
    command = printed(release(tmp_path / "b3", {"demo": ["nowhere"]}), tmp_path / "b3")
    assert install(command, expect=1) == {"demo": "ours"}
