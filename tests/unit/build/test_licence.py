from tests.support.projects import Project, contents

from crossdock.build.licence import add_licence


def test_texts_of_one_name_all_ship(tmp_path):
    source, tree = Project(tmp_path / "source"), Project(tmp_path / "tree")
    names = ["vendor/a/LICENSE", "LICENSE", "vendor/b/LICENSE", "a/NOTICE", "NOTICE", "COPYING"]
    for name in names:
        source.write(name, name)
    tree.write("COPYING", "installed")
    add_licence(tree.root, names, source.root, source.root)
    shipped = contents(tree.root)
    assert sorted(shipped.values()) == sorted(name.encode() for name in [*names, "installed"])
    assert shipped["LICENSE"] == b"LICENSE"
    assert shipped["licenses/vendor/b/LICENSE"] == b"vendor/b/LICENSE"
