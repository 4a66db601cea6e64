"""An OpenAPI description, and JSON checked against its schemas."""

import gc
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, FormatChecker
from jsonschema.exceptions import best_match

Schema = dict[str, Any]

# jsonschema checks these formats only with further packages, and passes anything without them.
_FORMATS = FormatChecker(formats=())
for _name, _pattern in {
    "date-time": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)",
    "uri": r"[a-z]+:[^\s{}]+",
}.items():
    _FORMATS.checks(_name)(
        lambda value, pattern=_pattern: not isinstance(value, str) or bool(re.fullmatch(pattern, value))
    )


def _spell_out_nullable(node: Schema) -> Schema:
    """`nullable` belongs to OpenAPI 3.0 and means nothing in JSON Schema."""
    if node.get("nullable") is not True:
        return node
    if "type" in node and not node.keys() & {"allOf", "anyOf", "oneOf", "enum"}:
        return {**node, "type": [node["type"], "null"]}
    return {"anyOf": [node, {"type": "null"}]}


class Description:
    def __init__(self, file: Path) -> None:
        self.document = json.loads(file.read_bytes(), object_hook=_spell_out_nullable)
        self._validator = Draft202012Validator(self.document, format_checker=_FORMATS)
        # It is large and lives to the end, so the collector need not visit it.
        gc.freeze()

    def resolve(self, node: Schema) -> Schema:
        while "$ref" in node:
            _, *steps = node["$ref"].split("/")
            node = self.document
            for step in steps:
                node = node[step]
        return node

    def schema(self, name: str) -> Schema:
        return self.document["components"]["schemas"][name]

    def json_schema_of(self, message: Schema) -> Schema | None:
        """The schema of a request body or of a response, if it has one in JSON."""
        return self.resolve(message).get("content", {}).get("application/json", {}).get("schema")

    def violations(self, schema: Schema, value: Any) -> Iterator[str]:
        for error in self._validator.evolve(schema=schema).iter_errors(value):
            cause = best_match([error])
            yield f"{cause.json_path}: {cause.message[-200:]}"

    def undeclared(self, schemas: list[Schema], value: Any, path: str = "$") -> Iterator[str]:
        """The paths of fields that no schema names. The schemas allow them, but they may be invented."""
        options = [option for schema in schemas for option in self._alternatives(schema)]
        if isinstance(value, list):
            for item in value:
                yield from self.undeclared(
                    [each["items"] for each in options if "items" in each], item, f"{path}[]"
                )
        elif isinstance(value, dict) and any(each.get("properties") for each in options):
            for key, item in value.items():
                if named := [
                    each["properties"][key] for each in options if key in each.get("properties", {})
                ]:
                    yield from self.undeclared(named, item, f"{path}.{key}")
                elif not any(each.get("additionalProperties") for each in options):
                    yield f"{path}.{key}"

    def _alternatives(self, schema: Schema) -> Iterator[Schema]:
        schema = self.resolve(schema)
        yield schema
        for keyword in ("allOf", "anyOf", "oneOf"):
            for part in schema.get(keyword, ()):
                yield from self._alternatives(part)
