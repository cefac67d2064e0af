from crossdock.build.backends.backend import installed_versions


def test_one_pythons_requirement_is_not_recorded_as_anothers(tmp_path):
    for python, numpy in (("3.10", "2.2.6"), ("3.13", "2.3.1")):
        for name, version in (("numpy", numpy), ("cython", "3.1")):
            info = tmp_path / f"{python}/lib/python/site-packages/{name}-{version}.dist-info"
            info.mkdir(parents=True)
            (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    recorded = installed_versions(tmp_path / "3.10/bin/python", tmp_path / "3.13/bin/python")
    assert recorded == {"cython": "3.1", "numpy": "2.2.6, 2.3.1"}
