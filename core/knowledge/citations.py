"""Showing passages to a model, and reading its citations back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.knowledge import words
from core.knowledge.hits import Hit, Quote, Source
from core.llm.prompts import Prompts
from core.llm.truncation import estimate_tokens

PROMPTS = Prompts(__file__)
PASSAGE_TOKENS = 2500
SUPPORTED = 0.7  # the share of a reply's words that a passage must have to count as its source
FEWEST_WORDS = 2
NUMBERS = r"(?:(?:passages?|sources?)\s*:?\s*)?[#^]?\d{1,3}"
MARK = re.compile(
    rf"[\[【]\s*(?:(?P<word>none|chat)|(?P<numbers>{NUMBERS}(?:\s*(?:[,，、;–-]|and)\s*{NUMBERS})*))"
    r"(?:†[^\]】]*)?\s*[\]】]",
    re.IGNORECASE,
)
MAX_MARK_CHARACTERS = 40
# Code, or a mark with the spaces before it, and the comma that parts it from another.
PIECES = re.compile(
    rf"(?P<kept>```.*?(?:```|\Z)|`[^`\n]*`?)|(?:(?<=[\]】]),)?(?<![ \t])[ \t]*{MARK.pattern}(?!\(http)",
    re.IGNORECASE | re.DOTALL,
)
# The end of an unfinished reply, where it may yet become a mark, or a mark may become a link.
UNSETTLED = re.compile(
    rf"(?:(?<=[\]】]),)?\s*(?:[\[【][^\[【\]】]{{0,{MAX_MARK_CHARACTERS}}}(?:[\]】](?:\([a-z]{{0,3}})?)?)?\Z"
)


@dataclass(frozen=True)
class CitedReply:
    text: str  # without its marks; empty if it was nothing but marks
    cited: tuple[Hit, ...]  # only passages that were shown
    declined: bool  # it said that the passages do not answer, and cited none
    is_chat: bool  # it said that the message needed no passage


def sources_of(hits: Sequence[Hit]) -> list[Source]:
    """Each document once."""
    return list(dict.fromkeys(hit.source for hit in hits))


def passages_prompt(hits: Sequence[Hit], tokens: int = PASSAGE_TOKENS) -> str:
    """The passages, framed as data. Past `tokens`, the later ones are cut to their excerpts, and then left out."""
    texts = [hit.text for hit in hits]
    for place in reversed(range(len(hits))):
        if sum(map(estimate_tokens, texts)) > tokens:
            texts[place] = hits[place].excerpt
    while len(texts) > 1 and sum(map(estimate_tokens, texts)) > tokens:
        texts.pop()
    shown = [
        {
            "number": hit.number,
            "title": _as_data(" / ".join([hit.title, *hit.headings])),
            "text": _as_data(text),
        }
        for hit, text in zip(hits, texts, strict=False)
    ]
    return PROMPTS.text("passages", passages=shown)


def _as_data(text: str) -> str:
    """A passage can neither close its own frame nor hold a mark that would pass for a citation if quoted."""
    unmarked = PIECES.sub(lambda piece: piece["kept"] or f" ({piece['numbers'] or piece['word']})", text)
    return re.sub(r"<(?=\s*/?\s*passage)", "‹", unmarked, flags=re.IGNORECASE)


def read_reply(text: str, hits: Sequence[Hit]) -> CitedReply:
    by_number = {hit.number: hit for hit in hits}
    marks = [piece for piece in PIECES.finditer(text) if not piece["kept"]]
    numbers = [number for mark in marks for number in _numbers(mark["numbers"] or "")]
    cited = tuple(by_number[number] for number in dict.fromkeys(numbers) if number in by_number)
    said = set() if cited else {(mark["word"] or "").lower() for mark in marks}
    return CitedReply(_without_marks(text).strip(), cited, "none" in said, "chat" in said)


def source_by_wording(reply: str, quotes: Sequence[Quote | Hit]) -> Source | None:
    """The document that most of a reply's words are from, if there is one."""
    if not quotes:
        return None
    used = set(words.query_terms(reply))
    if len(used) < FEWEST_WORDS:
        return None
    shares = [len(used.intersection(words.terms(f"{each.source.title} {each.text}"))) for each in quotes]
    if max(shares) < SUPPORTED * len(used):
        return None
    return quotes[shares.index(max(shares))].source


def _numbers(listed: str) -> list[int]:
    found: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*[–-]\s*(\d+))?", listed):
        found += range(int(first), int(last or first) + 1)
    return found


def _without_marks(text: str) -> str:
    return PIECES.sub(lambda piece: piece["kept"] or "", text)


def visible_part(text: str) -> str:
    """What can be shown of a reply that is still being written, given all of it so far.

    The result only ever grows, and is the start of `read_reply(...).text`.
    """
    unsettled = UNSETTLED.search(text, max(len(text.rstrip()) - MAX_MARK_CHARACTERS - 10, 0))
    if unsettled:
        text = text[: unsettled.start()]
    return _without_marks(text).strip()
