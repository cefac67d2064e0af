"""The C programs in programs/, plain and under sanitizers."""

import signal

import building
import pytest


@pytest.mark.parametrize("kind", ["release", "address"])
@pytest.mark.parametrize("name", ["bad_input", "guard_pages", "operators"])
def test_program_passes(name, kind):
    assert building.run(building.program(name, kind)).stdout == "passed\n"


def test_a_guard_page_catches_an_overrun():
    building.run(building.program("guard_pages"), "overrun", code=-signal.SIGSEGV)


def test_selftest_is_clean_under_asan_and_ubsan():
    result = building.run(building.build("address") / "bin/edgequant", "selftest", "--full")
    assert "reference: ok" in result.stdout


def test_concurrent_callers_are_clean_under_tsan():
    program = building.program("concurrent", "thread")
    assert building.run(program).stdout == "passed\n"
    assert "data race" in building.run(program, "share-output", code=66).stderr


@pytest.mark.parametrize("name", ["operators", "shared_list"])
def test_operators_are_clean_under_tsan(name):
    assert building.run(building.program(name, "thread")).stdout == "passed\n"
