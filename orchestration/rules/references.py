"""Finding and rewriting the references in a step: `steps.ID...`, `inputs.NAME...` and `item...`."""

import keyword
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from core.expressions import Path
from core.expressions.keys import write_path
from core.jsonutil import dumps

OPENING = re.compile(r"\{[{%#]")
ROOTS = ("steps", "inputs", "item", "now")


def is_template(value: Any) -> bool:
    return any(OPENING.search(text) for text in texts_in(value))


def keys_under(root: str, paths: Iterable[Path]) -> list[str]:
    """The steps, or the inputs, that some paths begin with."""
    return list(dict.fromkeys(str(path[1]) for path in paths if path[0] == root and path[1:]))


def reference_to(path: Path) -> str:
    return f"{{{{ {write_path(path)} }}}}"


def places_of(wanted: Any, value: Any, path: Path) -> Iterator[Path]:
    """Where a value is found. Lists are not searched: picking an item is a judgement, to be made anew each time."""
    if value == wanted and isinstance(value, bool) == isinstance(wanted, bool):
        yield path
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from places_of(wanted, item, (*path, key))


def respell_source(source: str, root: str, names: Mapping[str, str]) -> str:
    """Point `root.old` and `root['old']` at `root['new']`, for each pair in `names`."""
    olds = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"""\b{root}(?:\.({olds})(?!\w)|\[\s*['"]({olds})['"]\s*\])""")

    def spelt(match: re.Match[str]) -> str:
        name = names[match[1] or match[2]]
        if name.isidentifier() and not keyword.iskeyword(name):
            return f"{root}.{name}"
        return f"{root}['{name}']"

    return pattern.sub(spelt, source)


def respell(value: Any, root: str, names: Mapping[str, str]) -> Any:
    return with_texts(value, lambda text: respell_source(text, root, names) if OPENING.search(text) else text)


def with_steps_prefix(value: Any, ids: Iterable[str]) -> Any:
    """Mend `{{ s1.total }}`, which can only mean `{{ steps.s1.total }}`."""
    names = "|".join(re.escape(id) for id in ids if id not in ROOTS)
    if not names:
        return value
    pattern = re.compile(r"\{\{\s*" + rf"(?=(?:{names})(?![\w(-]))")
    return with_texts(value, lambda text: pattern.sub("{{ steps.", text))


def unsafe_after_dot(names: Iterable[str]) -> dict[str, str]:
    """For `respell`: names that would be misread after a dot, such as `find-order`, `1` or `from`."""
    return {name: name for name in names if not name.isidentifier() or keyword.iskeyword(name)}


def literal(value: Any) -> Any:
    """A template that gives exactly this value, whatever brackets it holds."""
    return with_texts(value, lambda text: f"{{{{ {dumps(text)} }}}}" if OPENING.search(text) else text)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from texts_in(item)


def with_texts(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
