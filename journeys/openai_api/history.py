"""A client's messages, and the digests by which a conversation is found again."""

from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from core.errors import Refusal
from core.jsonutil import digest


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool", "function"]
    content: str = ""

    @field_validator("content", mode="before")
    @classmethod
    def _as_text(cls, content: Any) -> Any:
        if not isinstance(content, list):
            return "" if content is None else content
        if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in content):
            raise ValueError("agents read text only")
        return "\n".join(part["text"] for part in content)


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ChatRequest(BaseModel):
    """Other keys, such as `temperature` and `tools`, are the agent's own business, and are ignored."""

    model: str = Field(max_length=200)
    messages: list[ChatMessage] = Field(min_length=1, max_length=5000)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    user: str | None = Field(None, max_length=200)


def digest_of_text(text: str) -> str:
    """Clients trim and rewrap what they were told."""
    return digest("".join(text.split()))


@dataclass(frozen=True)
class Point:
    """A user's message, with all that came before it."""

    text: str
    said: str
    heard: str
    reply: str = ""  # the digest of what the client says it was told next


def points(whose: list[str], messages: list[ChatMessage]) -> list[Point]:
    """One for each user message. System messages play no part, since some clients put the time in them."""
    turns: list[list[str]] = []
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user" or not spoken[-1].content.strip():
        raise Refusal("The last message must be the user's, and have some text.")
    for message in spoken:
        if message.role == "user":
            turns.append([message.content, ""])
        elif turns:
            turns[-1][1] += message.content
    found, said, heard = [], digest(whose), ""
    for text, answer in turns:
        said = digest([said, text.strip()])
        found.append(Point(text, said, heard, digest_of_text(answer) if answer.strip() else ""))
        heard = digest([heard, found[-1].reply])
    return found
