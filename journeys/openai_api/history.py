"""A client's messages, and the digests by which a conversation is found again."""

from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from pydantic import BaseModel

from core.errors import Refusal
from core.jsonutil import digest
from journeys.openai_api import open_webui


class ContentPart(BaseModel):
    text: str | None = None  # a picture, a sound or a file has none


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text is not None)
        return self.content or ""

    @property
    def is_all_text(self) -> bool:
        return not isinstance(self.content, list) or all(part.text is not None for part in self.content)


def digest_of_text(text: str) -> str:
    """Clients trim and rewrap what they were told."""
    return digest("".join(text.split()))


@dataclass(frozen=True)
class Point:
    """A user's message, with all that came before it."""

    text: str
    said: str  # the digest of the user's messages up to here
    heard: str  # the digest of the replies before this one
    reply: str  # the digest of what the client says it was told next
    answered: bool  # that reply has some text


@dataclass
class Exchange:
    question: str
    answer: str
    refusal: Refusal | None


def too_long(text: str) -> Refusal | None:
    limit = settings.REPERTORY_MAX_MESSAGE_CHARACTERS
    if len(text) > limit:
        return Refusal(f"A message may have at most {limit:,} characters, and this has {len(text):,}.")
    return None


def _exchange(message: ChatMessage) -> Exchange:
    question = open_webui.question_in(message.text)
    if message.is_all_text:
        refusal = too_long(question)
    else:
        refusal = Refusal("The last message has a picture or a file: agents read text only.")
    return Exchange(question, "", refusal)


def _exchanges(messages: list[ChatMessage]) -> list[Exchange]:
    """System messages play no part, since some clients put the time in them."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    exchanges = []
    for message in spoken:
        if message.role == "user":
            exchanges.append(_exchange(message))
        elif exchanges:
            exchanges[-1].answer += message.text
    if exchanges and exchanges[-1].refusal:
        raise exchanges[-1].refusal
    if not exchanges or spoken[-1].role != "user" or not exchanges[-1].question.strip():
        raise Refusal("The last message must be the user's, and have some text.")
    # Clients go on sending a message that was refused. The agent never heard it.
    return [exchange for exchange in exchanges if not exchange.refusal]


def points(whose: list[str], messages: list[ChatMessage], secret: str = "") -> list[Point]:
    """One for each user message. Without a `secret`, a short one such as a PIN could be guessed from its digest."""
    found = []
    said = digest(whose)
    heard = ""
    for exchange in _exchanges(messages):
        said = digest([said, secret + exchange.question.strip()])
        point = Point(
            text=exchange.question,
            said=said,
            heard=heard,
            reply=digest_of_text(exchange.answer),
            answered=bool(exchange.answer.strip()),
        )
        found.append(point)
        heard = digest([heard, point.reply if point.answered else ""])
    return found
