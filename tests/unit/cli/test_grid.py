"""`plan`, the closing table and publish's refusals, for a project with a hundred wheels."""

import json
import re
from types import SimpleNamespace

import pytest
from tests.support.many_wheels import (
    SDIST,
    linux_rows,
    not_compiled,
    outcome_of,
    project_with,
    with_check,
)
from tests.support.publishing import runner

from crossdock.cli.repeating import Commands
from crossdock.cli.summary import print_summary
from crossdock.publish import preflight

ARCHIVE = "{id: mac, platform: macos-arm64, artifacts: archive}"
DISABLED = "{id: later, platform: android-arm64, disabled: no C++ runtime}"


@pytest.fixture(scope="module")
def typical(tmp_path_factory):
    return project_with(tmp_path_factory.mktemp("grid"), *linux_rows(36, 41), SDIST, DISABLED)


@pytest.fixture
def summary(capsys):
    def printed(plan, outcome):
        context = SimpleNamespace(info_name="release", obj="crossdock", params={})
        print_summary(plan, outcome, Commands(context))
        return capsys.readouterr().out

    return printed


def marks(printed, row):
    """Its cells, by their headings."""
    lines = printed.splitlines()
    at = next(n for n, line in enumerate(lines) if line.startswith(f"{row} "))
    top = next(line for line in reversed(lines[:at]) if line.startswith("Row "))
    cells = {m[0]: lines[at][m.start() :].partition(" ")[0] for m in re.finditer(r"\S+", top)}
    return {name: mark for name, mark in cells.items() if mark and name not in ("Row", "Time")}


def widest(printed):
    return max(len(line) for line in printed.splitlines() if "/" not in line)


def test_the_plan_is_a_grid_and_can_still_list_the_files(typical, capsys):
    crossdock, matrix = runner(capsys), ("--matrix", typical.root / "matrix.yaml")
    printed = crossdock("plan", *matrix)
    assert widest(printed) <= 80
    assert len(printed.splitlines()) < 45
    assert (marks(printed, "linux-x64")["3.13"], marks(printed, "sdist")) == (
        "nat",
        {"sdist": "ok"},
    )
    assert marks(printed, "linux-s390x").items() >= {"3.13": "emu", "3.15t": "(1)"}.items()
    assert "disabled: no C++ runtime" in printed
    rows = json.loads(crossdock("plan", "--json", *matrix))["rows"]
    names = [name for row in rows for name in row["files"]]
    assert len(names) == 148
    assert re.findall(r"demo-1\S+", crossdock("plan", "--files", *matrix)) == names


def test_each_reason_is_given_once(typical, summary):
    def turn_the_gil_on(build, result):
        return with_check(result, enable_gil=("demo.core",)) if "3.14t" in build.name else result

    printed = summary(*outcome_of(typical, turn_the_gil_on))
    assert widest(printed) <= 80
    assert marks(printed, "linux-arm64")["3.14t"] == "emu*"
    for phrase in ("has that Python for that platform", "demo.core turns the GIL back on"):
        assert printed.count(phrase) == 1
    assert "ran on rv64gc" in printed
    assert "blocks publishing" not in printed
    assert "None of the 148 files stands in the way of publishing." in printed


@pytest.mark.parametrize(
    ("api", "headings", "meaning"),
    [
        ("cp312", ["3.11", "3.12+", "3.14t", "3.15t"], "one abi3 wheel for Python 3.12 and later"),
        ("cp315.cp315t", ["3.11", "3.12", "3.13", "3.14", "3.14t", "3.15+t"], "free-threaded too"),
        ("py3", ["py3"], "one wheel for every Python 3"),
    ],
)
def test_a_wheel_for_several_pythons_is_one_cell(tmp_path, summary, api, headings, meaning):
    printed = summary(*outcome_of(project_with(tmp_path, *linux_rows(36, 41), api=api)))
    assert list(marks(printed, "linux-x64")) == headings
    assert meaning in printed


def test_a_few_rows_with_one_wheel_each_keep_the_plain_table(tmp_path, summary):
    printed = summary(*outcome_of(project_with(tmp_path, *linux_rows(), api="py3")))
    assert re.search(r"linux-riscv64 +built +emulated +2 s +ran on rv64gc, rvv-256", printed)


def test_one_cause_is_reported_once_and_hides_neither_another_nor_a_pass(typical, summary):
    def fail(build, result):
        python, arch = build.name.partition("@")[2], build.plan.system.arch
        if python in ("3.11", "3.12"):
            source = f"/cache/builds/{build.name}-0f/0/source/module.c"
            error = f"{source}:3:2: error: no PyNew\ncc --target={arch.zig} failed"
            return not_compiled(build, f"building the wheel exited with status 1\n{error}")
        if python == "3.13":
            module = f"/tmp/{id(build)}/core.cpython-313-{arch.triplet}.so"
            symbol = "other" if build.plan.id == "linux-x86" else "gone"
            return with_check(result, passed=False, error=f"{module}: undefined symbol: {symbol}")
        return result

    plan, outcome = outcome_of(typical, fail)
    printed = summary(plan, outcome)
    assert [*marks(printed, "linux-arm64").values()][:5] == ["FAIL", "FAIL", "FAIL", "emu", "emu"]
    assert re.findall(r"hit: +(\d+) builds", printed) == ["42", "20"]
    assert [printed.count(word) for word in (" failed:\n", "log:", "repeat:")] == [3, 3, 3]
    assert printed.count("    module.c:3:2: error: no PyNew") == 1
    assert "symbol: other" in printed
    assert "failed on x86-64, haswell, host, i686," in printed
    assert "repeat: crossdock release --only linux-x64 --python 3.11\n" in printed
    hit = printed.partition("3.11, 3.12 of ")[2].partition("log:")[0]
    assert re.findall(r"[\w-]+", hit) == [row.id for row in plan.rows if row.wheels]
    assert "148 files: 63 failed; that blocks publishing." in printed
    refusals = [text.partition(" failed: ") for text in preflight.refusals(plan, outcome.manifest)]
    assert [(len(rows.split()), why.split()[-1]) for rows, _, why in refusals] == [
        (21, "failed"),
        (20, "gone"),
        (1, "other"),
    ]


def test_what_was_not_run_blocks_publishing_with_one_refusal_for_each_reason(tmp_path, summary):
    allowed = "{id: allowed, platform: linux-x64, glibc: '2.28', smoke: {allow-not-run: true}}"
    project = project_with(tmp_path, *linux_rows(), allowed, ARCHIVE)

    def only_build(build, result):
        assets = tuple(a.model_copy(update={"why_not_run": None}) for a in result.files)
        return (
            result.model_copy(update={"files": assets}).with_checks(()) if build.pythons else result
        )

    plan, outcome = outcome_of(project, only_build)
    printed = summary(plan, outcome)
    assert (marks(printed, "linux-x64")["3.11"], marks(printed, "allowed")["3.11"]) == (
        "(1)!",
        "(1)",
    )
    assert marks(printed, "mac") == {"archive": "(2)!"}
    assert "57 files: 50 marked with !; that blocks publishing." in printed
    wheels, archive = preflight.refusals(plan, outcome.manifest)
    assert wheels.startswith("each of 49 files was never run\n    3.11, 3.12, ")
    assert wheels.count("crossdock smoke --only linux-x64,linux-x86,") == 1
    assert "mac.tar.gz was never run: Linux cannot run programs for macos-arm64" in archive


def test_pythons_that_were_left_out_show(typical, summary):
    plan, outcome = outcome_of(typical, pythons=["3.13"])
    printed = summary(plan, outcome)
    assert [*marks(printed, "linux-x64").values()][1:4] == ["skip", "nat", "skip"]
    assert "126 left out; that blocks publishing." in printed
    [refusal] = preflight.refusals(plan, outcome.manifest)
    assert refusal.count("are not built and run for Python 3.11, 3.12, 3.14,") == 1


def test_columns_that_do_not_fit_go_into_a_second_block(tmp_path, summary):
    name = "a-row-with-a-very-long-name-for-linux-on-x64"
    printed = summary(*outcome_of(project_with(tmp_path, f"{{id: {name}, platform: linux-x64}}")))
    assert widest(printed) <= 80
    assert (printed.count(f"\n{name} "), len(re.findall(r" nat\b", printed))) == (2, 6)
