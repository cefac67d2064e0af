"""deb and rpm packages, installed by dpkg and rpm in a scratch root."""

import os
from itertools import pairwise

import pytest
from tests.support.installers import AWKWARD
from tests.support.projects import shell

from crossdock.build.linux_packages import package_version
from crossdock.fetch import packagers
from crossdock.support import files

ROW = "{id: x64, platform: linux-x64, artifacts: archive, linux-packages: {formats: [deb, rpm]}}"


def dpkg(root, *words, expect=0):
    (root / "var/lib/dpkg").mkdir(parents=True, exist_ok=True)
    tools = files.fresh_folder(root.parent / "tools")
    for name in ("dpkg", "dpkg-deb", "dpkg-query", "dpkg-split", "tar"):
        files.write_launcher(tools / name, *packagers.command("dpkg", name))
    options = (f"--root={root}", f"--log={os.devnull}", "--force-not-root", "--force-bad-path")
    env = {"PATH": f"{tools}:{os.environ['PATH']}"}
    return shell("dpkg", *options, *words, env=env, expect=expect)


def rpm(root, *words, expect=0):
    # --root would need chroot, so the database and the files are each moved.
    command = (*packagers.command("rpm", "rpm"), f"--dbpath={root}/db")
    return shell(*command, *words, env=packagers.rpm_environment(), expect=expect)


@pytest.mark.slow
def test_both_install_upgrade_and_come_out_the_same_again(project, tmp_path):
    summary = f"{AWKWARD} %(touch ran) %{{name}}"
    project.set_rows(ROW)
    project.replace("matrix.yaml", "name: summer\n", f"name: summer\ndescription: >\n  {summary}\n")
    deb_root, rpm_root = tmp_path / "deb", tmp_path / "rpm"
    moved = ("--badreloc", "--relocate", f"/usr={rpm_root}/usr", "--nouser", "--nogroup")
    for tag in ("b2", "b3"):
        project.commit()
        assert f"summer-{tag}-bin-x64.rpm" in project.crossdock("plan")
        project.crossdock("build")
        stem = project.root / f"dist/{tag}/summer-{tag}-bin-x64"
        assert "libc6 (>= 2.17)" in dpkg(deb_root, "--install", f"{stem}.deb", expect=1)
        dpkg(deb_root, "--force-depends", "--install", f"{stem}.deb")
        assert "glibc >= 2.17" in rpm(rpm_root, "--upgrade", *moved, f"{stem}.rpm", expect=None)
        rpm(rpm_root, "--upgrade", "--nodeps", *moved, f"{stem}.rpm")
        for root in (deb_root, rpm_root):
            assert "sum: 5050" in shell(root / "usr/bin/summer")
    assert f"Description: {summary}\n" in dpkg(deb_root, "--status", "summer")
    assert rpm(rpm_root, "-qa", "--qf", "%{version} %{summary}") == f"0.3.3 {summary}"
    dpkg(deb_root, "--remove", "summer")
    rpm(rpm_root, "--erase", "summer")
    assert not [path for root in (deb_root, rpm_root) for path in root.glob("usr/*/*")]
    umask = os.umask(0o077)
    try:
        assert "the same bytes" in project.crossdock("verify", "dist/b3", "--rebuild")
    finally:
        os.umask(umask)


def test_dpkg_sorts_versions_as_python_does():
    versions = ["0.1.9", "0.1.10+g1ab", "1.0.dev1", "1.0a1", "1.0rc1.dev1", "1.0rc1", "1.0"]
    for older, newer in pairwise(map(package_version, [*versions, "1.0.post1", "1.0.1"])):
        shell(*packagers.command("dpkg", "dpkg"), "--compare-versions", older, "lt", newer)


def test_only_a_row_that_can_have_them_may_ask(project):
    project.set_rows(ROW.replace("linux-x64", "musl-x64"))
    assert "remove 'linux-packages'" in project.crossdock("plan", expect=2)
    project.set_rows("{id: a, platform: windows-x64}", "{id: b, platform: linux-s390x}")
    project.replace("matrix.yaml", "defaults:\n", "defaults:\n  linux-packages: {formats: deb}\n")
    names = project.crossdock("plan", "--files").split()
    assert [name for name in names if name.endswith(".deb")] == ["summer-b1-dirty-bin-b.deb"]
