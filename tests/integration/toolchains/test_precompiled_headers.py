"""Shared preambles are precompiled, and no file means anything else for it."""

import tarfile

import pytest
from tests.support.projects import Project, shell

from crossdock.support.cache import store

FILES = range(5)
CMAKE = """\
cmake_minimum_required(VERSION 3.21)
project(many CXX)
file(GLOB parts parts/*.cpp)
add_executable(many main.cpp ${parts})
target_include_directories(many PRIVATE include)
install(TARGETS many)
add_custom_command(TARGET many POST_BUILD VERBATIM COMMAND
  sh -c "find ../toolchain -name '*.made' -printf 'precompiled: ' -exec cat {} +")
"""
MATRIX = """\
name: many
groups:
  - name: Linux
    targets:
      - {id: riscv64, platform: linux-riscv64, artifacts: archive, smoke: {archive: bin/many}}
"""


@pytest.fixture
def many(tmp_path):
    project = Project(tmp_path / "many")
    calls = ", ".join(f"part{n}()" for n in FILES)
    main = f'#include <stdio.h>\nint {calls};\nint main() {{ printf("{"%d " * 5}", {calls}); }}\n'
    texts = {"CMakeLists.txt": CMAKE, "matrix.yaml": MATRIX, "LICENSE": "MIT", "main.cpp": main}
    for name, text in texts.items():
        project.write(name, text)
    project.git("init", "--initial-branch=main")
    return project


def write_parts(project, header, preamble='#include "shared.h"'):
    project.write("include/shared.h", header)
    for n in FILES:
        text = f"// Part {n}\n#define OWN {n}\n{preamble}\nint part{n}() {{ return VALUE; }}\n"
        project.write(f"parts/{n}.cpp", text)


def build(project):
    """What the program prints, and how many preambles were precompiled."""
    project.commit()
    project.crossdock("build")
    with tarfile.open(next(project.root.glob("dist/*/*.tar.gz"))) as archive:
        archive.extractall(project.root / "dist/unpacked", filter="tar")
    [program] = project.root.glob("dist/unpacked/*/bin/many")
    printed = project.crossdock("run", "--cpu", "rv64gc", "--", str(program))
    log = max(store.root().glob("work/many-*/logs/riscv64.log"), key=lambda p: p.stat().st_mtime)
    shell("rm", "-r", project.root / "dist")
    return printed.split(), log.read_text().count("precompiled: True")


@pytest.mark.slow
def test_a_shared_preamble_is_precompiled_and_follows_its_header(many):
    header = "#pragma once\n#include <vector>\nconstexpr int base = 10;\n"
    write_parts(many, header, '#include "shared.h"\n#define VALUE base + OWN')
    assert build(many) == (["10", "11", "12", "13", "14"], 1)

    many.replace("include/shared.h", "10", "20")
    assert build(many) == (["20", "21", "22", "23", "24"], 1)

    # A quoted name is first looked for next to the source.
    many.write("parts/shared.h", header.replace("10", "30"))
    many.replace("CMakeLists.txt", "PRIVATE include", "PRIVATE include .")
    assert build(many) == (["30", "31", "32", "33", "34"], 1)

    many.replace("parts/3.cpp", "return VALUE", "return missing")
    assert "undeclared identifier 'missing'" in many.crossdock("build", expect=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("header", "printed"),
    [
        ("#pragma once\n#ifdef OWN\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n", "1"),
        ("#ifdef VALUE\n#undef VALUE\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n", "1"),
        ("#pragma once\nconstexpr int VALUE = __INCLUDE_LEVEL__;\n", "1"),
        ("#pragma once\n#define VALUE 1\n#pragma GCC visibility push(default)\n", "1"),
        ('#pragma once\n#define VALUE 1\n#pragma push_macro("VALUE")\n', "1"),
        ("#pragma once\n#define VALUE 1\n#pragma redefine_extname a b\n", "1"),
    ],
    ids=["reads a macro", "no guard", "knows its depth", "visibility", "pushes", "other pragma"],
)
def test_a_header_that_would_notice_is_not_precompiled(many, header, printed):
    write_parts(many, header)
    assert build(many) == ([printed] * 5, 0)
