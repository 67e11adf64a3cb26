"""Plain data: what may be stored, sent and given to templates."""

import hashlib
import json
import math
import re
from collections.abc import Iterable
from typing import Any

# For data whose keys only its author knows, such as a tool's arguments. A record of ours gets a class.
JsonObject = dict[str, Any]
Schema = dict[str, Any]  # a JSON Schema

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)


def clean_text(text: str) -> str:
    """Replace what a database refuses: NUL and halves of surrogate pairs."""
    if text.isascii() and "\x00" not in text:  # far quicker than the search, on a long document
        return text
    return UNSTORABLE.sub("\ufffd", text)


def clean(value: Any, hide: Iterable[str] = ()) -> Any:
    """A copy that is strict JSON and storable, with each text in `hide` blanked out."""
    return _clean(value, [secret for secret in hide if len(secret) >= 4])


def _clean(item: Any, secrets: list[str]) -> Any:
    if not isinstance(item, str):
        if item is None or isinstance(item, int):
            return item
        if isinstance(item, dict):
            return {_clean(str(key), secrets): _clean(inner, secrets) for key, inner in item.items()}
        if isinstance(item, (list, tuple, set)):
            return [_clean(inner, secrets) for inner in item]
        if isinstance(item, float):
            return item if math.isfinite(item) else None
    text = UNSTORABLE.sub("\ufffd", str(item))
    for secret in secrets:
        text = text.replace(secret, "[secret]")
    return text


def dumps(value: Any) -> str:
    return _encoder.encode(value)


def digest(value: Any) -> str:
    return hashlib.sha256(clean_text(dumps(value)).encode()).hexdigest()


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
