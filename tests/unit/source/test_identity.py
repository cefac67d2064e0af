import pytest
from packaging.version import Version
from tests.support.projects import Project

from crossdock.plan import make_plan
from crossdock.support.errors import InputError


def planned(project, tag=None, out=None):
    plan = make_plan(project.root / "matrix.yaml", tag, out)
    return plan.tag, plan.version


def test_main_branch_and_dirty_builds_differ_in_tag_and_version(project):
    short = project.commit()[:7]
    main = planned(project)
    project.git("switch", "--create", "feature/fast+small")
    branch = planned(project)
    project.git("switch", "main")
    project.write("new.c", "")
    dirty = planned(project)
    assert main == ("b2", "0.3.2")
    assert branch == (f"feature-fast-small-b2-{short}", f"0.3.2+g{short}")
    assert dirty == ("b2-dirty", f"0.3.2+g{short}.dirty")
    assert len({Version(version) for _, version in (main, branch, dirty)}) == 3
    assert planned(project, "b2") == dirty


def test_a_detached_commit_is_a_main_build_only_on_mains_own_line(project):
    project.git("switch", "--create", "side")
    side = project.commit("Side")
    project.git("switch", "main")
    own = project.commit("Own")
    project.git("merge", "--no-ff", "side", "--message", "Merge")
    project.git("switch", "--detach", own)
    assert planned(project)[0] == "b2"
    project.git("switch", "--detach", side)
    assert planned(project)[0] == f"detached-b2-{side[:7]}"
    with pytest.raises(InputError, match="is not on main"):
        planned(project, "b2")


def test_a_version_tag_gives_its_version(project):
    project.git("tag", "v1.4.0")
    assert planned(project) == ("v1.4.0", "1.4.0")
    assert planned(project, "b1") == ("b1", "0.3.1")
    project.commit()
    with pytest.raises(InputError, match="names another commit"):
        planned(project, "v1.4.0")


@pytest.mark.parametrize("tag", ["b2", "main-b1-0000000", "nightly", "../b1", "b1-dirty"])
def test_a_tag_that_contradicts_the_commit_is_refused(project, tag):
    with pytest.raises(InputError, match="contradicts the commit, which is b1"):
        planned(project, tag)


def test_a_shallow_clone_is_refused(project, tmp_path):
    project.commit()
    project.git("clone", "--depth=1", project.root.as_uri(), tmp_path / "shallow")
    with pytest.raises(InputError, match="git fetch --unshallow"):
        planned(Project(tmp_path / "shallow"))


def test_the_output_folder_does_not_dirty_the_tree(project):
    project.write("dist/b1/file", "")
    assert planned(project)[0] == "b1"
    assert planned(project, out=project.root / "elsewhere")[0] == "b1-dirty"
    with pytest.raises(InputError, match="holds the project itself"):
        planned(project, out=project.root)


def test_an_unpacked_sdist_is_tagged_with_its_own_version(project):
    project.write("PKG-INFO", "Metadata-Version: 2.4\nName: summer\nVersion: 60\n")
    assert planned(project) == ("v60", "60")


def test_a_folder_without_history_needs_a_tag(project):
    loose = Project.create(project.root / "vendored", history=False)
    with pytest.raises(InputError, match="--tag b1"):
        planned(loose)
    assert planned(loose, "b7") == ("b7", "0.3.7")
    with pytest.raises(InputError, match="not a release tag"):
        planned(loose, "../up")


@pytest.mark.parametrize(
    ("tag", "version"),
    [
        ("v1.3.0-rc1", "1.3.0rc1"),
        ("v1.3.0-beta.2", "1.3.0b2"),
        ("v1.3.0.dev1", "1.3.0.dev1"),
        ("v2-RC1", "2rc1"),
        ("b1", "0.3.1"),
    ],
)
def test_a_tagged_commit_is_the_same_release_on_any_branch_or_none(project, tag, version):
    project.git("tag", tag)
    for checkout in (["main"], ["-b", "release/1.x"], ["--detach"]):
        project.git("checkout", *checkout)
        assert planned(project) == planned(project, tag) == (tag, version)


def test_a_tag_that_only_looks_like_a_version_is_explained(project):
    with pytest.raises(InputError, match=r"not a version; write one such as v1\.2\.3"):
        planned(project, "v1.3.0-nightly")
