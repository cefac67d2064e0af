import subprocess
import sys

from tests.support import releases

from crossdock.render.index import write_local_index


def release(out, tag, version, **options):
    folder = out / tag
    row = releases.row(
        "x64",
        releases.wheel(folder, version, **options),
        releases.sdist(folder, version, name=options.get("name", "demo")),
        releases.archive(folder, f"demo-{tag}-bin-x64.tar.gz"),
    )
    return folder, releases.manifest({"x64": row}, tag=tag)


def test_pip_installs_from_a_moved_index(tmp_path):
    write_local_index(tmp_path / "a", [release(tmp_path / "a", "b3", "0.1.3+g1a2b3c4")])
    out = (tmp_path / "a").rename(tmp_path / "with space")
    command = [sys.executable, "-m", "pip", "--isolated", "install", "-t", tmp_path / "site"]
    command += ["--index-url", (out / "simple").as_uri()]
    subprocess.run([*command, "demo"], check=True)
    assert "0.1.3+g1a2b3c4" in (tmp_path / "site/demo.py").read_text()


def test_a_name_is_listed_once_from_the_first_release(tmp_path):
    first = release(tmp_path, "v1.0", "1.0", code="# first")
    write_local_index(tmp_path, [first, release(tmp_path, "b3", "1.0", code="# second")])
    page = (tmp_path / "simple/demo/index.html").read_text()
    assert page.count("<a ") == 2
    assert "/b3/" not in page
    wheel = next(first[1].assets())
    assert f'"../../v1.0/{wheel.name}#sha256={wheel.sha256}"' in page
    assert 'data-requires-python="&gt;=3.10"' in page


def test_names_are_normalised_and_old_projects_leave(tmp_path):
    write_local_index(tmp_path, [release(tmp_path, "b1", "1.0")])
    write_local_index(tmp_path, [release(tmp_path, "b2", "1.0", name="My_Lib")])
    assert sorted(path.name for path in (tmp_path / "simple").iterdir()) == ["index.html", "my-lib"]
    assert 'href="my-lib/"' in (tmp_path / "simple/index.html").read_text()


def test_pages_that_someone_else_wrote_stay(tmp_path):
    theirs = [tmp_path / "simple/index.html", tmp_path / "simple/example/index.html"]
    theirs[1].parent.mkdir(parents=True)
    for page in theirs:
        page.write_text("A simple example")
    write_local_index(tmp_path, [release(tmp_path, "b3", "0.1.3")])
    assert [page.read_text() for page in theirs] == ["A simple example"] * 2
