"""What a team's run remembers between steps. Messages live in the event log; this holds their numbers."""

import contextlib
import json
from typing import Any

from pydantic import BaseModel

from agents.rules.files import File, one_file, several_files
from agents.rules.schema import Role


class Output(BaseModel):
    """What one action produced. Its files and data are read from the text, so redacting that leaves no copy."""

    action: str
    text: str
    cause_by: str = ""
    send_to: list[str] = []
    is_json: bool = False
    file: str = ""  # the path that it is saved under
    revises: list[str] | None = None  # set if it names its own files: those that the action wrote before
    details: dict[str, Any] = {}  # added to the message: `left_out`, `truncated`, `by`…

    def files(self) -> list[File]:
        if self.revises is not None:
            return several_files(self.text, f"{self.action}.md", self.revises)
        return [one_file(self.file, self.text)] if self.file else []

    def message(self, role: Role) -> dict[str, Any]:
        data = {"text": self.text, "role": role.slug, "name": role.label, "action": self.action}
        structured = {}
        with contextlib.suppress(ValueError):
            structured = {"output": json.loads(self.text)} if self.is_json else {}
        return {**data, "cause_by": self.cause_by, "send_to": self.send_to, **structured, **self.details}


class Turn(BaseModel):
    """One role's work in the round in progress."""

    news: list[int]
    outputs: list[Output] = []
    published: int = 0  # how many of the outputs are in the history already
    action: str = ""  # the one in hand; empty while the model chooses
    taken: int = 0  # how many actions are finished
    items: list[Any] = []  # what is left of the list of an action with `for_each`
    part: str = ""  # the key of the part at work; empty once the turn is over
    attempt: int = 0
    error: str = ""


class Saved(BaseModel):
    """An artifact's newest version."""

    version: int
    digest: str
    role: str
    action: str


class State(BaseModel):
    round: int = 0
    rounds: int = 0  # the most that may be played
    allowance: int = 0  # the rounds that a follow-up adds
    messages: int = 0
    inboxes: dict[str, list[int]] = {}
    heard: dict[str, list[str]] = {}  # the watched causes that each `wait_for: all` role has heard
    latest: dict[str, int] = {}
    visible: dict[str, int] = {}  # `latest` as it was when the round began
    turns: dict[str, Turn] = {}
    routed: dict[str, int] = {}  # how often each route with a limit was taken since the last request
    files: dict[str, Saved] = {}
    windows: dict[str, int] = {}  # each model's context size in tokens, by the name that roles give it
    asked: int = 0  # the limit at which a child run last asked for more rounds
    refused: int = 0  # and the one at which it was told no
