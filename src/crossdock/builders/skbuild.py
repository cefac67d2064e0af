"""A wheel from scikit-build-core, and from the same compile the archive's contents."""

from crossdock import activity
from crossdock.builders.backend import Backend, installed_versions
from crossdock.builders.cmake_folder import cmake_folder
from crossdock.builders.job import Built, Job
from crossdock.toolchains import packaged

_FOLDER = "skbuild"


def build(job: Job) -> Built:
    row = job.plan.row
    settings = {f"cmake.define.{name}": value for name, value in row.defines.items()}
    # The setting is a format string.
    settings["build-dir"] = str(job.tree / _FOLDER).replace("{", "{{").replace("}", "}}")
    if build_type := settings.pop("cmake.define.CMAKE_BUILD_TYPE", None):
        settings["cmake.build-type"] = build_type
    if row.components.wheel:
        settings["install.components"] = ";".join(row.components.wheel)
    python = Backend(job, "wheel", settings).environment()
    with cmake_folder(job, _FOLDER, python) as folder:
        activity.step("compiling")
        wheel = Backend(job, "wheel", settings, folder.output).build(python)
    shares_compile = job.plan.archive and row.components.archive
    return Built(
        wheels=(wheel,),
        installed=folder.install(row.components.archive) if shares_compile else None,
        tools=packaged.versions("cmake", "ninja") | installed_versions(python),
    )
