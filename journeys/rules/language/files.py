"""The language files. `shared.toml` explains their format, and holds what all languages have in common."""

import functools
import re
import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

from journeys.rules.language.text import words

Phrase = tuple[str, ...]


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def alternatives(listing: str) -> list[str]:
    """The phrases of a list: "hi, good (day|evening)" has three."""
    phrases = []
    for entry in re.split("[,\n]", listing):
        if group := re.search(r"\(([^()]*)\)", entry):
            for choice in group[1].split("|"):
                phrases += alternatives(entry[: group.start()] + choice + entry[group.end() :])
        elif entry.strip():
            phrases.append(entry.strip())
    return phrases


class Language:
    def __init__(self, code: str, data: dict[str, Any]) -> None:
        self.code = code
        self.name: str = data["name"]
        self.script: str = data.get("script", "")
        self.day_first: bool | None = data.get("day_first")
        self.thousands: str = data.get("thousands", "")
        self.endings: list[str] = data.get("endings", [])
        self.lines: dict[str, str] = data.get("lines", {})
        self.numbers: dict[str, Any] = data.get("numbers", {})
        self.data = data

    def _sections(self, name: str) -> list[tuple[str, Any]]:
        return [*SHARED.get(name, {}).items(), *self.data.get(name, {}).items()]

    @functools.cached_property
    def kinds(self) -> dict[Phrase, set[str]]:
        """Each phrase of `[words]`, with the names of the lists that it is in."""
        kinds = defaultdict(set)
        for kind, listing in self._sections("words"):
            for phrase in alternatives(listing):
                kinds[words(phrase)].add(kind)
                kinds[words(phrase.replace("'", ""))].add(kind)
        return dict(kinds)

    @functools.cached_property
    def topics(self) -> dict[str, list[str]]:
        """The phrases of `[topics]`, as they would stand among words that have spaces around them."""
        return {
            topic: [f" {' '.join(words(each))} ".replace(" * ", "") for each in alternatives(listing)]
            for topic, listing in self._sections("topics")
        }

    @functools.cached_property
    def tables(self) -> dict[str, dict[str, str]]:
        """For each table, what each phrase stands for."""
        tables: dict[str, dict[str, str]] = defaultdict(dict)
        for name, table in self._sections("tables"):
            for meaning, listing in table.items():
                tables[name].update(dict.fromkeys(alternatives(listing), meaning))
        return dict(tables)

    @functools.cached_property
    def grammar(self) -> dict[str, list[str]]:
        grammar: dict[str, list[str]] = defaultdict(list)
        for rule, forms in self._sections("grammar"):
            grammar[rule] += forms
        return dict(grammar)


def runs_by_script(text: str, languages: dict[str, Language]) -> dict[str, list[str]]:
    """The parts of a text that are in a language's own script, for each language that has some."""
    if text.isascii():
        return {}
    found = {code: re.findall(f"[{each.script}]+", text) for code, each in languages.items() if each.script}
    return {code: runs for code, runs in found.items() if runs}


FOLDER = Path(__file__).parent
SHARED = _read(FOLDER / "shared.toml")
LANGUAGES = {
    path.stem: Language(path.stem, _read(path))
    for path in sorted(FOLDER.glob("*.toml"), key=lambda path: (path.stem != "en", path.stem))
    if path.stem != "shared"
}
OTHERS = {code: Language(code, data) for code, data in SHARED["others"].items() if code not in LANGUAGES}
