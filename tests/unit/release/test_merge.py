import shutil

import pytest
from tests.support import releases
from tests.support.publishing import Demo

from crossdock.manifest import Check, Manifest
from crossdock.release.merge import merge
from crossdock.release.verify import verify
from crossdock.support.errors import CrossdockError, InputError


@pytest.fixture
def demo(tmp_path):
    return Demo.create(tmp_path / "demo")


@pytest.fixture
def part(demo, tmp_path):
    """Make a job's folder, which holds one row."""

    def make(name, row, changes=None, **options):
        folder = shutil.move(demo.build(**options), tmp_path / "parts" / name)
        whole = Manifest.load(folder)
        targets = demo.plan().empty_manifest("").targets | {row: whole.targets[row]}
        releases.save(folder, whole.model_copy(update={"targets": targets, **(changes or {})}))
        return folder

    make("sdist", "sdist")
    return make


def test_checks_from_every_machine_are_joined(demo, part, tmp_path):
    part("a-built", "pure", how=None, tools={"zig": "1"})
    part("b-emulated", "pure", how="emulated")
    part("c-native", "pure", how="native", tools={"python": "3"})
    part("d-again", "pure", how="native")
    folder, manifest = merge(demo.plan(), [tmp_path / "parts"])
    assert verify(folder) == manifest
    assert [row.status for row in manifest.targets.values()] == ["built", "built", "disabled"]
    row = manifest.targets["pure"]
    assert (row.verified, len(row.checks), row.tools) == ("native", 4, {"zig": "1", "python": "3"})


def test_a_row_that_several_parts_carry_names_each_version_once(demo, part, tmp_path):
    for name in ("built", "native"):
        part(name, "pure", tools={"numpy": "2.3, 2.4"})
    _, manifest = merge(demo.plan(), [tmp_path / "parts"])
    assert manifest.targets["pure"].tools == {"numpy": "2.3, 2.4"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"commit": "0" * 40}, "another commit"),
        ({"matrix_digest": "other"}, "another matrix"),
        ({"source_digest": "other"}, "another source"),
    ],
)
def test_a_foreign_part_is_refused(demo, part, tmp_path, changes, message):
    part("pure", "pure", changes)
    with pytest.raises(InputError, match=message):
        merge(demo.plan(), [tmp_path / "parts"])


@pytest.mark.usefixtures("part")
def test_a_missing_part_is_refused(demo, tmp_path):
    with pytest.raises(InputError, match="no part holds pure"):
        merge(demo.plan(), [tmp_path / "parts"])
    with pytest.raises(InputError, match="typo holds no manifest"):
        merge(demo.plan(), [tmp_path / "parts", tmp_path / "typo"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wheel": {"code": "# other"}}, "pure has different files"),
        ({"status": "failed", "reason": "wrong sum"}, "pure failed in .*: wrong sum"),
        ({"checks": (Check(file="f", cpu="c", how="native", passed=False),)}, "pure failed"),
    ],
)
def test_parts_that_disagree_are_refused(demo, part, tmp_path, options, message):
    part("built", "pure")
    part("smoked", "pure", **options)
    with pytest.raises(CrossdockError, match=message):
        merge(demo.plan(), [tmp_path / "parts"])
    assert not (demo.root / "dist/b2").exists()


def test_a_damaged_part_is_refused(demo, part, tmp_path):
    (part("pure", "pure") / "demo-b2-bin.tar.gz").write_text("cut")
    with pytest.raises(CrossdockError, match="has 3 bytes, not 7"):
        merge(demo.plan(), [tmp_path / "parts"])


def test_an_sdist_that_passes_is_rid_of_its_earlier_failure(demo):
    passed = Manifest.load(demo.build()).targets["sdist"]
    failure = Check(file=passed.files[0].name, cpu="haswell", how="not-run", passed=False)
    assert passed.with_checks([failure]).joined(passed) == passed
    assert passed.joined(passed.with_checks([failure])).status == "failed"
