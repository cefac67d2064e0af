import json
import re

import jsonschema
import pytest
import yaml
from tests.support.projects import FIXTURES, REPOSITORY

from crossdock.hardware.architectures import CPUS
from crossdock.matrix.schema import schema_text
from crossdock.systems import PLATFORMS

SCHEMA = json.loads(schema_text())


def test_the_committed_schema_is_current():
    committed = (REPOSITORY / "docs/matrix.schema.json").read_text()
    assert committed == schema_text(), "run: crossdock schema > docs/matrix.schema.json"


@pytest.mark.parametrize(
    "path",
    [REPOSITORY / "matrix.yaml", *sorted(FIXTURES.glob("*/matrix.yaml"))],
    ids=lambda path: path.parent.name,
)
def test_real_matrices_match_the_schema(path):
    jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)


@pytest.mark.parametrize("row", [{"id": "a", "platfrom": "any"}, {"id": "a", "platform": "amiga"}])
def test_the_schema_refuses_a_wrong_row(row):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"name": "x", "groups": [{"name": "g", "targets": [row]}]}, SCHEMA)


def test_the_reference_names_every_key_platform_and_cpu():
    documented = re.findall(r"[\w-]+", " ".join(re.findall(r"`(.*?)`", reference())))
    keys = {key for part in (SCHEMA, *SCHEMA["$defs"].values()) for key in part["properties"]}
    assert {*keys, *PLATFORMS, *CPUS} - set(documented) == set()


def reference():
    pages = (REPOSITORY / f"docs/reference/{name}.md" for name in ("matrix", "platforms"))
    return "".join(page.read_text() for page in pages)
