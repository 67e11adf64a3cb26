"""Reading a completion's reply from its session's feed, as it is written or long after."""

import asyncio
import contextlib
import time
import uuid
from collections.abc import AsyncIterator
from typing import Any

from django.db import transaction
from django.db.models import Sum
from pydantic import BaseModel

from core import background, pubsub
from core.background import in_thread
from core.errors import Conflict, Refusal
from core.runs import feed
from core.runs.models import FINISHED, Call, Run
from journeys import turn_events
from journeys.models import Session
from journeys.openai_api import holders
from journeys.openai_api.history import digest_of_text
from journeys.openai_api.models import Completion
from journeys.replies import Button

WAIT_SECONDS = 300


class TooSlow(Refusal):
    status = 504
    code = "timeout"


class SessionDetails(BaseModel):
    """What OpenAI's forms have no place for."""

    session: str | None = None
    choices: list[Button] | None = None
    sources: list[dict[str, str | None]] = []


class Reply:
    """A reply whose text is known from the start. It has no session."""

    def __init__(self, text: str = "") -> None:
        self.id = uuid.uuid4()
        self.created = int(time.time())
        self.text = text  # what has been given out
        self.details = SessionDetails()
        self.tokens_read = 0
        self.tokens_written = 0

    async def pieces(self, drafts: bool) -> AsyncIterator[str]:
        """The text, piece by piece. An empty piece only shows that the work goes on."""
        yield self.text

    async def finish(self) -> None:
        async for _ in self.pieces(drafts=False):
            pass


class AgentReply(Reply):
    """The turn's message, after any that came since the last reply: an operator's, or a slow tool's outcome."""

    def __init__(self, completion: Completion) -> None:
        super().__init__()
        self.completion = completion
        self.id = completion.id
        self.created = int(completion.created_at.timestamp())
        self.details.session = str(completion.run_id)
        self.messages: list[str] = []
        self.draft = ""  # what the model has written so far
        self.closed = False

    async def pieces(self, drafts: bool) -> AsyncIterator[str]:
        try:
            async for piece in self._follow(drafts):
                yield piece
        finally:
            if drafts and self.text and not self.closed:  # the client has left with the beginning
                background.submit(in_thread(self._note_given)(None))

    async def _follow(self, drafts: bool) -> AsyncIterator[str]:
        frames: Any = feed.follow(self.completion.run_id, self.completion.begin)
        deadline = time.monotonic() + WAIT_SECONDS
        async with contextlib.aclosing(frames):
            async for frame in frames:
                if frame["type"] == "token" and not drafts:
                    continue
                if end := await self._take_frame(frame):
                    last = self._new_text(final=True)
                    self.closed = True
                    await asyncio.shield(in_thread(self._close)(end))
                    yield last
                    return
                if (more := self._new_text(final=False)) or frame["type"] == "idle":
                    yield more
                if time.monotonic() > deadline:
                    break
            else:
                if not pubsub.closing.is_set():
                    raise Conflict("The session was deleted before it answered.")
        raise TooSlow(
            "The agent has not answered yet. To go on waiting, send the same request again, "
            "with the same 'user' or Idempotency-Key."
        )

    async def _take_frame(self, frame: feed.Frame) -> int | None:
        """Add a frame to the reply. Returns the offset at which the reply ends, once it has."""
        if frame["type"] == "token":
            if frame["meta"].get("turn") == str(self.id) and frame["at"] <= len(self.draft):
                self.draft = self.draft[: frame["at"]] + frame["text"]
        elif frame["type"] == "run" and frame["run"]["status"] in FINISHED:
            raise Conflict(f"The session ended ({frame['run']['status']}) before it answered.")
        elif frame["type"] != "event":
            return None
        elif frame["kind"] == "message" and frame["source"] != "customer":
            self.messages.append(frame["data"]["text"])
            self.details.sources += frame["data"].get("sources", [])
            self.draft = ""
        elif frame["correlation_id"] == str(self.id) and (turn := turn_events.turn_of(frame)):
            self.details.choices = turn["choices"]
            end = frame["offset"] + 1
            if await self._is_over(end):
                return end
        return None

    async def _is_over(self, offset: int) -> bool:
        if self.completion.end:
            return offset >= self.completion.end
        return not await in_thread(self._is_turn_unfinished)(offset)

    def _is_turn_unfinished(self, offset: int) -> bool:
        """A turn that waits for a child run says so and goes on. A client cannot be told later, so wait too."""
        run = Run.objects.filter(id=self.completion.run_id).first()
        if run is None:
            return False
        if run.state.get("pending", {}).get("id") == str(self.id):
            return run.status in ("queued", "running")
        return run.events.filter(offset__gte=offset, correlation_id=str(self.id), kind="message").exists()

    def _new_text(self, final: bool) -> str:
        """What the client has not been given yet. It counts as given from here on."""
        whole = "\n\n".join(filter(None, [*self.messages, self.draft.rstrip()]))
        if whole.startswith(self.text):
            more = whole[len(self.text) :]
        elif final and self.messages:
            more = f"\n\n{self.messages[-1]}"  # a failed attempt's words cannot be taken back
        else:
            more = ""
        self.text += more
        return more

    @transaction.atomic
    def _note_given(self, end: int | None) -> None:
        """Store the digest of the text that a client now holds. With no `end`, the reply was cut short."""
        completion = self.completion
        completion.reply = digest_of_text(self.text)
        unsaved = Completion.objects.filter(id=self.id).exclude(end=end, reply=completion.reply)
        if end is None:
            unsaved = unsaved.filter(end=None)
        named = Session.objects.filter(pk=completion.run_id).exclude(customer="")
        if unsaved.update(end=end, reply=completion.reply) and not named.exists():
            holders.add(completion)

    def _close(self, end: int) -> None:
        self._note_given(end)
        completion = self.completion
        calls = Call.objects.filter(run_id=completion.run_id, kind="model", key__startswith=str(self.id))
        sums = calls.aggregate(
            read=Sum("prompt_tokens", default=0), written=Sum("completion_tokens", default=0)
        )
        self.tokens_read = sums["read"]
        self.tokens_written = sums["written"]
