"""Write docs/config.md from the schema and from the comments in config/config.yaml."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from voicemill.config import Settings
from voicemill.paths import DEFAULT_CONFIG

PAGE = Path(__file__).with_name("config.md")
OPENING = """<!-- `make config-docs` writes this page from config/config.yaml and src/voicemill/config.py. -->
# Settings

`voicemill init` writes a `config.yaml` with every key below. Keep only those that you change, if you like.
Paths are relative to the folder that you run in. [Running the workflow](workflow.md#settings) says how config
files and `--config` combine, and what a change rebuilds.
"""
HEADER = "| key | type and range | default | meaning |\n|---|---|---|---|\n"
TYPES = {"boolean": "`true` or `false`", "integer": "whole number", "null": "`null`", "string": "text"}
BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}

SCHEMA = Settings.model_json_schema()
TEXT = DEFAULT_CONFIG.read_text("utf-8")
LINES = TEXT.splitlines()


def resolved(field: dict[str, Any]) -> dict[str, Any]:
    return SCHEMA["$defs"][field["$ref"].rpartition("/")[2]] if "$ref" in field else field


def kind(field: dict[str, Any]) -> str:
    field = resolved(field)
    if "anyOf" in field:
        return ", or ".join(map(kind, field["anyOf"]))
    if "enum" in field or "const" in field:
        return " or ".join(f"`{value}`" for value in field.get("enum") or [field["const"]])
    if field["type"] == "array":
        return f"list of {kind(field['items'])}"
    if field["type"] == "object":
        values = field.get("additionalProperties")
        return f"mapping to {kind(values)}" if values else "sections"
    name = field.get("format") or TYPES.get(field["type"], field["type"])
    bounds = " and ".join(f"{sign} {field[key]:g}" for key, sign in BOUNDS.items() if key in field)
    return f"{name} {bounds}".strip()


def comment(key: yaml.Node, value: yaml.Node) -> str:
    """The lines right above a key, the rest of its own line, and the deeper lines that go on with that."""
    line, indent = key.start_mark.line, key.start_mark.column
    above = takewhile(re.compile(f" {{{indent}}}#").match, reversed(LINES[:line]))
    below = takewhile(re.compile(f" {{{indent + 3},}}#").match, LINES[line + 1 :])
    rest = LINES[line][(value if value.end_mark.line == line else key).end_mark.column :]
    text = " ".join(own.partition("#")[2].strip() for own in [*reversed([*above]), rest, *below]).strip()
    return re.sub("([<>*|])", r"\\\1", text)


def blocks(node: yaml.Node, schema: dict[str, Any], prefix: str = "") -> Iterator[str]:
    """A section's table, then its own sections."""
    fields, rows, sections = schema["properties"], [], []
    if odd := {key.value for key, _ in node.value} ^ set(fields):
        raise ValueError(f"{prefix}{min(odd)} must be in both the schema and {DEFAULT_CONFIG}")
    for key, value in node.value:
        name, field, meaning = prefix + key.value, resolved(fields[key.value]), comment(key, value)
        if not meaning:
            raise ValueError(f"{name} needs a comment in {DEFAULT_CONFIG}")
        if "properties" in field:
            sections += [
                f"## {name}\n\n{meaning[0].upper()}{meaning[1:]}.\n",
                *blocks(value, field, f"{name}."),
            ]
        else:
            default = TEXT[value.start_mark.index : value.end_mark.index]
            rows.append(f"| `{name}` | {kind(field)} | `{default}` | {meaning} |\n")
    yield HEADER + "".join(rows)
    yield from sections


def page() -> str:
    return "\n".join([OPENING, *blocks(yaml.compose(TEXT), SCHEMA)])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
