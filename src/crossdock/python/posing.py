"""Makes the Python that runs a build describe the target's Python instead of itself.

Back ends, FindPython, pybind11 and nanobind each ask the running interpreter for headers and
module suffixes in their own way. Answering for the target there leaves every project unpatched.
"""

import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

from crossdock.build.job import Job
from crossdock.support import files


def write_cross_python(job: Job, version: str, headers: Path) -> Job:
    """Gives the job with what turns it on."""
    platform, folder = job.plan.platform, files.fresh_folder(job.tree / f"python-{version}")
    target = {
        "version": version,
        "soabi": f"cpython-{version.replace('.', '')}-{platform.multiarch}",
        "arch": platform.arch,
        "multiarch": platform.multiarch,
        "headers": str(headers),
        "tree": str(job.tree),
        "interpreter": str(job.target_pythons[version]),
    }
    (folder / "target.json").write_text(json.dumps(target))
    shutil.copyfile(
        Path(__file__).with_name("guest") / "posing_site.py", folder / "sitecustomize.py"
    )
    # Asked for no interpreter, FindPython turns to this script, or else to the host's.
    answers = {
        "--extension-suffix": f".{target['soabi']}.so",
        "--includes": f"-I{headers}",
        "--prefix": str(folder),
        "--configdir": f"{folder}/config-{version}-{platform.multiarch}",
    }
    cases = "".join(f"{flag}) echo {shlex.quote(text)} ;;\n" for flag, text in answers.items())
    files.write_script(folder / f"bin/python{version}-config", f"case $1 in\n{cases}esac")
    env = {"PYTHONPATH": str(folder), "_PYTHON_HOST_PLATFORM": f"linux-{platform.arch}"}
    hints = {f"{prefix}_ROOT_DIR": str(folder) for prefix in ("Python", "Python3")}
    return replace(job, env={**job.env, **env}, own_defines={**job.own_defines, **hints})
