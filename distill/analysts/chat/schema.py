"""A reply type as a strict JSON schema, and as a sketch for servers that ignore schemas."""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

PORTABLE = {"type", "enum", "items", "anyOf", "$ref", "$defs", "properties"}
"""The keywords that every server takes. The others are enforced when the reply is validated."""


@cache
def reply_schema(reply_type: type[BaseModel]) -> Schema:
    return _strict(reply_type.model_json_schema())


def packed_schema(reply: Schema, labels: Sequence[str]) -> Schema:
    """A required field for each job, so that a server that follows schemas cannot skip one."""
    one = {key: value for key, value in reply.items() if key != "$defs"}
    fields = {label: {"$ref": "#/$defs/OneReply"} for label in labels}
    return _closed({"type": "object", "properties": fields}) | {
        "$defs": reply.get("$defs", {}) | {"OneReply": one}
    }


def sketch(schema: Schema, definitions: Schema | None = None) -> str:
    """The schema in a fraction of the tokens: {"title":string,"tags":[string]}."""
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        others = {key: value for key, value in definitions.items() if key != name}
        return sketch(definitions[name], others) if name in definitions else "object"
    if "anyOf" in schema:
        return "|".join(sketch(each, definitions) for each in schema["anyOf"])
    if "enum" in schema:
        return "|".join(json.dumps(each, ensure_ascii=False) for each in schema["enum"])
    if "properties" in schema:
        fields = (f'"{k}":{sketch(v, definitions)}' for k, v in schema["properties"].items())
        return "{" + ",".join(fields) + "}"
    if "items" in schema:
        return f"[{sketch(schema['items'], definitions)}]"
    return str(schema.get("type", "any"))


def needed_fields(reply: Schema) -> set[str]:
    """The fields that may not be null."""
    fields = reply["properties"].items()
    return {name for name, field in fields if {"type": "null"} not in field.get("anyOf", ())}


def with_scalars_as_text(value: Any, schema: Schema, definitions: Schema | None = None) -> Any:
    """A reply in which 7 is "7" wherever the schema asks for a string."""
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    choices = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        return with_scalars_as_text(value, choices[0], definitions)
    if isinstance(value, dict):
        fields = schema.get("properties", {})
        return {
            k: with_scalars_as_text(v, fields.get(k, {}), definitions) for k, v in value.items()
        }
    if isinstance(value, list):
        return [with_scalars_as_text(each, schema.get("items", {}), definitions) for each in value]
    is_misfit = schema.get("type") == "string" and isinstance(value, int | float)
    return json.dumps(value) if is_misfit else value


def _strict(schema: Schema) -> Schema:
    kept = {key: value for key, value in schema.items() if key in PORTABLE}
    if "const" in schema:
        kept["enum"] = [schema["const"]]
    for key in ("properties", "$defs"):
        if key in kept:
            kept[key] = {name: _strict(each) for name, each in kept[key].items()}
    if "anyOf" in kept:
        kept["anyOf"] = [_strict(each) for each in kept["anyOf"]]
    if "items" in kept:
        kept["items"] = _strict(kept["items"])
    return _closed(kept) if "properties" in kept else kept


def _closed(schema: Schema) -> Schema:
    return schema | {"required": list(schema["properties"]), "additionalProperties": False}
