"""Most templates are only text and names with keys. While every key is there, they need none of Jinja's machinery."""

from collections.abc import Mapping
from typing import Any

from jinja2 import nodes

from core.expressions.keys import MISSING, Path, read_key

Parts = tuple[str | Path, ...]


def parts_of(tree: nodes.Template) -> Parts | None:
    """A template's texts and paths in order, or None if it has anything else."""
    parts: list[str | Path] = []
    for statement in tree.body:
        if not isinstance(statement, nodes.Output):
            return None
        for node in statement.nodes:
            part = node.data if isinstance(node, nodes.TemplateData) else _path(node)
            if part is None:
                return None
            parts.append(part)
    return tuple(parts)


def _path(node: nodes.Node) -> Path | None:
    key: str | int
    match node:
        case nodes.Name(name=name):
            return (name,)
        case (
            nodes.Getattr(node=container, attr=key)
            | nodes.Getitem(node=container, arg=nodes.Const(value=str(key) | int(key)))
        ):
            if start := _path(container):
                return (*start, key)
    return None


def values_of(parts: Parts | None, names: Mapping[str, Any]) -> list[Any] | None:
    """What each part stands for, or None if Jinja has to decide what a missing one means."""
    if parts is None:
        return None
    values = []
    for part in parts:
        if isinstance(part, str):
            values.append(part)
            continue
        value = names.get(str(part[0]), MISSING)
        for key in part[1:]:
            value = read_key(value, key, MISSING)
        if value is MISSING:
            return None
        values.append(value)
    return values
