from crossdock import pipeline
from crossdock.manifest import Asset, Check
from crossdock.plan import make_plan
from crossdock.release import reuse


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
