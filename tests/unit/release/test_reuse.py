from crossdock import pipeline
from crossdock.manifest import Asset, Check
from crossdock.plan import make_plan
from crossdock.release import reuse
from crossdock.support.cache import inputs


def stand_in(monkeypatch):
    """Replace the compiler and the emulator. Gives the smoke tests' calls, and their verdict."""
    calls, verdict = [], {"passed": True}

    def make(build, _workspace, products):
        (path := products / build.file_names[0]).write_text("program")
        assets = (Asset.describe(path, build.kinds[0]),)
        return build.plan.unbuilt().model_copy(update={"files": assets}).with_checks(())

    def check(build, built, *_):
        calls.append(list(map(str, build.pythons)))
        return built.with_checks(
            [Check(file=built.files[0].name, cpu="any", how="emulated", **verdict)]
        )

    monkeypatch.setattr(reuse, "make", make)
    monkeypatch.setattr(reuse, "check_build", check)
    monkeypatch.setattr(pipeline, "check_build", check)
    return calls, verdict


def test_naming_a_python_is_a_change(project, monkeypatch):
    calls, _ = stand_in(monkeypatch)
    for python in ("", "", "python: 3.13"):
        project.set_rows(f"{{id: s390x, platform: linux-s390x, {python}}}")
        assert pipeline.release(make_plan(project.root / "matrix.yaml")).passed
    assert calls == [["3.11", "3.12", "3.13", "3.14", "3.15"], ["3.13"]]


def test_a_remembered_pass_does_not_undo_a_later_failure(project, monkeypatch):
    _, verdict = stand_in(monkeypatch)
    plan = make_plan(project.root / "matrix.yaml")
    assert pipeline.release(plan, ["x64"]).passed
    verdict["passed"] = False
    assert not pipeline.smoke(plan, ["x64"]).passed
    assert not pipeline.release(plan, ["x64"]).passed


def test_each_run_in_a_process_looks_at_a_builds_files_afresh(project, monkeypatch, tmp_path):
    stand_in(monkeypatch)
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))
    header, made, make = tmp_path / "header.h", [], reuse.make

    def reading(*arguments):
        made.append(header.exists())
        inputs.current().paths[str(header)] = inputs.mark(str(header))
        return make(*arguments)

    monkeypatch.setattr(reuse, "make", reading)
    plan = make_plan(project.root / "matrix.yaml")
    for number in range(4):
        if number == 2:
            header.touch()
        assert pipeline.release(plan, ["x64"]).passed
    assert made == [False, True]


def test_a_damaged_entry_leaves_nothing_among_the_new_files(project, monkeypatch, tmp_path):
    stand_in(monkeypatch)
    monkeypatch.setenv("CROSSDOCK_CACHE", str(tmp_path / "cache"))
    plan = make_plan(project.root / "matrix.yaml")
    assert pipeline.release(plan, ["x64"]).passed
    for path in tmp_path.glob("cache/results/*/files/*"):
        path.rename(path.with_name("stray"))
    assert pipeline.release(plan, ["x64"]).passed
    assert not list(tmp_path.glob("cache/**/stray"))
