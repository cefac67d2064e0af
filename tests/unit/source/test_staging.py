import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.projects import Project, contents

from crossdock.source import staging


@pytest.mark.parametrize("history", [True, False])
def test_a_build_sees_no_ignored_file_output_or_environment(tmp_path, history):
    project = Project.create(tmp_path / "p", history=history)
    project.write(".gitignore", "secret.env\n")
    for name in ("secret.env", "dist/b1/old", "venv/pyvenv.cfg", "venv/lib/x.py", "new.c"):
        project.write(name, "")
    names = staging.source_files(project.root, project.root / "dist")
    assert {"new.c", "sum.c"} <= set(names)
    assert not [name for name in names if name.startswith(("secret", "dist", "venv"))]


trees = st.dictionaries(
    st.sampled_from(["a", "a/b", "a/b/c", "d", "d/é f"]), st.sampled_from([b"", b"1", b"2"])
).filter(lambda tree: not any(b.startswith(f"{a}/") for a in tree for b in tree))


@settings(max_examples=40)
@given(st.lists(trees, min_size=2, max_size=3))
def test_a_copy_ends_equal_to_its_source_whatever_it_held(history):
    with tempfile.TemporaryDirectory() as scratch:
        for number, tree in enumerate(history):
            root, tree = Path(scratch, str(number)), {"PKG-INFO": b"", **tree}
            for name, data in tree.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(data)
            staging.snapshot(root, root / "dist", Path(scratch, "copy"))
            assert contents(Path(scratch, "copy")) == tree
