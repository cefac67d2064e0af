"""The version of a project that takes it from git."""

import os
from pathlib import Path

from packaging.version import Version

from crossdock.fetch import python_env
from crossdock.source.identity import Identity
from crossdock.source.project import sdist_version
from crossdock.support import files, process
from crossdock.support.environment import GIT
from crossdock.support.errors import CommandError, CrossdockError

# setuptools-scm takes the nearest tag with a digit for a version, and fails on one such as b42.
_GIT_WITHOUT_BUILD_TAGS = """\
PATH=${PATH#*:}
case " $* " in *" describe "*) exec git "$@" --exclude 'b[0-9]*' ;; esac
exec git "$@"
"""


def version(source: Path, identity: Identity) -> str:
    if identity.kind == "version" or not identity.commit:
        return sdist_version(source) or identity.package_version(Version("0.0"))
    python = python_env.environment(["setuptools-scm>=8"])
    try:
        with files.scratch_folder() as scratch:
            files.write_script(scratch / "git", _GIT_WITHOUT_BUILD_TAGS)
            path = f"PATH={scratch}:{os.environ.get('PATH', os.defpath)}"
            command: process.Command = ["env", path, python, "-m", "setuptools_scm"]
            return process.query(command, cwd=source, inherit=(*GIT, "SETUPTOOLS_SCM_*")).split()[
                -1
            ]
    except CommandError as error:
        cause = str(error).splitlines()[-1]
        raise CrossdockError(f"setuptools-scm cannot tell the version: {cause}") from None
