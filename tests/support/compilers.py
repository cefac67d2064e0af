"""Small programs, compiled for any platform as crossdock would."""

from tests.support.projects import shell

from crossdock.platforms import PLATFORMS
from crossdock.support import files
from crossdock.toolchains import zig


def compile_c(platform_name, output, *arguments):
    platform = PLATFORMS[platform_name]
    with files.scratch_folder() as scratch:
        compiler = zig.write_toolchain(platform, platform.oldest_os, scratch, scratch).env["CC"]
        shell(compiler, "-O2", "-Wall", "-Wextra", "-Werror", *arguments, "-o", output)
    return output
