import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from tests.support.projects import FIXTURES

from crossdock.plan import make_plan
from crossdock.support.errors import InputError

SOUND = (FIXTURES / "summer/matrix.yaml").read_text()
ROWS = "name: summer\ngroups:\n  - name: Linux\n    targets:\n"


def plan_of(project, text):
    path = project.root / "matrix.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return make_plan(path)


def mistakes(project, text):
    with pytest.raises(InputError) as caught:
        plan_of(project, text)
    found = re.findall(r"^.*matrix\.yaml:(\d+): (.*)$", str(caught.value), re.MULTILINE)
    return [(int(line), message) for line, message in found]


def test_every_mistake_is_reported_at_once_with_its_line_and_advice(project):
    text = """\
name: summer
defaults:
  versoin-file: VERSION
groups:
  - name: Linux
    targets:
      - id: a
        platform: linux-x64
        label: A
        label: again
      - id: a
        platform: linux-arm46
      - id: b
        platform: linux-x64
        smoke:
          cpus:
            - haswel
            - cortex-a53
      - id: c
        platfrom: linux-arm64
        timeout: 5
"""
    expected = [
        (3, "did you mean 'version-file'?"),
        (10, "duplicate key 'label', first on line 9"),
        (11, "duplicate id 'a', first on line 7"),
        (12, "did you mean 'linux-arm64'?"),
        (13, "'b' and 'a' (line 7) would both produce summer-"),
        (17, "did you mean 'haswell'?"),
        (18, "'cortex-a53' cannot run linux-x64"),
        (20, "did you mean 'platform'?"),
        (21, "move it under 'smoke'"),
    ]
    found = mistakes(project, text)
    assert [line for line, _ in found] == [line for line, _ in expected]
    for (_, message), (_, advice) in zip(found, expected, strict=True):
        assert advice in message
    assert "matrix.yaml:12: " in project.crossdock("release", expect=2)


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        ("{id: a}", "has no platform"),
        ("{platform: linux-x64}", "'id' is missing"),
        ("{id: ../a, platform: linux-x64}", "use letters, digits"),
        ("{id: a, disabled: true}", "needs a reason"),
        ("{id: a, disabled: {reason: x, link: 'javascript:x'}}", "http(s) address"),
        ("{id: a, platform: linux-riscv64, glibc: 2.17}", "write 2.31 or later"),
        ("{id: a, platform: linux-x64, source: ../x}", "leaves the project"),
        ("{id: a, platform: linux-x64, source: summer}", "pyproject.toml is missing"),
        ("{id: a, platform: linux-x64, version-file: NONE}", "write a version"),
        ("{id: a, platform: linux-x64, defines: {-DX: 1}}", "no -D"),
        ("{id: a, platform: linux-x64, defines: [X]}", "must be a mapping"),
        ("{id: a, platform: linux-x64, artifacts: [whel]}", "did you mean 'wheel'?"),
        ("{id: a, platform: linux-x64, archive-name: '{0}.tar.gz'}", "{name}, {tag} and {id}"),
        ("{id: a, platform: linux-x64, smoke: {expect: x}}", "expected of no command"),
        ("{id: a, platform: linux-x64, smoke: {wheel: x, expect: [a: b]}}", "put it in quotes"),
        ('{id: a, platform: linux-x64, smoke: {wheel: "x \'y"}}', "close the quote"),
        ("{id: a, platform: any}", "no binaries to archive"),
        ("{id: a, platform: linux-x64, <<: text}", "'<<' takes mappings"),
        ("{id: a, platform: *nowhere}", "unknown alias"),
        ("&self {id: a, label: *self}", "unknown alias"),
        ("just-text", "must be a mapping"),
        ("id: a: b", "single quotes"),
    ],
)
def test_a_wrong_row_gets_one_message(project, row, advice):
    [(line, message)] = mistakes(project, f"{ROWS}      - {row}\n")
    assert line == 5
    assert advice in message


def test_two_archives_cannot_share_a_name(project):
    rows = [
        f"      - {{id: {name}, platform: linux-{name}, archive-name: {file}.tar.gz}}\n"
        for name, file in (("x64", "same"), ("arm64", "SAME"))
    ]
    [(line, message)] = mistakes(project, ROWS + "".join(rows))
    assert line == 6
    assert "its own 'archive-name'" in message


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (SOUND + "#" * 1_000_000, "over 1 MB"),
        ("x-a: " + "[" * 100_000, "levels deep"),
        ("x-0: &a0 x\n" + "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "deep"),
        (
            "x-0: &a0 ha\n"
            + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
            "aliases expand",
        ),
        (SOUND + "---\nname: other\n", "second document"),
        (SOUND.replace("  version-file", "\tversion-file"), "not tabs"),
        (SOUND.replace("Linux", "Linüx").encode("latin-1"), "UTF-8"),
        ("- a\n", "must be a mapping"),
        ("format: 2\n" + SOUND, "reads format 1"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_an_unreadable_file_is_refused(project, text, advice):
    [(_, message)] = mistakes(project, text)
    assert advice in message


def test_anchors_merges_and_defaults_combine_and_numbers_stay_as_typed(project):
    text = """\
name: summer
x-fast: &fast {FAST: ON, LEVEL: 010}
defaults:
  defines: {COMMON: no}
  python: [3.10, 3.11]
groups:
  - name: Linux
    targets:
      - &first {id: a, platform: linux-x64, glibc: 2.30, defines: {<<: *fast, LEVEL: 2_8}}
      - {<<: *first, id: b, platform: linux-arm64, python: 3.10}
"""
    first, second = plan_of(project, text).rows
    assert first.row.defines == second.row.defines == {"COMMON": "no", "FAST": "ON", "LEVEL": "2_8"}
    assert (first.row.python, second.row.python) == (("3.10", "3.11"), ("3.10",))
    assert second.file_names[-1].endswith("-manylinux_2_30_aarch64.whl")


@pytest.mark.parametrize(
    "saved",
    [
        SOUND.encode("utf-8-sig"),
        SOUND.encode("utf-16"),
        SOUND.replace("\n", "\r\n\r\n"),
        "---\n" + SOUND + "...\n",
        SOUND.replace("platform: linux", "Platform: LINUX").replace("version-file", "Version_File"),
    ],
    ids=["bom", "utf-16", "crlf", "markers", "case"],
)
def test_a_file_as_people_save_it_gives_the_same_matrix(project, saved):
    assert plan_of(project, saved).matrix == plan_of(project, SOUND).matrix


def test_the_baseline_cpu_always_runs(project):
    [row] = plan_of(
        project, ROWS + "      - {id: a, platform: linux-x64, smoke: {cpus: haswell}}"
    ).rows
    assert list(row.cpus) == ["x86-64", "haswell"]


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(0, len(SOUND)),
    st.integers(0, 30),
    st.lists(st.sampled_from([*"[]{}:,-&*#'\n x", "<<: ", "smoke: ", "cpus: ", "~"]), max_size=4),
)
def test_no_edit_gives_a_traceback(project, start, length, inserted):
    try:
        plan = plan_of(project, SOUND[:start] + "".join(inserted) + SOUND[start + length :])
    except InputError as error:
        assert re.search(r"matrix\.yaml:\d+: ", str(error))  # noqa: PT017
    else:
        assert plan.tag.startswith("b1")
