"""What a step's arguments read: `{{ steps.ID... }}` and `{{ inputs.NAME... }}`."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import jinja2
from jinja2 import nodes

from core.expressions import read_key
from core.jsonutil import dumps
from core.templating import names_in_template

Reference = tuple[Any, ...]  # such as ("steps", "order", "tracking")
OPENING = re.compile(r"\{[{%#]")
_parser = jinja2.Environment()


def is_template(value: Any) -> bool:
    return any(OPENING.search(text) for text in _texts(value))


def references(value: Any) -> list[Reference]:
    """Each name that the templates in a value read, with its fixed keys. Raises `TemplateError`."""
    return [found for text in _texts(value) if OPENING.search(text) for found in _references(text)]


@functools.lru_cache(maxsize=4096)
def _references(source: str) -> tuple[Reference, ...]:
    free = names_in_template(source)
    return tuple(found for found in _chains(_parser.parse(source)) if found[0] in free)


def _chains(node: nodes.Node) -> Iterator[Reference]:
    if chain := _chain(node):
        yield chain
    else:
        for child in node.iter_child_nodes():
            yield from _chains(child)


def _chain(node: nodes.Node) -> Reference | None:
    if isinstance(node, nodes.Name):
        return (node.name,)
    if isinstance(node, nodes.Getattr) and (start := _chain(node.node)):
        return (*start, node.attr)
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) and (start := _chain(node.node)):
        return (*start, node.arg.value)
    return None


def leads_nowhere(value: Any, names: Mapping[str, Any]) -> bool:
    """Whether a template reads a key that is not there, as when a planner guessed at a tool's output."""
    return any(functools.reduce(read_key, found, names) is None for found in references(value))


def respell(value: Any, root: str, names: Mapping[str, str]) -> Any:
    """Point `root.old` and `root['old']` at `root['new']`, for each pair in `names`."""
    if not names:
        return value
    olds = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    pattern = re.compile(rf"""\b{root}(?:\.({olds})(?!\w)|\[\s*['"]({olds})['"]\s*\])""")

    def spelt(match: re.Match[str]) -> str:
        name = names[match[1] or match[2]]
        return f"{root}.{name}" if name.isidentifier() else f"{root}['{name}']"

    return _with_texts(value, lambda text: pattern.sub(spelt, text) if OPENING.search(text) else text)


def rooted(value: Any, ids: Iterable[str]) -> Any:
    """Mend `{{ s1.total }}`, which can only mean `{{ steps.s1.total }}`."""
    names = "|".join(re.escape(id) for id in ids if id not in ("steps", "inputs"))
    pattern = re.compile(r"\{\{\s*" + rf"(?=(?:{names})(?![\w-]))")
    return _with_texts(value, lambda text: pattern.sub("{{ steps.", text)) if names else value


def awkward(names: Iterable[str]) -> dict[str, str]:
    """For `respell`: names that Jinja would misread after a dot, such as `find-order` or `1`."""
    return {name: name for name in names if not name.isidentifier()}


def literal(value: Any) -> Any:
    """A template that gives exactly this value, whatever brackets it holds."""
    return _with_texts(value, lambda text: f"{{{{ {dumps(text)} }}}}" if OPENING.search(text) else text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _with_texts(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
