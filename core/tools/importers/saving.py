"""Saving what was found. Importing again updates those tools, and never replaces any other."""

from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from core.bundles import loading
from core.bundles.sections import SECTIONS
from core.errors import Invalid, Refusal
from core.formats.reading import Source
from core.jsonutil import JsonObject, clean
from core.schema import parse, suggest
from core.tools.importers.found import Found, FoundTool
from core.tools.importers.sources import Import
from core.tools.models import Tool
from core.tools.specs import BUILT_IN, TOOL_KINDS

BATCH = 200


class ImportedTool(BaseModel):
    name: str
    description: str
    idempotent: bool
    change: str = Field(description="created, updated or unchanged")


class Skipped(BaseModel):
    name: str
    reason: str


class Imported(BaseModel):
    tools: list[ImportedTool]
    skipped: list[Skipped]
    warnings: list[str] = Field(description="What may keep the tools from working, such as a missing key.")


def run_import(asked: Import) -> Imported:
    found = asked.find()
    wanted = clean(_chosen(found, asked))
    rows = Tool.objects.in_bulk([tool["name"] for tool in wanted], field_name="name")
    tools: list[JsonObject] = []  # as the bundle that saves them has them
    for tool in wanted:
        row = rows.get(tool["name"])
        if reason := _obstacle(tool, row):
            found.skip(tool["name"], reason)
        elif row is None:
            tools.append(tool)
        elif reason := _broken_rule(tool, row):
            found.skip(tool["name"], reason)
        else:
            tools.append(tool | _authors_choices(row))
    change_of = _saved(tools, asked.dry_run)
    warnings = (found.warnings[tool["name"].removeprefix(asked.prefix)] for tool in tools)
    return Imported(
        tools=[_summary(tool, change_of[tool["name"]]) for tool in tools],
        skipped=clean(found.skipped),
        warnings=clean([warning for warning in dict.fromkeys(warnings) if warning]),
    )


def _authors_choices(row: Tool) -> JsonObject:
    """What an author decided about a tool, which outlasts an import."""
    return {"approval": row.spec().approval, "idempotent": row.idempotent, **row.rules}


def _broken_rule(tool: JsonObject, row: Tool) -> str:
    """A rule may read a parameter that the new version lacks. Such a tool is left as it is."""
    section = SECTIONS["tools"]
    for problem in section.check(parse(section.shape, tool | _authors_choices(row))):
        return f"its rules do not fit the new version, so it was left as it is: {problem}"
    return ""


def _saved(tools: list[JsonObject], dry_run: bool) -> dict[str, str]:
    """What became of each. They go in batches, so that thousands do not keep others from the database."""
    change_of: dict[str, str] = {}
    for start in range(0, len(tools), BATCH):
        changes = loading.load(
            Source({"format": loading.FORMAT, "tools": tools[start : start + BATCH]}), dry_run
        )
        for change in ("created", "updated", "unchanged"):
            change_of |= {name.partition("/")[2]: change for name in changes[change]}
    return change_of


def _chosen(found: Found, asked: Import) -> list[FoundTool]:
    tools: dict[str, FoundTool] = {
        tool["name"]: {**tool, "name": asked.prefix + tool["name"]} for tool in found.tools
    }
    if asked.only is None:
        return list(tools.values())
    names = [name if name in tools else name.removeprefix(asked.prefix) for name in asked.only]
    for name in names:
        if name not in tools:
            raise Refusal(f"There is no tool '{name}' to import{suggest(name, tools)}")
    return [tools[name] for name in dict.fromkeys(names)]


def _obstacle(tool: JsonObject, row: Tool | None) -> str:
    kind = "mcp" if "mcp" in tool else "http"
    if row:
        is_taken = row.kind != kind or _server_of(row.config) != _server_of(tool[kind])
    else:
        is_taken = tool["name"] in BUILT_IN
    if is_taken:
        return "another tool has this name; import with a prefix"
    try:
        parse(SECTIONS["tools"].shape, tool)
    except Invalid as invalid:
        return invalid.message
    return TOOL_KINDS[kind].problem(tool[kind]) or ""


def _server_of(config: Any) -> str:
    if not isinstance(config, dict):
        return ""
    return config.get("server") or urlsplit(config.get("url") or "").netloc


def _summary(tool: JsonObject, change: str) -> ImportedTool:
    idempotent = tool.get("idempotent")
    if idempotent is None:
        idempotent = tool.get("http", {}).get("method") == "GET"
    return ImportedTool(
        name=tool["name"], description=tool["description"], idempotent=idempotent, change=change
    )
