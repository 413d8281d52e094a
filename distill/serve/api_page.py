"""The API's pages for people: its description, and its errors. They load nothing."""

import json
from html import escape
from http import HTTPStatus
from typing import Any

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h2 { font: 600 1.1rem ui-monospace, monospace; margin: 2rem 0 0 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; padding: .25rem .75rem .25rem 0; border-bottom: 1px solid #8884 }
"""


def api_page(description: dict[str, Any], *, has_report: bool = False) -> str:
    schemas = description.get("components", {}).get("schemas", {})
    sections = []
    for path, operations in description["paths"].items():
        for method, operation in operations.items():
            sections.append(f"<h2>{method.upper()} {escape(path)}</h2>")
            sections.append(f"<p>{escape(operation.get('description', ''))}</p>")
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            if name := body.get("schema", {}).get("$ref", "").rpartition("/")[2]:
                sections.append(_fields(schemas[name]))
    report = '<p><a href="report">The report</a> shows what was learned.</p>' if has_report else ""
    return _page(
        "distill API",
        f'{report}<p>Bodies are JSON. <a href="openapi.json">openapi.json</a> describes the same '
        f"routes for client generators.</p>{''.join(sections)}",
    )


def error_page(status: int, message: str = "") -> str:
    home = '<p><a href="/">What this server offers</a></p>'
    return _page(HTTPStatus(status).phrase, f"<p>{escape(message)}</p>{home}")


def _page(title: str, body: str) -> str:
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width"><meta name="color-scheme" '
        f'content="light dark"><link rel="icon" href="data:,"><title>{title}</title>'
        f"<style>{_STYLE}</style><h1>{title}</h1>{body}</html>"
    )


def _fields(schema: dict[str, Any]) -> str:
    rows = ["<tr><th>field<th>type<th>default<th>meaning"]
    for name, field in schema["properties"].items():
        types = " or ".join(each.get("type", "any") for each in field.get("anyOf", [field]))
        needed = name in schema.get("required", ())
        default = "required" if needed else json.dumps(field.get("default"))
        cells = (name, types, default, field.get("description", ""))
        rows.append("<tr>" + "".join(f"<td>{escape(cell)}" for cell in cells))
    return f"<table>{''.join(rows)}</table>"
