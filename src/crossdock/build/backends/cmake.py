"""An archive's contents from a plain CMake build."""

from dataclasses import replace

from crossdock.build.backends.cmake_folder import cmake_folder
from crossdock.build.job import Built, Job
from crossdock.fetch import packaged
from crossdock.support import activity, process
from crossdock.toolchains.scripts import SHARE_CXX_RUNTIME

_DEFAULTS = {"CMAKE_BUILD_TYPE": "Release", "CMAKE_INSTALL_LIBDIR": "lib"}


def build(job: Job) -> Built:
    row, cmake = job.plan.row, packaged.cmake()
    defines = _DEFAULTS | job.defines
    # Tests that will not run take time to build, and often a download.
    defines.setdefault("BUILD_TESTING", "ON" if row.ctest else "OFF")
    # Its plugins and programs are one product, whose binaries may all share C++ objects.
    job = replace(job, env={SHARE_CXX_RUNTIME: "1", **job.env})
    if job.plan.platform.family in ("linux", "android"):
        defines.setdefault("CMAKE_INSTALL_RPATH", "$ORIGIN;$ORIGIN/../lib")
    if job.plan.platform.family == "macos":
        defines.setdefault("CMAKE_INSTALL_RPATH", "@loader_path;@loader_path/../lib")
    options = [f"-D{name}={value}" for name, value in defines.items()]
    with cmake_folder(job, "cmake") as folder:
        activity.step("configuring")
        configure: process.Command = [cmake, "-S", job.source, "-B", folder.path, *options]
        folder.output.append(process.run(configure, cwd=job.source, env=job.env).output)
        activity.step("compiling")
        process.run([cmake, "--build", folder.path], env=job.env, what="the build")
    folder.test()
    installed = folder.install(row.components.archive)
    return Built(installed=installed, tools=packaged.versions("cmake", "ninja"))
