"""Saving what was found. Importing again updates those tools, and never replaces any other."""

from typing import Any
from urllib.parse import urlsplit

from core.bundles import loading
from core.bundles.reading import Source
from core.bundles.sections import SECTIONS
from core.errors import Invalid, Refusal
from core.jsonutil import clean
from core.schema import parse, suggest
from core.tools.importers.found import Found
from core.tools.importers.sources import Import
from core.tools.models import Tool
from core.tools.specs import BUILT_IN


def adopt(asked: Import) -> dict[str, Any]:
    """`tools`, each with its `change` (created, updated or unchanged), and those that were `skipped`."""
    found = asked.find()
    wanted = clean(_chosen(found, asked))
    rows = Tool.objects.in_bulk([tool["name"] for tool in wanted], field_name="name")
    tools = []
    for tool in wanted:
        row = rows.get(tool["name"])
        if reason := _obstacle(tool, row):
            found.skip(tool["name"], reason)
        else:  # what an author decided about a tool outlasts an import
            tools.append(tool | ({"approval": row.approval, "idempotent": row.idempotent} if row else {}))
    changes = loading.load(Source({"format": loading.FORMAT, "tools": tools}), asked.dry_run)
    change_of = {name.partition("/")[2]: change for change, names in changes.items() for name in names}
    return {
        "tools": [_summary(tool, change_of[tool["name"]]) for tool in tools],
        "skipped": clean(found.skipped),
    }


def _chosen(found: Found, asked: Import) -> list[dict[str, Any]]:
    tools = {tool["name"]: tool | {"name": asked.prefix + tool["name"]} for tool in found.tools}
    if asked.only is None:
        return list(tools.values())
    names = [name if name in tools else name.removeprefix(asked.prefix) for name in asked.only]
    for name in names:
        if name not in tools:
            raise Refusal(f"There is no tool '{name}' to import{suggest(name, tools)}")
    return [tools[name] for name in dict.fromkeys(names)]


def _obstacle(tool: dict[str, Any], row: Tool | None) -> str:
    kind = "mcp" if "mcp" in tool else "http"
    foreign = (row.kind, _home(row.config)) != (kind, _home(tool[kind])) if row else tool["name"] in BUILT_IN
    if foreign:
        return "another tool has this name; import with a prefix"
    try:
        parse(SECTIONS["tools"].shape, tool)
    except Invalid as invalid:
        return invalid.message
    return ""


def _home(config: Any) -> str:
    return (
        (config.get("server") or urlsplit(config.get("url") or "").netloc) if isinstance(config, dict) else ""
    )


def _summary(tool: dict[str, Any], change: str) -> dict[str, Any]:
    safe = tool.get("idempotent")
    return {
        "name": tool["name"],
        "description": tool["description"],
        "idempotent": tool.get("http", {}).get("method") == "GET" if safe is None else safe,
        "change": change,
    }
