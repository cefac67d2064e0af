"""The launcher's locks and tokens, with the real ccache in front of a stand-in compiler."""

import shutil
from contextlib import ExitStack

import pytest

from crossdock.build import launcher
from crossdock.support import files, jobserver, process
from crossdock.toolchains.toolchain import Toolchain

COMPILER = """\
for output; do [ "$last" != -o ] || break; last=$output; done
case " $* " in *" -E "*) ;; *) echo >>compiled ;; esac
echo 'int one;' >"$output\""""


@pytest.fixture
def jobs(tmp_path):
    with jobserver.serving(tmp_path / "a pipe") as server:
        yield server


@pytest.fixture
def compile_(tmp_path, jobs):
    tree = tmp_path / "a tree"
    compiler = files.write_script(tree / "toolchain/cc", COMPILER)
    start = launcher.write_launcher(tree, Toolchain(), tmp_path / "objects", jobs)
    (tree / "one.c").write_text("int one;")

    def run(*words, **env):
        command = [start, compiler, "-c", *words, "-o", "one.o"]
        return process.run(command, cwd=tree, env=env, timeout=60).output

    return run


def test_a_compile_that_preprocesses_one_text_twice_does_not_wait_for_itself(compile_):
    assert compile_("-arch", "arm64", "-arch", "arm64", "one.c") == ""


def test_a_compile_of_standard_input_leaves_the_tokens_to_what_feeds_it(compile_, jobs):
    with ExitStack() as held:
        for _ in range(jobserver.size()):
            held.enter_context(jobs.token())
        assert compile_("-xc", "-") == ""


def test_with_no_flock_objects_are_still_reused_in_silence(compile_, tmp_path):
    programs = files.fresh_folder(tmp_path / "bin")
    for name in ("cksum", "ln"):
        (programs / name).symlink_to(shutil.which(name))
    assert [compile_("one.c", PATH=str(programs)) for _ in range(2)] == ["", ""]
    assert (tmp_path / "a tree/compiled").read_text() == "\n"
