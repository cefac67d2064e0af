from crossdock import pipeline
from crossdock.manifest import Asset, Check
from crossdock.plan import make_plan
from crossdock.release import reuse


def stand_in(monkeypatch):
    """Replace the compiler and the emulator. Gives the smoke tests' calls, and their verdict."""
    calls, verdict = [], {"passed": True}

    def build(_plan, row, workspace, *_, **__):
        path = workspace.products(row.id) / row.archive
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("program")
        assets = (Asset.describe(path, "archive"),)
        return row.unbuilt().model_copy(update={"files": assets}).with_checks(())

    def smoke(row, built, *_):
        calls.append(row.pythons)
        return built.with_checks([Check(file=row.archive, cpu="any", how="emulated", **verdict)])

    monkeypatch.setattr(reuse, "build_row", build)
    monkeypatch.setattr(reuse, "smoke_row", smoke)
    monkeypatch.setattr(pipeline, "smoke_row", smoke)
    return calls, verdict


def test_naming_the_usual_python_is_a_change_where_the_platform_has_another(project, monkeypatch):
    calls, _ = stand_in(monkeypatch)
    for python in ("", "", "python: 3.13"):
        project.set_rows(f"{{id: s390x, platform: linux-s390x, {python}}}")
        assert pipeline.release(make_plan(project.root / "matrix.yaml")).passed
    assert calls == [["3.11"], ["3.13"]]


def test_a_remembered_pass_does_not_undo_a_later_failure(project, monkeypatch):
    _, verdict = stand_in(monkeypatch)
    plan = make_plan(project.root / "matrix.yaml")
    assert pipeline.release(plan, ["x64"]).passed
    verdict["passed"] = False
    assert not pipeline.smoke(plan, ["x64"]).passed
    assert not pipeline.release(plan, ["x64"]).passed
