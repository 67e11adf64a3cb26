"""Fitting a prompt to a model's context: the longest inputs are shortened, then the oldest news goes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from core.templating import TemplateError

LeftOut = list[dict[str, Any]]
SHORTEST = 64  # tokens: less of an input says nothing


def estimate_tokens(text: str) -> int:
    """About 3.5 Latin letters a token, and one for each character of other scripts."""
    wide = (len(text.encode(errors="replace")) - len(text)) // 2
    return int((len(text) - wide) / 3.5) + wide + 1


def fit(text: str, tokens: int) -> tuple[str, int]:
    """Text cut in the middle to about so many tokens, and how many characters were left out."""
    size = estimate_tokens(text)
    if size <= tokens:
        return text, 0
    keep = max(0, int(len(text) * tokens / size) - 40)
    head, tail = keep * 2 // 3, keep // 3
    return f"{text[:head]}\n[… {len(text) - keep:,} characters left out …]\n{text[len(text) - tail :]}", len(
        text
    ) - keep


@dataclass
class Cut:
    """Limits on a prompt's inputs. Each input passes through it, and it notes what it takes away."""

    tokens: int | None = None
    messages: int | None = None
    notes: dict[str, tuple[str, int]] = field(default_factory=dict)  # by a text that shows the input was used

    def __call__(self, label: str, text: str) -> str:
        kept, dropped = fit(text, self.tokens) if self.tokens else (text, 0)
        if dropped:
            self.notes.setdefault(kept.strip(), (label, dropped))
        return kept

    def newest(self, news: list[dict[str, Any]]) -> list[dict[str, Any]]:
        older = news[: -self.messages] if self.messages else []
        if older:
            label = f"the {len(older):,} oldest messages"
            self.notes[news[-1]["text"][:20]] = label, sum(len(message["text"]) for message in older)
        return news[len(older) :]

    def left_out(self, prompt: str) -> LeftOut:
        return [
            {"input": label, "characters": n} for sign, (label, n) in self.notes.items() if sign in prompt
        ]


def fitted(write: Callable[[Cut], str], room: int) -> tuple[str, LeftOut]:
    """What `write` gives under the lightest cut with which it fits so many tokens, and what was left out."""

    def attempt(cut: Cut) -> tuple[str, LeftOut] | None:
        try:
            prompt = write(cut)
        except TemplateError:  # too long to render; any other fault shows again at the end
            return None
        return (prompt, cut.left_out(prompt)) if estimate_tokens(prompt) <= room else None

    found = (
        attempt(Cut())
        or _largest(lambda tokens: attempt(Cut(tokens)), SHORTEST, room)
        or _largest(lambda messages: attempt(Cut(SHORTEST, messages)), 1, room)
    )
    if found:
        return found
    prompt, dropped = fit(write(cut := Cut(SHORTEST, 1)), room)  # the author's own words are too long
    return prompt, [*cut.left_out(prompt), {"input": "prompt", "characters": dropped}]


def _largest(attempt: Callable[[int], Any], low: int, high: int) -> Any:
    """The outcome for about the largest number at which an attempt has one."""
    best = attempt(low)
    while best and high - low > max(1, low // 50):
        middle = (low + high) // 2
        if found := attempt(middle):
            best, low = found, middle
        else:
            high = middle
    return best
