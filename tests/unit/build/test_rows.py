from crossdock.plan import make_plan


def test_only_the_chosen_pythons_are_built_where_the_tags_are_a_guess(project):
    project.write("pyproject.toml", "")
    project.write(
        "setup.py", 'setup(name="a", options={"bdist_wheel": {"py_limited_api": "cp310"}})'
    )
    row = "{id: a, platform: linux-x64, artifacts: wheel, python: [3.12, 3.13, 3.14t]}"
    project.write("matrix.yaml", f"name: a\ngroups: [{{name: b, targets: [{row}]}}]")
    plan = make_plan(project.root / "matrix.yaml")
    built = {
        chosen: [str(python) for b in plan.builds(None, [chosen]) for python in b.built_with]
        for chosen in ("3.13", "3.14t")
    }
    assert built == {"3.13": ["3.12", "3.13"], "3.14t": ["3.14t"]}
