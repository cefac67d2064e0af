"""A machine that only runs checks installs crossdock from wheels alone."""

import sys
import tomllib
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tests.support.projects import REPOSITORY, shell
from tests.support.publishing import Demo

PUBLISHING = {"twine", "github3-py", "cryptography"}
WITHOUT_THEM = """\
import sys
sys.modules.update(twine=None, github3=None, readme_renderer=None, cryptography=None)
from crossdock import sessions
sessions.register()
"""


def installed_on(system, machine):
    names = {"linux": "Linux", "darwin": "Darwin", "win32": "Windows"}
    place = {"sys_platform": system, "platform_system": names[system], "platform_machine": machine}
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    waiting, found = [(text, "") for text in project["dependencies"]], set()
    while waiting:
        text, extra = waiting.pop()
        wanted = Requirement(text)
        if not wanted.marker or wanted.marker.evaluate(place | {"extra": extra}):
            found.add(canonicalize_name(wanted.name))
            # What only another system needs is not installed here.
            if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
                below = requires(wanted.name) or ()
                waiting += [(each, name) for each in below for name in ("", *wanted.extras)]
    return found


@pytest.mark.parametrize("place", [("darwin", "x86_64"), ("win32", "ARM64")])
def test_publishing_is_left_out_where_cryptography_may_have_no_wheel(place):
    assert not installed_on(*place) & PUBLISHING


@pytest.mark.parametrize(
    "place", [("linux", "x86_64"), ("linux", "aarch64"), ("darwin", "arm64"), ("win32", "AMD64")]
)
def test_it_is_there_elsewhere(place):
    assert installed_on(*place) >= {"twine", "github3-py"}


def test_only_publishing_needs_them_and_says_so(tmp_path):
    demo = Demo.create(tmp_path / "demo")
    demo.write("noxfile.py", WITHOUT_THEM)
    demo.commit()
    demo.build()
    nox = [sys.executable, "-m", "nox", "-s"]
    assert "was successful" in shell(*nox, "smoke(pure)", cwd=demo.root)
    printed = shell(*nox, "publish", "--", "--github", "--dry-run", cwd=demo.root, expect=1)
    assert "pip install github3.py twine" in printed
    assert "Traceback" not in printed
