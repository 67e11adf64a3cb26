"""Reading YAML and JSON that came from outside, within limits and with line numbers."""

import codecs
import itertools
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml
from django.conf import settings

from core.errors import Invalid, Path, Problem, TooLarge
from core.jsonutil import UNSTORABLE

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# YAML 1.2's words only: `yes`, `no`, `on`, dates, times and numbers with leading zeros stay text.
WORDS = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
WHOLE = re.compile(r"-?(0|[1-9][0-9]{0,29})")
DECIMAL = re.compile(r"-?(0|[1-9][0-9]{0,29})\.[0-9]{1,30}([eE][-+][0-9]{1,2})?")
FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```", re.DOTALL)  # as copied from a chat or a README
CONTAINERS = (dict, list)
HINTS = {
    "\t": "indent with spaces, not tabs",
    ":\xa0|^ *\xa0": "replace the no-break spaces, which come from web pages, with plain ones",
    r"^\s*//": "a comment begins with #, not //",
}


class SpeltNumber(float):
    """A number such as 3.10, which keeps its spelling for a place where only text fits."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling

    def __str__(self) -> str:
        return self.spelling


def _decimal(spelling: str) -> float:
    number = float(spelling)
    return number if repr(number) == spelling else SpeltNumber(spelling)


def _scalar(text: str) -> Any:
    """The value of YAML text that has no quotes."""
    if WHOLE.fullmatch(text):
        return int(text)
    if DECIMAL.fullmatch(text):
        return _decimal(text)
    return WORDS.get(text, text)


def _refuse(message: str, line: int | None = None) -> Invalid:
    return Invalid([Problem((), message, line)])


def decode(raw: bytes) -> str:
    """Text from UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    encoding = json.detect_encoding(raw) if len(raw) > 1 else "utf-8"
    try:
        return codecs.decode(raw, encoding).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise _refuse("this is not UTF-8 or UTF-16 text; save the file as UTF-8", line) from None


def _too_deep(line: int | None = None) -> Invalid:
    return _refuse(f"it is nested too deeply: the limit is {settings.REPERTORY_MAX_DEPTH} levels", line)


def check_size(size: int, limit: int, what: str = "") -> None:
    if size > limit:
        raise TooLarge(f"It is too large{what}: the limit is {limit / 2**20:.0f} MB.")


def _check_values(value: Any) -> None:
    """Level by level, which is several times quicker than recursion on a large document."""
    level = [value]
    for depth in itertools.count(1):
        containers = [item for item in level if isinstance(item, CONTAINERS)]
        if containers and depth > settings.REPERTORY_MAX_DEPTH:
            raise _too_deep()
        _check_text("".join([item for item in level if type(item) is str]))
        if not all(math.isfinite(item) for item in level if isinstance(item, float)):
            raise _refuse("numbers must be finite")
        if not containers:
            return
        level = []
        for container in containers:
            level += container
            if isinstance(container, dict):
                level += container.values()


def _check_text(text: str) -> None:
    if UNSTORABLE.search(text):
        raise _refuse("text cannot hold a NUL character or half of a surrogate pair")


def read_json(raw: bytes | str, decimal: Callable[[str], float] = float) -> Any:
    try:
        value = json.loads(raw if isinstance(raw, str) else decode(raw), parse_float=decimal)
    except RecursionError:
        raise _too_deep() from None
    except ValueError as error:
        raise _refuse(
            f"this is not valid JSON: {getattr(error, 'msg', error)}", getattr(error, "lineno", None)
        ) from None
    _check_values(value)
    return value


@dataclass
class Source:
    """A document's data, and the line where each part of it begins."""

    data: Any
    lines: dict[Path, int] = field(default_factory=dict)

    def locate(self, problem: Problem) -> Problem:
        paths = (problem.path[:length] for length in range(len(problem.path), -1, -1))
        line = next((self.lines[path] for path in paths if path in self.lines), None)
        return Problem(problem.path, problem.message, problem.line or line)


class Builder:
    """Builds plain data from the parser's events, counting each alias at its expanded size."""

    def __init__(self, text: str, limit: int, keeps_lines: bool) -> None:
        self.events = yaml.parse(text, LOADER)
        self.limit = limit
        self.keeps_lines = keeps_lines
        self.max_depth = settings.REPERTORY_MAX_DEPTH
        self.lines: dict[Path, int] = {}
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.size = self.deepest = 0

    def document(self) -> Source:
        found = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                found.append(self.value(event, ()))
                if found[-1] is not None and sum(each is not None for each in found) > 1:
                    raise _refuse("a file holds one document; remove the '---'", event.start_mark.line)  # type: ignore[union-attr]
        return Source(next((each for each in found if each is not None), None), self.lines)

    def value(self, event: Any, path: Path) -> Any:
        line = event.start_mark.line + 1
        before = self.size
        outer = self.deepest
        if self.keeps_lines:
            self.lines.setdefault(path, line)
        self.deepest = len(path)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise _refuse(f"the alias *{event.anchor} is not defined above", line)
            value, size, depth = self.anchors[event.anchor or ""]
            self.size += size
            self.deepest = len(path) + depth
        elif len(path) > self.max_depth:
            raise _too_deep(line)
        elif event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise _refuse(f"tags such as {event.tag} are not allowed; put the text in quotes", line)
        else:
            value = self.fresh(event, path)
            if event.anchor:
                self.anchors[event.anchor] = (value, self.size - before, self.deepest - len(path))
        if self.deepest > self.max_depth:
            raise _too_deep(line)
        self.deepest = max(outer, self.deepest)
        check_size(self.size, self.limit, " once its aliases are expanded")
        return value

    def fresh(self, event: Any, path: Path) -> Any:
        self.size += 1
        if isinstance(event, yaml.MappingStartEvent):
            return self.mapping(path)
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[Any] = []
            while not isinstance(inner := next(self.events), yaml.SequenceEndEvent):
                items.append(self.value(inner, (*path, len(items))))
            return items
        text = event.value
        self.size += len(text)
        _check_text(text)
        if event.style or event.tag:
            return text
        return _scalar(text)

    def mapping(self, path: Path) -> dict[str, Any]:
        own: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            line = event.start_mark.line + 1  # type: ignore[union-attr]
            if not isinstance(event, yaml.ScalarEvent):
                raise _refuse("a key must be text; a value that starts with {{ needs quotes around it", line)
            if event.value in own:
                raise Invalid([Problem((*path, event.value), f"the key '{event.value}' appears twice", line)])
            _check_text(event.value)
            self.size += len(event.value)
            if self.keeps_lines or event.value == "<<":
                self.lines[*path, event.value] = line
            own[event.value] = self.value(next(self.events), (*path, event.value))
        merged = own.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise Invalid([Problem(path, "'<<' merges keys and values only", self.lines[*path, "<<"])])
            own = {**inherited, **own}
        return own


def read(raw: bytes | str) -> Source:
    """A YAML or JSON document. Raises `Invalid` or `TooLarge`."""
    limit = settings.REPERTORY_MAX_BUNDLE_BYTES
    text = _content(raw, limit)
    data = _as_json(text)
    if data is None:
        return _read_yaml(text, limit)
    try:
        return Source(data, _read_yaml(text.replace("\t", " ").replace("\\u", "\\\\u"), limit).lines)
    except Invalid as invalid:
        if "appears twice" in invalid.message:
            raise
        return Source(data)


def read_large(raw: bytes | str) -> Any:
    """The data of a document that a program wrote, which may be ten times a bundle's size. No lines are kept."""
    limit = settings.REPERTORY_MAX_DOCUMENT_BYTES
    text = _content(raw, limit)
    return _as_json(text) or _read_yaml(text, limit, keeps_lines=False).data


def _content(raw: bytes | str, limit: int) -> str:
    text = raw if isinstance(raw, str) else decode(raw)
    check_size(len(text.encode(errors="replace")), limit)
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    if fenced := FENCED.fullmatch(text.rstrip()):
        return fenced[1] + fenced[2]
    return text


def _as_json(text: str) -> Any:
    try:
        return read_json(text, _decimal) if text.lstrip().startswith("{") else None
    except Invalid:
        return None  # it may be YAML's flow style; if not, that parser names the line too


def _read_yaml(text: str, limit: int, keeps_lines: bool = True) -> Source:
    try:
        return Builder(text, limit, keeps_lines).document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        if "nesting depth" in str(error.problem):  # the scanner reads ahead, and has a limit of its own
            raise _too_deep(line) from None
        near = "\n".join(text.split("\n")[max(0, line - 3) : line]) if line else ""
        hints = "".join(f"; {hint}" for sign, hint in HINTS.items() if re.search(sign, near, re.MULTILINE))
        began = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
        raise _refuse(f"{error.problem}{began}{hints}", line) from None
    except (yaml.YAMLError, UnicodeError) as error:
        control = re.search("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff]", text)
        line = text.count("\n", 0, control.start()) + 1 if control else None
        raise _refuse(f"this is not readable YAML: {str(error).splitlines()[0]}", line) from None
