import pytest
from tests.support.projects import Project

from crossdock.plan import make_plan
from crossdock.source import staging
from crossdock.support.errors import InputError

LOCAL = ("-c", "protocol.file.allow=always")


def tag_of(project):
    return make_plan(project.root / "matrix.yaml").tag


def test_a_submodule_at_any_depth_has_to_be_there(project, tmp_path):
    inner, middle = Project.create(tmp_path / "inner"), Project.create(tmp_path / "middle")
    for outer, module in ((middle, inner), (project, middle)):
        outer.git(*LOCAL, "submodule", "add", module.root, module.root.name)
        outer.commit()
    with pytest.raises(InputError, match="middle/inner is a missing submodule"):
        tag_of(project)
    project.git(*LOCAL, "submodule", "update", "--init", "--recursive")
    project.git("config", "submodule.middle.active", "false")
    project.git("config", "submodule.middle.ignore", "all")
    assert tag_of(project) == "b2"
    assert "middle/inner/sum.c" in staging.source_files(project.root, project.root / "dist")
    (project.root / "middle/sum.c").unlink()
    assert tag_of(project) == "b2-dirty"


@pytest.mark.parametrize(
    ("kind", "text", "cause"),
    [
        ("lfs", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("annex", "/annex/objects/SHA256E-s1--0\n", "git annex get"),
        ("git-crypt", "\0GITCRYPT\0", "git-crypt unlock"),
    ],
)
def test_a_placeholder_is_refused_and_its_content_is_not(project, kind, text, cause):
    project.write(".gitattributes", f"*.bin filter={kind}\n")
    project.write("data/model.bin", text)
    project.commit()
    with pytest.raises(InputError, match=f"data/model.bin is .*{cause}"):
        tag_of(project)
    project.write("data/model.bin", "weights")
    project.commit()
    assert tag_of(project) == "b3"


def test_a_sparse_checkout_is_refused(project):
    project.git("sparse-checkout", "set", "elsewhere")
    with pytest.raises(InputError, match=r"summer/__main__\.py is left out"):
        tag_of(project)


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_change_that_git_is_told_to_overlook_is_dirty(project, flag):
    project.git("update-index", flag, "sum.c")
    assert tag_of(project) == "b1"
    project.write("sum.c", "")
    assert tag_of(project) == "b1-dirty"


def test_a_checkout_without_symlinks_is_refused(project):
    (project.root / "link").symlink_to("sum.c")
    project.commit()
    project.git("config", "core.symlinks", "false")
    (project.root / "link").unlink()
    project.git("checkout", "link")
    with pytest.raises(InputError, match="link is a symlink stored as text"):
        tag_of(project)
