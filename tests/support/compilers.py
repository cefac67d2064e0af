"""Small programs, compiled for any platform as crossdock would."""

from pathlib import Path

from tests.support.projects import shell

from crossdock.build.backends import cmake_toolchain
from crossdock.support import files
from crossdock.systems import PLATFORMS
from crossdock.toolchains import linux


def compile_c(platform_name, output, *arguments):
    platform = PLATFORMS[platform_name]
    with files.scratch_folder() as scratch:
        compiler = linux.write_toolchain(platform.arch, platform.oldest, scratch, scratch).env["CC"]
        shell(compiler, "-O2", "-Wall", "-Wextra", "-Werror", *arguments, "-o", output)
    return output


def cmake_environment(system, tree):
    """What a CMake build in `tree` gets from crossdock's own toolchain."""
    toolchain = system.toolchain(files.fresh_folder(tree / "toolchain"), tree)
    return cmake_toolchain.environment(toolchain, system, tree)


def cmake_file(system, tree):
    return Path(cmake_environment(system, tree)["CMAKE_TOOLCHAIN_FILE"])
