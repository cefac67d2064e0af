import json

import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from tests.support import releases

from crossdock.render.sbom import sbom_text


def valid(manifest):
    text = sbom_text(manifest)
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


@pytest.mark.parametrize("commit", [None, "1" * 40])
def test_a_release_with_no_files(commit):
    assert valid(releases.manifest({}, commit=commit))["dependencies"] == [{"ref": "demo-b3"}]


def test_a_runtime_that_files_share_is_listed_once(tmp_path):
    rows = {}
    for name, runtimes in {"a.zip": ("libgcc", "libown"), "b.zip": ("libgcc",)}.items():
        asset = releases.archive(tmp_path, name).model_copy(update={"runtimes": runtimes})
        rows[name] = releases.row(name, asset, tools={"libgcc": "14"})
    bom = valid(releases.manifest(rows))
    assert [c["bom-ref"] for c in bom["components"]] == ["a.zip", "b.zip", "libgcc@14", "libown"]
    assert {d["ref"]: d["dependsOn"] for d in bom["dependencies"] if "dependsOn" in d} == {
        "a.zip": ["libgcc@14", "libown"],
        "b.zip": ["libgcc@14"],
        "demo-b3": ["a.zip", "b.zip"],
    }
