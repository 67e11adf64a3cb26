"""Finding the JSON in a model's reply. Its syntax may be mended, but no value is ever changed or picked."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from core.jsonutil import JsonObject

FENCE = re.compile(r"```[a-zA-Z]*\s*(.*?)```", re.DOTALL)
# An object starts with a key. A list counts when it holds structure or starts a line, unlike "see [1]".
START = re.compile(
    r"""\{(?=\s*(?:["'“}]|/[/*]|\w+\s*[:=]))|\[(?=\s*[{\["'])|^[ \t]*\[(?=\s*[-\d\]])""", re.MULTILINE
)
TOKEN = re.compile(
    r"""
    (?P<space>\s+)
    | (?P<comment>//(?![ \t]*[\d(])[^\n]* | /\*.*?\*/)  # "// 5" may be a division
    | (?P<string>"(?:[^"\\]|\\.)*+" | '(?:[^'\\]|\\.)*+')
    | (?P<key>[^\W\d]\w*+(?=\s*:))
    | (?P<word>[\w.+-]+)
    | (?P<sign>.)
    """,
    re.VERBOSE | re.DOTALL,
)
PYTHON_WORDS = {"True": "true", "False": "false", "None": "null"}
LOOSE_PART = re.compile(r"""^\s*,?\s*["']\w+["']\s*:|^\s*,?\s*[}\]]\s*,""")
LITERAL = re.compile(r'\d+|\b(?:true|false|null)\b|"[^"\n]+"')
SECOND_THOUGHT = re.compile(
    r"\b(?:wait|actually|instead|should (?:be|read)|correction|corrected|sorry|oops|i meant?|make (?:that|it)"
    r"|scratch that|on second thought|final answer|(?:real|right|correct) \w+ is)\b|更正|应该是|不对",
    re.IGNORECASE,
)
LIST_MARK = re.compile(r"^\s*\d+[.)]\s", re.MULTILINE)


def strict_json(text: str) -> Any:
    """JSON that has only one reading. Raises ValueError."""
    try:
        return json.loads(
            text, strict=False, object_pairs_hook=_object, parse_float=_finite, parse_constant=_finite
        )
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _object(pairs: list[tuple[str, Any]]) -> JsonObject:
    found: JsonObject = {}
    for key, value in pairs:
        if key in found and repr(found[key]) != repr(value):  # unlike ==, this tells 1 from true
            raise ValueError(f"the key '{key[:100]}' is given twice")
        found[key] = value
    return found


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(f"{text[:100]} is not a JSON number")
    return number


def read_json(text: str) -> Any:
    """The one JSON value in a reply, through prose, fences and slips of syntax.

    Raises ValueError, in words for the model, where that would take a guess.
    """
    try:
        return strict_json(text)
    except json.JSONDecodeError:
        pass
    sources, after = _bracketed(text)
    sources = sources or FENCE.findall(text)
    if not sources:
        raise ValueError("the reply holds no complete JSON object")
    try:
        values = [strict_json(source) for source in sources]
    except json.JSONDecodeError as error:
        near = error.doc[max(0, error.pos - 30) : error.pos + 20]
        raise ValueError(f"the JSON is not valid near `{near}`; write each value out in full") from None
    if len({json.dumps(value, sort_keys=True) for value in values}) > 1:
        raise ValueError("the reply holds several different JSON values; give only the final one")
    new_values = set(LITERAL.findall(LIST_MARK.sub("", after))) - set(LITERAL.findall(sources[0]))
    # What follows may correct the JSON, or be the rest of it.
    if new_values or SECOND_THOUGHT.search(after) or LOOSE_PART.search(after):
        raise ValueError("more follows the JSON; give the final JSON and nothing else")
    return values[0]


def _bracketed(text: str) -> tuple[list[str], str]:
    """Each outermost object or list in strict syntax, and the text after the last."""
    sources = []
    end = 0
    while start := START.search(text, end):
        before = text[end : start.start()]
        if LOOSE_PART.search(before) or "{" in before.rpartition("}")[2]:
            raise ValueError("the JSON's brackets do not match")
        tokens = list(_until_closed(text, start.end() - 1))
        sources.append(_mended(tokens))
        end = tokens[-1].end()
    return sources, text[end:] if sources else ""


def _until_closed(text: str, start: int) -> Iterator[re.Match[str]]:
    depth = 0
    for token in TOKEN.finditer(text, start):
        if token.lastgroup not in ("space", "comment"):
            yield token
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if depth == 0:
            return
    # Closing it here would make a value that was cut short look whole.
    raise ValueError("the reply holds no complete JSON object")


def _mended(tokens: list[re.Match[str]]) -> str:
    pieces: list[str] = []
    for position, token in enumerate(tokens):
        piece = token[0]
        if token.lastgroup == "string":
            piece = _double_quoted(piece)
        elif token.lastgroup == "key":
            piece = f'"{piece}"'
        if piece in ("}", "]") and pieces[-1] == "," and pieces[-2] not in ("{", "["):
            pieces.pop()
        elif _lacks_comma(tokens, position):
            pieces.append(",")
        pieces.append(PYTHON_WORDS.get(piece, piece))
    return " ".join(pieces)  # the spaces keep "1 250" from becoming a number


def _lacks_comma(tokens: list[re.Match[str]], position: int) -> bool:
    """Whether this is a key on a new line, straight after a value."""
    if not 0 < position < len(tokens) - 1 or tokens[position + 1][0] != ":":
        return False
    before = tokens[position - 1]
    return before[0] not in ("{", ",") and "\n" in before.string[before.end() : tokens[position].start()]


def _double_quoted(string: str) -> str:
    swaps = {"\\'": "'", '"': '\\"'}
    inside = re.sub(r'\\.|"', lambda found: swaps.get(found[0], found[0]), string[1:-1], flags=re.DOTALL)
    return f'"{inside}"'
