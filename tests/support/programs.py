"""Programs and data that only tests need. They are fetched once, into the user's cache."""

import json
import os
import platform
import shutil
import tarfile

from tests.support.projects import shell

from crossdock.fetch import conda
from crossdock.support import files
from crossdock.support.cache import store

_OPENAPI = "@octokit/openapi@24.0.0"
_OPENAPI_SHA256 = "947ca03fcac48ad091aced18dae7a94ad1a75ebcdfa5d6f82dd80b3711e37c8a"
_DESCRIPTION = "package/generated/api.github.com.json"


def from_conda_forge(*specs):
    """The folder of the packages' programs."""
    subdir = "linux-64" if platform.machine() == "x86_64" else f"linux-{platform.machine()}"
    return conda.unpacked(" and ".join(specs), subdir, specs) / "bin"


def github_openapi():
    def fill(folder):
        path = os.environ["PATH"]
        if not shutil.which("npm"):
            path = f"{from_conda_forge('nodejs=22')}{os.pathsep}{path}"
        with files.scratch_folder() as scratch:
            shell("npm", "pack", "--ignore-scripts", _OPENAPI, cwd=scratch, env={"PATH": path})
            [package] = scratch.glob("*.tgz")
            assert files.sha256(package) == _OPENAPI_SHA256
            with tarfile.open(package) as archive:
                member = next(member for member in archive if member.name == _DESCRIPTION)
                (folder / "api.json").write_bytes(archive.extractfile(member).read())

    name = f"github-openapi-{_OPENAPI_SHA256[:12]}"
    folder = store.provide(name, "GitHub's OpenAPI description", fill)
    return json.loads((folder / "api.json").read_bytes())
