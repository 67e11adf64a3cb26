"""What loading a bundle would do, item by item."""

import difflib
from typing import Literal

from django.db import transaction

from core.bundles import loading
from core.bundles.replies import BundlePreview, PreviewedItem
from core.bundles.sections import SECTIONS
from core.errors import Invalid
from core.formats import reading
from core.formats.writing import to_yaml

ORDER: tuple[Literal["created", "updated", "unchanged"], ...] = ("updated", "created", "unchanged")
MAX_DIFF_LINES = 400
MAX_COMPARED_LINES = 20_000  # difflib takes quadratic time at worst


def preview(raw: bytes, may_read: bool = True) -> BundlePreview:
    """Load the bundle and take it back. Each problem of an `Invalid` also gets the `text` of its line."""
    try:
        bundle = loading.Loading(reading.read(raw))
        with transaction.atomic():
            changes = bundle.apply()
            exporters = {name: bundle.exporter(name) for name in (*changes["created"], *changes["updated"])}
            transaction.set_rollback(True)
    except Invalid as invalid:
        _quote_lines(invalid, raw)
        raise
    after = {name: to_yaml(export()).splitlines() for name, export in exporters.items()}
    items = [PreviewedItem(item=name, change=change, diff=[]) for change in ORDER for name in changes[change]]
    for item in items:
        name = item["item"]
        if name in after and (may_read or not _is_private(name)):
            item["diff"] = _diff(_lines(name), after[name])
    return {"items": items, "warnings": changes.get("warnings", [])}


def _is_private(name: str) -> bool:
    section, _, key = name.partition("/")
    row = SECTIONS[section].find(key)
    return row is not None and SECTIONS[section].is_private(row)


def _lines(name: str) -> list[str]:
    section, _, key = name.partition("/")
    row = SECTIONS[section].find(key)
    return to_yaml(SECTIONS[section].export(row)).splitlines() if row else []


def _diff(before: list[str], after: list[str]) -> list[str]:
    """Lines that begin with '+', '-' or a space. A line of '…' stands for those left out."""
    found = list(difflib.unified_diff(before[:MAX_COMPARED_LINES], after[:MAX_COMPARED_LINES], lineterm=""))
    lines = ["…" if line.startswith("@@") else line for line in found[3:]]
    cut = len(lines) > MAX_DIFF_LINES or max(len(before), len(after)) > MAX_COMPARED_LINES
    return lines[:MAX_DIFF_LINES] + ["…"] * cut


def _quote_lines(invalid: Invalid, raw: bytes) -> None:
    try:
        lines = reading.decode(raw).split("\n")
    except Invalid:
        return
    for problem in invalid.details:
        if problem["line"] and problem["line"] <= len(lines):
            problem["text"] = lines[problem["line"] - 1][:200]
