import shutil

import pytest
from tests.support.publishing import Demo

from crossdock.manifest import Manifest
from crossdock.publish.preflight import load_release
from crossdock.release import output
from crossdock.support.errors import CrossdockError


@pytest.fixture
def demo(tmp_path):
    return Demo.create(tmp_path / "demo")


def test_only_our_own_page_is_replaced(demo):
    page = demo.build().with_name("index.html")
    demo.commit()
    demo.build()
    assert "Download demo b3" in page.read_text()
    page.write_text("<p>The project's own")
    demo.build()
    assert page.read_text() == "<p>The project's own"


def test_a_failed_check_blocks_publishing_until_its_row_is_run_again(demo, tmp_path):
    made = shutil.copytree(demo.build(), tmp_path / "copy")
    plan, rows = demo.plan(), Manifest.load(made).targets

    def add(name, row):
        [build] = plan.builds([name], None)
        output.add_results(plan.out, plan.root, plan.empty_manifest("source"), {build: (row, made)})

    pure = rows["pure"]
    add("pure", pure.with_checks(c.model_copy(update={"passed": False}) for c in pure.checks))
    for name, row in (("sdist", rows["sdist"]), ("pure", pure.with_checks(()))):
        add(name, row)
        with pytest.raises(CrossdockError, match="pure failed in a later run"):
            load_release(plan)
    add("pure", pure)
    assert load_release(plan).manifest.targets["pure"].checks == pure.checks


def test_notes_are_printed_to_a_stream_that_lacks_their_letters(demo):
    demo.commit("Add a café")
    assert "caf\\xe9" in demo.crossdock("notes", env={"PYTHONIOENCODING": "ascii"})
