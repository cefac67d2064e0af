"""Work that is done once, or side by side, and that changes no result."""

import re
import sys
from pathlib import Path

import pytest
from tests.support.modules import MODULE, PROJECT, empty_project, with_rows
from tests.support.projects import shell

from crossdock.fetch import build_tools, python_env
from crossdock.python import guest
from crossdock.support import files
from crossdock.support.cache import store
from crossdock.support.cache.keys import short_digest

SETUP = "from setuptools import Extension, setup\n"
ROW = "{id: row, platform: linux-x64, artifacts: wheel, python: %s}"
# It fails unless another compile starts meanwhile, or with ALONE set, if one does.
COMPILER = """\
for output; do [ "$last" != -o ] || break; last=$output; done
case " $* " in *" -c "*)
    echo >>begun
    for _ in $(seq ${ALONE:-600}); do
        [ "$(wc -l <begun)" -lt 2 ] || { [ -z "$ALONE" ] && break || exit 1; }
        sleep 0.05
    done
    [ -n "$ALONE" ] && rm begun || [ "$(wc -l <begun)" -ge 2 ] || exit 1
    case $output in *first*) sleep 0.3; esac ;;
*) echo "${output##*/}" >>linked
esac
touch "$output\""""
OWN_STEP = """\
from setuptools.command.build_ext import build_ext
class Own(build_ext):
    def build_extension(self, extension):
        stock = type(self.compiler)._compile
        self.compiler._compile = lambda *given: stock(self.compiler, *given)
        super().build_extension(extension)
"""


def test_a_file_that_no_python_shapes_is_compiled_once_for_all_of_them(tmp_path):
    project = empty_project(tmp_path)
    project.write("pyproject.toml", PROJECT % ("setuptools", "setuptools.build_meta"))
    sources = ["module.c", *(f"vendored{number}.c" for number in range(3))]
    project.write("setup.py", f"{SETUP}setup(ext_modules=[Extension('demo', {sources})])")
    project.write("module.c", MODULE % {"name": "demo", "code": ""})
    for name in sources[1:]:
        project.write(name, f"int {name.removesuffix('.c')}(void) {{ return 1; }}")
    with_rows(project, ROW % "[3.13, 3.15]")
    project.crossdock("build", "--no-cache")
    objects = store.root() / f"work/demo-{short_digest(project.root)}/objects/linux-x64"
    counts = shell(*build_tools.command("ccache"), "--dir", objects, "--print-stats")
    assert re.findall(r"^(?:cache_miss|preprocessed_cache_hit)\t(\d+)", counts, re.M) == ["5", "3"]
    [wheel] = project.root.glob("dist/*/*cp315*.whl")
    together = wheel.read_bytes()
    project.crossdock("build", "--no-cache", "--python", "3.15")
    assert wheel.read_bytes() == together


@pytest.mark.parametrize(
    ("setup", "alone"),
    [
        ("setup(ext_modules=[Extension('first', ['first.c', 'b.c'])])", ""),
        ("setup(ext_modules=[Extension('first', ['first.c']), Extension('b', ['b.c'])])", ""),
        ("setup(ext_modules=[Extension('first', ['b.c']), Extension('b', ['b.c'])])", "4"),
        (
            f"{OWN_STEP}setup(cmdclass={{'build_ext': Own}}, ext_modules="
            "[Extension('first', ['first.c', 'a.c']), Extension('b', ['b.c'])])",
            "4",
        ),
    ],
    ids=["files", "extensions", "one object for two", "the project's own steps"],
)
def test_setuptools_compiles_side_by_side_where_that_is_safe_and_links_in_order(
    tmp_path, setup, alone
):
    for name in ("first.c", "a.c", "b.c"):
        (tmp_path / name).touch()
    install = f"runpy.run_path({str(Path(guest.__file__).with_name('parallel_setuptools.py'))!r})"
    (tmp_path / "setup.py").write_text(f"{SETUP}import runpy\n{install}['install']()\n{setup}")
    compiler = str(files.write_script(tmp_path / "cc", COMPILER))
    env = {"CC": compiler, "LDSHARED": compiler, "CROSSDOCK_JOBS": "2", "ALONE": alone}
    shell(python_env.environment(["setuptools"]), "setup.py", "build_ext", cwd=tmp_path, env=env)
    linked = [name.partition(".")[0] for name in (tmp_path / "linked").read_text().split()]
    assert linked == re.findall(r"Extension\('(\w+)'", setup)


@pytest.mark.parametrize(
    ("backend", "code", "message"),
    [
        ("absent", "", "cannot import the back end absent"),
        ("own", "import os\ndef build_wheel(*_): os._exit(0)", "the back end exited too early"),
        ("own", "def get_requires_for_build_wheel(_): raise OSError('why')", "OSError: why"),
        (
            "own",
            "asked = []\ndef get_requires_for_build_wheel(_): asked.append(1); return ['six']\n"
            "def build_wheel(*_): import six; raise OSError(f'with six and {asked}')",
            "with six and []",
        ),
    ],
)
def test_each_hook_has_its_own_process_and_what_it_asked_for(tmp_path, backend, code, message):
    project = empty_project(tmp_path)
    system = f'[build-system]\nrequires = []\nbuild-backend = "{backend}"\nbackend-path = ["."]\n'
    project.write("pyproject.toml", f'{system}[project]\nname = "demo"\nversion = "1.0"')
    project.write("own.py", code)
    with_rows(project, ROW % f"3.{sys.version_info.minor}")
    assert message in project.crossdock("build", expect=1)
