import json

import pytest
from tests.support.many_wheels import ARCHES, SDIST, linux_rows, project_with
from tests.support.publishing import runner

WINDOWS = "{{id: windows-{0}, platform: windows-{0}}}"


@pytest.fixture
def plan(tmp_path, capsys):
    def jobs(*rows, most=None, sources=0):
        project = project_with(tmp_path / "demo", *rows)
        for number in range(sources):
            project.write(f"src/{number}.cpp", " " * 50_000)
        if most is not None:
            project.replace("matrix.yaml", "defaults:", f"ci: {{jobs: {most}}}\ndefaults:")
        printed = runner(capsys)("plan", "--json", "--matrix", project.root / "matrix.yaml")
        return json.loads(printed)["jobs"]

    return jobs


def rows_of(jobs):
    return [job["rows"].split(",") for job in jobs["build"]]


def test_a_hundred_small_wheels_share_one_job(plan):
    jobs = plan(*linux_rows(35), "{id: later, disabled: not yet}", SDIST)
    [rows] = rows_of(jobs)
    assert (jobs["build"][0]["id"], len(rows), "later" in rows) == ("linux-x64+14", 15, False)


def test_more_source_makes_more_jobs_of_like_length(plan):
    groups = rows_of(plan(*linux_rows(35), sources=10))
    assert len({row for rows in groups for row in rows}) == sum(map(len, groups)) == 14
    assert (len(groups), max(map(len, groups))) == (5, 3)


def test_rows_that_use_the_same_tools_go_together(plan):
    musl = "{{id: musl-{0}, platform: musl-x64, baseline: {0}, python: 3.13}}"
    rows = (musl.format("nehalem"), WINDOWS.format("x64"), musl.format("haswell"))
    groups = rows_of(plan(*rows, WINDOWS.format("arm64"), most=2))
    assert groups == [["musl-nehalem", "musl-haswell"], ["windows-x64", "windows-arm64"]]


def test_a_test_suite_under_emulation_keeps_rows_apart(plan):
    row = "{{id: {0}, platform: linux-{0}, smoke: {{wheel: pytest, sources: CMakeLists.txt}}}}"
    assert rows_of(plan(row.format("arm64"), row.format("riscv64"))) == [["arm64"], ["riscv64"]]


def test_the_largest_number_gives_each_row_a_job_under_its_own_name(plan):
    jobs = plan(*linux_rows(), most=256)
    assert [job["id"] for job in jobs["build"]] == [f"linux-{arch}" for arch in ARCHES]


def test_runners_are_never_mixed(plan):
    large = "{id: large, platform: musl-x64, runner: large}"
    jobs = plan(linux_rows()[0], large, linux_rows()[1], most=1)["build"]
    assert [(job["runner"], job["rows"]) for job in jobs] == [
        ("ubuntu-24.04", "linux-x64,linux-x86"),
        ("large", "large"),
    ]


def test_another_builders_row_has_a_job_to_itself(plan):
    other = "{id: other, platform: musl-arm64, builder: cibuildwheel, runner: ubuntu-24.04}"
    groups = rows_of(plan(linux_rows()[0], other, linux_rows()[1]))
    assert groups == [["linux-x64", "linux-x86"], ["other"]]


def test_githubs_limit_holds_however_long_the_rows_are(plan):
    row = "{{id: r{}, platform: any, artifacts: archive, builder: command, commands: make}}"
    groups = rows_of(plan(*map(row.format, range(300))))
    assert (len(groups), sum(map(len, groups))) == (150, 300)


def test_a_native_job_names_the_job_that_built_its_row(plan):
    [job] = plan(linux_rows()[0], WINDOWS.format("x64"))["smoke"]
    assert job == {"id": "windows-x64", "runner": "windows-2025", "build": "linux-x64+1"}


def test_no_enabled_row_means_no_job(plan):
    assert plan("{id: later, disabled: not yet}") == {"build": [], "smoke": []}


@pytest.mark.parametrize("most", [0, 257, "many"])
def test_a_wrong_number_of_jobs_is_refused(plan, most):
    with pytest.raises(AssertionError, match=r"matrix\.yaml:2: .*jobs"):
        plan(SDIST, most=most)
