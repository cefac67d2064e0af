"""An archive's contents from a plain CMake build."""

from collections.abc import Iterator
from pathlib import Path

from crossdock.build import hooks
from crossdock.build.backends import cmake_folder
from crossdock.build.job import Built, Job
from crossdock.build.rows import RowPlan
from crossdock.fetch import packaged
from crossdock.support import activity


def refusals(plan: RowPlan, source: Path) -> Iterator[tuple[str, str]]:
    if not (source / "CMakeLists.txt").is_file():
        yield "source", f"{source} has no CMakeLists.txt; set 'source' to the folder that has"


def build(job: Job) -> Built:
    defaults = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_INSTALL_LIBDIR": "lib",
        "CMAKE_INSTALL_RPATH": ";".join(job.system.rpaths),
        # Tests that will not run take time to build, and often a download.
        "BUILD_TESTING": "ON" if job.row.ctest else "OFF",
    }
    options = [f"-D{name}={value}" for name, value in (defaults | job.defines).items()]
    cmake, folder = packaged.cmake(), job.tree / "build"
    hooks.run(job, job.row.before_build)
    activity.step("configuring")
    output = job.run([cmake, "-S", job.source, "-B", folder, *options], "cmake")
    cmake_folder.refuse_unread_defines(job, folder, output)
    activity.step("compiling")
    job.run([cmake, "--build", folder], "the build")
    installed = cmake_folder.install(job, folder)
    cmake_folder.test(job, folder)
    prefix = cmake_folder.configured_prefix(folder)
    return Built(installed=installed, prefix=prefix, tools=packaged.versions("cmake", "ninja"))
