"""The JSON Schema that editors use to complete and check matrix.yaml."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from crossdock.matrix.model import Matrix


class _Generator(GenerateJsonSchema):
    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        generated = super().tuple_schema(schema)
        if "$ref" in generated["items"]:
            return generated
        return {"anyOf": [generated["items"], generated]}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    schema = Matrix.model_json_schema(schema_generator=_Generator)
    header = {"$schema": _Generator.schema_dialect, "patternProperties": {"^x-": {}}}
    return json.dumps(header | schema | {"title": "crossdock matrix"}, indent=2) + "\n"
