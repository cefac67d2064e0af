import re

import pytest
from tests.support import releases
from tests.support.releases import checkout, commit, git, row

from crossdock.manifest import Contents, Group, Link
from crossdock.render.installers import write_installers
from crossdock.render.notes import LONGEST_NOTES, render_notes
from crossdock.support.errors import InputError

DOWNLOADS = "https://github.com/acme/demo/releases/download/b3/"


@pytest.fixture(autouse=True)
def repository_name(monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/demo")
    monkeypatch.delenv("GITHUB_API_URL", raising=False)
    monkeypatch.delenv("GITHUB_SERVER_URL", raising=False)


@pytest.fixture
def manifest(tmp_path):
    folder = tmp_path / "dist"
    wheel = releases.wheel(folder, "0.1.3")
    x64, arm, win = (releases.archive(folder, f"{name}.tar.gz") for name in ("x64", "arm", "win"))
    guide = Link(text="setup guide", url="https://x.example/guide")
    off = {"status": "disabled", "reason": "no machine", "link": "https://x.example/7"}
    targets = {
        "x64": row("Ubuntu x64 (CPU)", wheel, x64, links=(guide,), floor="2.28", note="Mind *x*"),
        "kleidi": row("KleidiAI", **off),
        "arm": row("Ubuntu arm64", arm, how="emulated", cpu="cortex-a53"),
        "win": row("Windows", win, group="Windows", how=None, allow_not_run=True),
        "euler": row("openEuler x86", group="openEuler", **off),
    }
    euler = Group(name="openEuler", reason="no SDK", link="https://x.example/8")
    groups = [Group(name="Linux"), Group(name="Windows"), euler]
    return releases.manifest(targets, groups=groups, version="0.1.3")


def notes_of(root, manifest, **fields):
    fields["commit"] = git(root, "rev-parse", "HEAD")
    return render_notes(manifest.model_copy(update=fields), root)


def test_layout(tmp_path, manifest):
    root = checkout(
        tmp_path,
        "old",
        "hex-dma: queue (#5)",
        "tidy",
        "feat(x)!: new (#6)",
        "Hex-DMA : flush (#7)\n\nWhy.",
    )
    git(root, "tag", "b1", "HEAD~4")
    git(root, "tag", "b5")
    pull = "https://github.com/acme/demo/pull"
    assert notes_of(root, manifest) == (
        f"""\
<details open>

Hex-DMA : flush (#7)

Why.

</details>

### Downloads

**Linux:**
- [Ubuntu x64 (CPU)]({DOWNLOADS}x64.tar.gz) - [wheel]({DOWNLOADS}demo-0.1.3-py3-none-any.whl) \
- [setup guide](https://x.example/guide)
  - Mind \\*x\\*
- KleidiAI [DISABLED](https://x.example/7) - no machine
- [Ubuntu arm64]({DOWNLOADS}arm.tar.gz)

**Windows:**
- [Windows]({DOWNLOADS}win.tar.gz)

**openEuler:**
- [DISABLED](https://x.example/8) - no SDK
- openEuler x86

### Install

The Python package demo:

```sh
pip install --no-index --no-deps --force-reinstall --only-binary :all: demo==0.1.3 \\
  --find-links {DOWNLOADS}demo-0.1.3-py3-none-any.whl \\
  && pip install --prefer-binary demo===0.1.3
```

### Changes since b1

#### feat(x)
- new (breaking) ([#6]({pull}/6))

#### hex-dma
- flush ([#7]({pull}/7))
- queue ([#5]({pull}/5))

#### Other
- tidy

### Needs and testing

| Build | Needs | Testing | Where it ran |
|---|---|---|---|
| Ubuntu x64 (CPU) | glibc 2.28+; for the wheel: Python 3.10+, pip 20.3+ | Tested on real hardware \
| on real hardware (early x86-64) |
| Ubuntu arm64 |  | Tested in an emulator, not on real hardware \
| in the QEMU emulator (Arm Cortex-A53) |
| Windows |  | Built, but not tested. No test has started it. |  |
"""
    )


@pytest.mark.parametrize(
    ("origin", "link"),
    [
        (None, "(x64.tar.gz)"),
        ("https://gitlab.example/acme/demo.git", "(x64.tar.gz)"),
        ("https://me:hunter2@github.com/acme/demo.git", f"({DOWNLOADS}x64.tar.gz)"),
        ("git@github.com:acme/demo.git", f"({DOWNLOADS}x64.tar.gz)"),
    ],
)
def test_links_follow_the_origin(tmp_path, manifest, monkeypatch, origin, link):
    monkeypatch.delenv("GITHUB_REPOSITORY")
    if origin:
        git(checkout(tmp_path, "one"), "remote", "add", "origin", origin)
    notes = render_notes(manifest, tmp_path)
    assert link in notes
    assert "hunter2" not in notes


def test_a_failed_row_has_no_link(tmp_path, manifest):
    failed = manifest.targets["arm"].model_copy(update={"status": "failed", "reason": "/home/me"})
    notes = render_notes(releases.manifest({"arm": failed}), tmp_path)
    assert "- Ubuntu arm64 FAILED\n" in notes
    assert "arm.tar.gz" not in notes


def test_commit_text_is_inert(tmp_path, manifest):
    root = checkout(tmp_path, b"x: </details><img src=x> @all \xff\n\n```\n<!--\n# [a](b) {{ 1 }}")
    notes = notes_of(root, manifest)
    assert re.findall(r"<[^>]*>", notes) == ["<details open>", "</details>"]
    assert "@all" not in notes
    assert notes.encode().count(b"```") == 2


def test_a_long_list_of_changes_is_folded_below_the_downloads(tmp_path, manifest):
    notes = notes_of(checkout(tmp_path, *map(str, range(127))), manifest)
    folded = re.search(
        r"<details>\n<summary>127 commits</summary>\n\n(.*)</details>", notes, re.DOTALL
    )
    assert folded[1].count("- ") == 127
    assert notes.rindex(DOWNLOADS) < folded.start()


def test_a_document_is_linked_at_the_released_commit(tmp_path, manifest):
    (checkout(tmp_path, "one") / "sub").mkdir()
    (tmp_path / "sub/a.md").touch()
    head = commit(tmp_path, "two")
    targets = {"x": row("X", links=(Link(text="Steps", url="a.md#b"),))}
    notes = notes_of(tmp_path / "sub", manifest, targets=targets)
    assert f"[Steps](https://github.com/acme/demo/blob/{head}/sub/a.md#b)" in notes


def test_the_one_line_commands_lead_the_install_section(tmp_path, manifest):
    wheel, program = manifest.targets["x64"].files
    program = program.model_copy(update={"contents": Contents(commands=("bin/demo",))})
    manifest = releases.manifest({"x64": row("x64", program, wheel, floor="2.17")})
    notes = render_notes(write_installers(tmp_path, manifest, DOWNLOADS), tmp_path)
    command = f"```sh\ncurl -fsSL {DOWNLOADS}install.sh | sh\n```"
    assert f"### Install\n\nOn Linux:\n\n{command}\n\nThe Python package demo:" in notes


def test_a_merged_request_is_linked_from_its_commits(tmp_path, manifest):
    root = checkout(tmp_path, "first")
    git(root, "switch", "-qc", "side")
    commit(root, "from the side")
    git(root, "switch", "-q", "main")
    commit(root, "on main")
    git(root, "merge", "-q", "side", "-m", "Merge pull request #9 from acme/side")
    bullets = notes_of(root, manifest).partition("### Changes")[2].partition("###")[0]
    assert sorted(bullets.strip().splitlines()) == [
        "- first",
        "- from the side ([#9](https://github.com/acme/demo/pull/9))",
        "- on main",
    ]


@pytest.mark.parametrize(
    ("tag", "previous"), [("b12", "b10"), ("v2.0", "v1.0"), ("v2.0rc2", "v2.0rc1")]
)
def test_previous_release(tmp_path, manifest, tag, previous):
    root = checkout(tmp_path, *map(str, range(12)))
    for name, back in {"v1.0": 8, "v2.0rc1": 5, "b9": 3, "b10": 2, "nightly": 1, tag: 0}.items():
        git(root, "tag", name, f"HEAD~{back}")
    assert f"### Changes since {previous}\n" in notes_of(root, manifest, tag=tag)


def test_overlong_notes_lose_commit_text_and_keep_every_download(tmp_path, manifest):
    subjects = [f"area{n % 40}: change number {n} (#{n})" for n in range(10_000)]
    notes = notes_of(checkout(tmp_path, *subjects, "head\n\n" + "<long> " * 50_000), manifest)
    assert LONGEST_NOTES - 5000 < len(notes) <= LONGEST_NOTES
    assert all(DOWNLOADS + asset.name in notes for asset in manifest.assets())
    assert "change number 9999 " in notes
    assert "</details>" in notes
    omitted = int(re.search(r"left out for length: (\d+)", notes)[1])
    assert omitted + notes.count("change number") == 10_000


@pytest.mark.parametrize(
    "heading", ["## b3", "## [0.1.3] - 2027-01-02", "## V0.1.3 (beta)", "0.1.3\n-----"]
)
def test_the_matching_changelog_section_is_included(tmp_path, manifest, heading):
    wanted = "### Added\n- wanted\n```sh\n# a comment\n```"
    text = f"# Log\n\n## [0.1.30](x/v0.1.3...v0.1.30)\nno\n\n{heading}\n{wanted}\n\n## 0.1.2\nno\n"
    (tmp_path / "CHANGELOG.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert f"### What's new\n\n{wanted}\n\n### Needs" in render_notes(manifest, tmp_path)


@pytest.mark.parametrize(
    ("tag", "heading"),
    [
        ("v1.3.0-rc1", "[1.3.0rc1] - 2027-01-02"),
        ("v1.3.0rc1", "v1.3.0-rc.1"),
        ("v1.3.0-rc1", "1.3.0 RC 1"),
        ("v1.3.0-beta.2", "1.3.0-beta.2"),
        ("v1.3.0-beta.2", "1.3b2"),
        ("v1.3.0.dev1", "1.3.0-dev1"),
        ("v1.3.0", "1.3.0-2027-01-02"),
        ("v2", "v2"),
    ],
)
def test_a_heading_matches_any_spelling_of_its_version(tmp_path, manifest, tag, heading):
    others = "".join(f"## 1.3.0{end}\nno\n" for end in ("-rc2", " beta 1", "_dev2", "-nightly"))
    (tmp_path / "CHANGELOG.md").write_text(f"{others}## {heading}\nwanted\n## 1.3.0\nno\n")
    assert "new\n\nwanted\n" in render_notes(manifest.model_copy(update={"tag": tag}), tmp_path)


def test_code_spans_survive_the_grouping_and_the_table(tmp_path, manifest):
    subjects = ["use `vector<int>` for `list<int>`", "fix(`Foo`): a `@b|c`"]
    targets = {"x64": manifest.targets["x64"].model_copy(update={"label": "`a|b`"})}
    notes = notes_of(checkout(tmp_path, *subjects), manifest, targets=targets)
    assert all(f"- {subject}\n" in notes for subject in subjects)
    assert "| `a\\|b` | glibc" in notes


def test_a_template_can_replace_one_block(tmp_path, manifest):
    (tmp_path / "mine.j2").write_text(
        '{% extends "notes.md.j2" %}{% block install %}Get {{ manifest.tag|text }}\n{% endblock %}'
    )
    notes = render_notes(manifest.model_copy(update={"notes_template": "mine.j2"}), tmp_path)
    assert "Get b3\n### Needs" in notes
    assert "pip install" not in notes


@pytest.mark.parametrize(
    ("text", "message"),
    [(None, "cannot read"), ("\n{% if %}", "mine.j2:2:"), ("{{ nope }}", "'nope' is undefined")],
)
def test_a_broken_template_is_named(tmp_path, manifest, text, message):
    if text:
        (tmp_path / "mine.j2").write_text(text)
    with pytest.raises(InputError, match=message):
        render_notes(manifest.model_copy(update={"notes_template": "mine.j2"}), tmp_path)
