"""The data of a team's `message` inputs and events."""

from typing import Any, NotRequired

from typing_extensions import TypedDict  # pydantic cannot read the standard one before Python 3.12

from core.llm.truncation import LeftOut

PERSON = "user"  # the `role` of a message from outside the team
APPROVED = "Approved."  # the texts of a person's decision without a comment
REJECTED = "Rejected."


class PostedMessage(TypedDict):
    """The data of an input of the kind `message`: the idea, a follow-up or a person's remark."""

    text: str
    request: NotRequired[bool]  # it starts or reopens the run, with fresh rounds
    rounds: NotRequired[int]
    windows: NotRequired[dict[str, int]]  # each model's context size in tokens
    cause_by: NotRequired[str]
    send_to: NotRequired[list[str]]
    by: NotRequired[str]


class SavedFile(TypedDict):
    path: str
    version: int
    problem: NotRequired[str]


class Details(TypedDict, total=False):
    """What a message has only where it applies."""

    output: Any
    error: str
    by: str  # the person who wrote it
    left_out: LeftOut
    truncated: bool
    overruled: str


class Message(Details):
    text: str
    role: str
    name: str
    cause_by: str
    send_to: list[str]
    action: NotRequired[str]  # missing if it came from outside the team
    round: NotRequired[int]
    files: NotRequired[list[SavedFile]]
