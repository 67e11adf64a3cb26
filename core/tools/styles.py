"""Writing lists and objects in an address or a form, in the styles that OpenAPI defines."""

from collections.abc import Collection, Iterator
from typing import Any, Literal
from urllib.parse import quote, quote_plus

from core.jsonutil import JsonObject, dumps
from core.schema import Shape
from core.templating import as_text
from core.tools.specs import ToolError

DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


class Style(Shape):
    style: Literal[
        "form", "spaceDelimited", "pipeDelimited", "tabDelimited", "deepObject", "simple", "label", "matrix", "json"
    ] = "form"  # fmt: skip
    explode: bool | None = None

    @property
    def explodes(self) -> bool:
        """Whether each item gets a name of its own."""
        return self.style == "form" if self.explode is None else self.explode


def form_encoded(values: JsonObject, styles: dict[str, Style], reserved: Collection[str]) -> str:
    """A query or a form. No key of an object may become one of the `reserved` names."""
    pairs = []
    for name, value in values.items():
        if value is not None:
            pairs += _pairs(name, value, styles.get(name), reserved)
    return "&".join(f"{quote_plus(name)}={text}" for name, text in pairs)


def _pairs(name: str, value: Any, style: Style | None, reserved: Collection[str]) -> list[tuple[str, str]]:
    """Names, and values that are already escaped."""
    if style and style.style == "json":
        return [(name, quote_plus(dumps(value)))]
    if not isinstance(value, list | dict) or (style is None and isinstance(value, dict)):
        return [(name, quote_plus(as_text(value)))]
    if style and style.style == "deepObject":
        return list(_nested(name, value))
    if style and not style.explodes:
        return [(name, _joined(name, _flat(value), style))] if value else []
    if isinstance(value, list):
        return [(name, quote_plus(as_text(item))) for item in value if item is not None]
    # Otherwise a key could stand in for an argument that was checked, bound or approved.
    if taken := [key for key in value if key != name and key in reserved]:
        raise ToolError(f"'{name}' cannot hold the key '{taken[0]}', which is another parameter's name.")
    return [pair for key, item in value.items() if item is not None for pair in _pairs(key, item, None, ())]


def _nested(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if "[" in str(key) or "]" in str(key):
                raise ToolError(f"A key in '{name}' cannot hold a square bracket.")
            yield from _nested(f"{name}[{key}]", item)
    elif value is not None:
        yield name, quote_plus(as_text(value))


def _flat(value: list[Any] | JsonObject) -> list[str]:
    """A list's items, or an object's keys and values in turn."""
    if isinstance(value, list):
        return [as_text(item) for item in value if item is not None]
    return [text for key, item in value.items() if item is not None for text in (key, as_text(item))]


def _joined(name: str, items: list[str], style: Style) -> str:
    delimiter = DELIMITERS.get(style.style)
    if delimiter is None:
        return ",".join(quote_plus(item) for item in items)
    if any(delimiter in item for item in items):  # escaped, it would look the same as one between items
        raise ToolError(f"An item of '{name}' cannot hold {delimiter!r}, which separates its items.")
    return quote(delimiter.join(items), safe="")


def path_encoded(name: str, value: Any, style: Style | None) -> str:
    """What takes the place of `{name}` in an address."""
    if style is None:
        return quote(as_text(value), safe="")
    if style.style == "json":
        return quote(dumps(value), safe="")
    texts = _flat(value if isinstance(value, list | dict) else [value])
    if style.style in DELIMITERS:
        return _joined(name, texts, style)
    items = [quote(text, safe="") for text in texts]
    is_keyed = style.explodes and isinstance(value, dict)
    if is_keyed:
        items = [f"{key}={item}" for key, item in zip(items[::2], items[1::2], strict=True)]
    if not style.explodes:
        items = [",".join(items)]
    if style.style == "label":
        return "".join(f".{item}" for item in items)
    if style.style == "matrix":
        lead = ";" if is_keyed else f";{name}="
        return "".join(lead + item for item in items)
    return ",".join(items)
