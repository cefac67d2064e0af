from crossdock.build.relocation import forget_build_paths
from crossdock.support.cache import store


def test_a_record_of_the_tools_loses_its_paths_and_a_use_of_the_source_keeps_them(tmp_path):
    build, python = tmp_path / "0", store.tools() / "python-env-1a/bin/python"
    texts = {
        "config.py": (
            f"'{build}/compilers/cc', '{python}', '{build}/source'",
            "'/build/compilers/cc', '/build/bin/python', '/build/source'",
        ),
        "data.py": (f"open('{build}/source/data')",) * 2,
        "script.py": (f"#!{python}",) * 2,
    }
    for name, (before, _) in texts.items():
        (tmp_path / name).write_text(before)
    forget_build_paths(tmp_path, build)
    assert all((tmp_path / name).read_text() == after for name, (_, after) in texts.items())
