"""What a team's run remembers between steps. Messages live in the event log; this holds their numbers."""

import contextlib
import json
from typing import Any

from pydantic import BaseModel

from agents.rules.files.extraction import one_file, several_files
from agents.rules.messages import Details, Message
from agents.rules.paths import confine
from agents.rules.schema import Role

# Steps in format 1, which release 1.0.0 wrote, check no files and call tools without the shared loop.
# They must still do just that when they are redone, replayed or forked.
FORMAT = 2


class Output(BaseModel):
    """What one action produced."""

    action: str
    text: str
    cause_by: str = ""
    send_to: list[str] = []
    is_json: bool = False
    file: str = ""  # the path that the text is saved under
    file_name: str = ""  # that path as its template gave it
    written: dict[str, str] = {}  # the files of an action that names its own
    revises: list[str] | None = None  # format 1 had this instead: the action's earlier files
    details: Details = {}

    def files(self) -> dict[str, str]:
        if self.file:
            return {self.file: one_file(self.file, self.text)}
        if self.revises is None:
            return self.written
        found = several_files(self.text, dict.fromkeys(self.revises, ""), self.revises)
        return found or {whole_reply_path(self.action): self.text}

    def message(self, role: Role) -> Message:
        message = Message(
            text=self.text,
            role=role.slug,
            name=role.label,
            action=self.action,
            cause_by=self.cause_by,
            send_to=self.send_to,
            **self.details,
        )
        if self.is_json:
            with contextlib.suppress(ValueError):  # it has been redacted
                message["output"] = json.loads(self.text)
        return message


def whole_reply_path(action: str) -> str:
    """Where a reply is kept that should have held files, and holds none."""
    return confine(f"{action}.md")


class Turn(BaseModel):
    """One role's work in the round in progress."""

    news: list[int]
    requirement: int = 0  # the number of the requirement that the work answers
    outputs: list[Output] = []
    published: int = 0  # how many of the outputs are in the history already
    action: str = ""  # the current one; empty while the model chooses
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
    problem: str = ""  # why it does not parse
    loads: list[str] = []  # a page's local scripts and style sheets


class State(BaseModel):
    format: int = 1
    round: int = 0
    rounds: int = 0  # the most that may be played
    allowance: int = 0  # the rounds that a follow-up adds
    messages: int = 0
    requirement: int = 0  # the number of the newest: the idea, or a later one
    latest: dict[str, int] = {}
    visible: dict[str, int] = {}  # `latest` as it was when the round began
    routed: dict[str, int] = {}  # how often each route with a limit was taken since the last request
    files: dict[str, Saved] = {}
    windows: dict[str, int] = {}  # each model's context size in tokens, by the name that roles give it
    exit_codes: dict[str, int] = {}  # of each command's last run, by its action's name
    asked: int = 0  # the limit at which a child run last asked for more rounds
    refused: int = 0  # and the one at which it was told no
    just_forked: bool = False

    # By role:
    inboxes: dict[str, list[int]] = {}
    turns: dict[str, Turn] = {}
    requirements: dict[str, int] = {}  # the newest requirement to reach it, directly or through others
    briefs: dict[str, dict[str, int]] = {}  # the newest message of each cause that it has heard
    remarks: dict[str, list[int]] = {}  # what people have posted to it since the newest requirement
    heard: dict[str, list[str]] = {}  # for a join: the watched causes that it has heard
    expected: dict[str, list[str]] = {}  # for a join: the causes that a posted message may yet renew
    rejections: dict[str, int] = {}  # a rejection in its last turn that no role heard

    @property
    def is_busy(self) -> bool:
        return any(turn.part for turn in self.turns.values())
