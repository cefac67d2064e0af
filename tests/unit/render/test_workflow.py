import re
import sys
from pathlib import Path

import pytest
import yaml
from tests.support.programs import from_conda_forge
from tests.support.projects import REPOSITORY, shell
from tests.support.publishing import Demo, runner

from crossdock.render.workflow import ACTIONS

SOURCE = "crossdock @ git+https://github.com/acme/tools@1a2b3c4"
VARIANTS = {
    "pypi": "index: pypi",
    "private": "index: 'https://x.example/a;b', simple-url: 'https://x.example/s', pypi-rules: no",
    "bare": "attest: no, pages: no",
}
LINTERS = ("actionlint=1.7.12", "shellcheck")


@pytest.fixture
def crossdock(capsys):
    return runner(capsys)


@pytest.fixture
def demo(tmp_path, monkeypatch):
    demo = Demo.create(tmp_path / "demo")
    demo.write("noxfile.py", "")
    monkeypatch.chdir(demo.root)
    return demo


def configure(demo, settings="", source=SOURCE):
    demo.replace(
        "matrix.yaml", "defaults:", f"ci: {{crossdock: '{source}', {settings}}}\ndefaults:"
    )
    return demo.root / ".github/workflows/release.yml"


def lint(*paths, expect=0):
    tools = from_conda_forge(*LINTERS)
    shell(tools / "actionlint", "-shellcheck", tools / "shellcheck", *paths, expect=expect)
    zizmor = [Path(sys.executable).with_name("zizmor"), "--offline", "--persona=auditor"]
    report = shell(*zizmor, "--strict-collection", *paths, expect=None)
    assert ("No findings to report" in report) == (expect == 0), report


def test_this_repositorys_workflows_are_current_and_clean(crossdock):
    crossdock("workflow", "--check", "--matrix", REPOSITORY / "matrix.yaml")
    paths = sorted(REPOSITORY.glob(".github/workflows/*.yml"))
    lint(*paths)
    used = re.findall(r"uses: actions/(\S+)@(\S+) # (\S+)", "".join(p.read_text() for p in paths))
    assert {(name, *pin) for name, pin in ACTIONS.items()} == set(used)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_form_is_clean_and_only_publishing_holds_secrets(demo, crossdock, variant):
    path = configure(demo, VARIANTS[variant])
    crossdock("workflow")
    lint(path)
    workflow = yaml.safe_load(path.read_text())
    assert workflow["env"]["CROSSDOCK_SOURCE"] == SOURCE
    for name, job in workflow["jobs"].items():
        checkouts = [step for step in job["steps"] if "/checkout@" in step.get("uses", "")]
        assert all(step["with"]["lfs"] for step in checkouts)
        if name in ("plan", "build", "merge"):
            assert job["permissions"] == {"contents": "read"}
            assert not re.search(r"secrets\.|github\.token", str(job))
    publish = workflow["jobs"]["publish"]
    assert ("id-token" in publish["permissions"]) == (variant == "pypi")
    assert ("secrets.TWINE_PASSWORD" in str(publish)) == (variant == "private")
    [cache] = [step for step in workflow["jobs"]["build"]["steps"] if "/cache@" in str(step)]
    assert cache["with"]["lookup-only"] == "${{ startsWith(github.ref, 'refs/tags/') }}"


def test_the_linters_can_fail(demo, crossdock):
    path = configure(demo)
    crossdock("workflow")
    path.write_text(path.read_text().replace("$ROWS", "${{ github.event.pull_request.title }}"))
    lint(path, expect=1)


def test_a_project_in_a_subfolder(demo, crossdock):
    path = configure(demo)
    (demo.root / "sub dir").mkdir()
    (demo.root / "matrix.yaml").rename("sub dir/rows.yaml")
    assert "noxfile.py" in crossdock("workflow", "--matrix", "sub dir/rows.yaml", expect=2)
    demo.write("sub dir/noxfile.py", "")
    crossdock("workflow", "--matrix", "sub dir/rows.yaml")
    assert yaml.safe_load(path.read_text())["defaults"]["run"]["working-directory"] == "sub dir"
    assert "workflow --check --matrix rows.yaml" in path.read_text()
    lint(path)


def test_only_native_jobs_can_pass_githubs_limit(demo, crossdock):
    configure(demo)
    demo.set_rows(*(f"{{id: row{n}, artifacts: archive}}" for n in range(257)))
    crossdock("workflow")
    demo.replace("matrix.yaml", "platform: any", "platform: macos-arm64")
    assert "need 257 native ones" in crossdock("workflow", expect=2)


def test_check_and_overwriting(demo, crossdock):
    assert "installs crossdock from" in crossdock("workflow", expect=2)
    path = configure(demo)
    assert "missing" in crossdock("workflow", "--check", expect=1)
    crossdock("workflow")
    path.write_text(path.read_text(), newline="\r\n")
    crossdock("workflow", "--check")
    demo.replace("matrix.yaml", "id: pure,", "id: pure, native-runner: ubuntu-24.04-arm,")
    assert "stale" in crossdock("workflow", "--check", expect=1)
    path.write_text("name: Mine\n")
    assert "did not write" in crossdock("workflow", expect=2)
    assert path.read_text() == "name: Mine\n"


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("crossdock==0.1.0", "", "give a path"),
        ("crossdock @ git+https://planted@github.com/acme/tools", "", "credentials"),
        ("./${{ github.token }}", "", "no address has"),
        (".", "index: 'https://me:planted/x@x.example/'", "credentials"),
    ],
)
def test_unsafe_settings_are_refused(demo, crossdock, source, settings, message):
    configure(demo, settings, source)
    printed = crossdock("workflow", expect=2)
    assert message in printed
    assert "planted" not in printed
