"""Loading and dumping bundles. Loading is all or nothing."""

import contextlib
import copy
import functools
import logging
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from django.db import transaction

from core.bundles.sections import EXAMPLES, SECTIONS, Section, in_order
from core.errors import Invalid, Problem
from core.formats.reading import Source, read
from core.models import Setting
from core.schema import parse, suggest

FORMAT = 1
Changes = dict[str, list[str]]
log = logging.getLogger(__name__)


def load(source: Source, dry_run: bool = False) -> Changes:
    """Apply a bundle. Returns what was `created`, `updated` and `unchanged`, each as `section/key`.

    If sections have any, `warnings` are there too.
    """
    return Loading(source).apply(dry_run)


class Loading:
    """A bundle that has been read and prepared, which takes no lock, and can be applied once."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems = list(_outline_problems(source.data))
        self.items = list(_parsed(source.data, self.problems)) if isinstance(source.data, dict) else []
        by_section: dict[str, list[Any]] = {}
        for section, _, item in self.items:
            by_section.setdefault(section.name, []).append(item)
        self.batches = {name: SECTIONS[name].batch(by_section) for name in by_section}

    def apply(self, dry_run: bool = False) -> Changes:
        problems = self.problems
        changes: Changes = {"created": [], "updated": [], "unchanged": []}
        malformed = {name for p in problems if (name := _name_at(self.source.data, p.path))}
        warnings: list[str] = []
        with transaction.atomic():
            saved = []
            for section, index, item in self.items:
                name = f"{section.name}/{getattr(item, section.key)}"
                try:
                    with transaction.atomic():
                        outcome = self.batches[section.name].save(item)
                except Invalid as invalid:
                    problems += [problem.under(section.name, index) for problem in invalid.problems]
                else:
                    changes[outcome.change].append(name)
                    warnings += [f"{name}: {text}" for text in outcome.warnings]
                    saved.append((section, index, item))
            for section, index, item in saved:
                found = (
                    problem.under(section.name, index) for problem in self.batches[section.name].check(item)
                )
                # An item that is itself malformed is reported once, not again wherever it is named.
                problems += [p for p in found if not any(f"'{name}'" in p.message for name in malformed)]
            if not problems:
                warnings += [
                    f"{section.name}/{getattr(item, section.key)}: {text}"
                    for section, _, item in saved
                    for text in self.batches[section.name].warnings(item)
                ]
            transaction.set_rollback(dry_run or bool(problems))
        if problems:
            located = map(self.source.locate, problems)
            raise Invalid(sorted(located, key=lambda problem: problem.line or 0)[:1000])
        if warnings:
            changes["warnings"] = warnings
        return changes

    def exporter(self, name: str) -> Callable[[], dict[str, Any]]:
        """What gives `section/key` as it has just been applied."""
        section, _, key = name.partition("/")
        return self.batches[section].exporter(key)


def _name_at(data: Any, path: tuple[Any, ...]) -> str | None:
    try:
        return str(data[path[0]][path[1]][SECTIONS[path[0]].key])
    except (LookupError, TypeError):
        return None


def _outline_problems(data: Any) -> Iterator[Problem]:
    if not isinstance(data, dict):
        yield Problem((), "a bundle is a set of keys that begins with 'format: 1'", 1)
        return
    if "format" not in data:
        yield Problem((), "'format: 1' is required")
    elif str(data["format"]).removesuffix(".0") != str(FORMAT):
        yield Problem(("format",), f"this version reads format {FORMAT}, not {data['format']}")
    for name, items in data.items():
        if name != "format" and name not in SECTIONS:
            yield Problem((name,), f"unknown key '{name}'{suggest(name, ['format', *SECTIONS])}")
        elif name != "format" and not isinstance(items, list | None):
            yield Problem((name,), "expected a list, each item starting with '- '")


def _parsed(data: dict[str, Any], problems: list[Problem]) -> Iterator[tuple[Section, int, Any]]:
    for section in in_order():
        items = data.get(section.name)
        if not isinstance(items, list):
            continue
        seen = set()
        for index, raw in enumerate(items):
            try:
                item: Any = parse(section.shape, raw)
            except Invalid as invalid:
                problems += [problem.under(section.name, index) for problem in invalid.problems]
                if (item := _without_unknown_keys(section, raw, invalid)) is None:
                    continue
            if (key := getattr(item, section.key)) in seen:
                problems.append(Problem((section.name, index, section.key), f"'{key}' appears twice"))
                continue
            seen.add(key)
            yield section, index, item


def _without_unknown_keys(section: Section, raw: Any, invalid: Invalid) -> Any:
    """The item as far as it can be read, so that a misspelt key does not hide its other problems."""
    rest = copy.deepcopy(raw)
    with contextlib.suppress(Invalid, LookupError, TypeError):
        for *parents, key in (p.path for p in invalid.problems if p.message.startswith("unknown key")):
            del functools.reduce(operator.getitem, parents, rest)[key]
        return parse(section.shape, rest)
    return None


def dump(only: Iterable[str] = ()) -> dict[str, Any]:
    """Everything authored, or the sections and `section/key` items named. It holds no secrets."""
    wanted = _with_what_they_need(only)
    bundle: dict[str, Any] = {"format": FORMAT}
    for section in in_order():
        whole = not wanted or section.name in wanted
        rows = [
            row for row in section.rows() if whole or f"{section.name}/{getattr(row, section.key)}" in wanted
        ]
        if rows:
            bundle[section.name] = [section.export(row) for row in rows]
    return bundle


def _with_what_they_need(names: Iterable[str]) -> set[str]:
    """An item that is named alone brings its tools and the like. A whole section brings nothing."""
    wanted = set(names)
    unvisited = list(wanted)
    while unvisited:
        name, _, key = unvisited.pop().partition("/")
        section = SECTIONS.get(name)
        if not (section and key and (row := section.find(key))):
            continue
        with contextlib.suppress(Invalid):  # an unfinished item is exported alone
            needed = set(section.needs(parse(section.shape, section.dump(row)))) - wanted
            wanted |= needed
            unvisited += needed
    return wanted


def load_examples() -> None:
    """Load each shipped example once. One that was deleted stays so, and none overwrites an author's work."""
    done = Setting.get("examples", [])
    for path in sorted(EXAMPLES, key=lambda path: path.name.startswith("then-")):
        if (name := f"{path.parent.parent.name}/{path.stem}") in done:
            continue
        source = read(path.read_bytes())
        for section in in_order():
            if items := source.data.get(section.name):
                source.data[section.name] = [
                    item for item in items if section.find(item[section.key]) is None
                ]
        with transaction.atomic():
            try:
                load(source)
            except Invalid as invalid:
                log.warning("The example %s was not loaded: %s", name, invalid.message)
            done.append(name)
            Setting.put("examples", done)
