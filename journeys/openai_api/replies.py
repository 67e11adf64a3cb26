"""Reading a completion's reply from its session's feed, as it is written or long after."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import Any

from django.db.models import Sum

from core.api.sockets import in_thread
from core.errors import Conflict, Refusal
from core.runs import feed
from core.runs.models import FINISHED, Call, Run
from journeys.openai_api.history import digest_of_text
from journeys.openai_api.models import Completion

WAIT_SECONDS = 300


class TooSlow(Refusal):
    status = 504
    code = "timeout"


class Reply:
    """The turn's message, after any that came since the last reply: an operator's, or a slow tool's outcome."""

    def __init__(self, completion: Completion) -> None:
        self.completion, self.id = completion, str(completion.id)
        self.messages: list[str] = []
        self.draft = ""  # what the model has written so far
        self.text = ""  # what has been given out
        self.turn: dict[str, Any] | None = None
        self.usage: dict[str, int] = {}

    async def pieces(self, drafts: bool) -> AsyncIterator[str]:
        """The text, piece by piece. An empty piece only shows that the work goes on."""
        frames: Any = feed.follow(self.completion.run_id, self.completion.begin)
        deadline = time.monotonic() + WAIT_SECONDS
        async with contextlib.aclosing(frames):
            async for frame in frames:
                if frame["type"] == "token" and not drafts:
                    continue
                if end := await self._see(frame):
                    yield self._more(final=True)
                    self.usage = await asyncio.shield(in_thread(self._close)(end))
                    return
                if (more := self._more(final=False)) or frame["type"] == "idle":
                    yield more
                if time.monotonic() > deadline:
                    break
        raise TooSlow("The agent has not answered yet. Send the same request again to go on waiting.")

    async def _see(self, frame: dict[str, Any]) -> int | None:
        """Returns the offset at which the reply ends, once it has."""
        if (
            frame["type"] == "token"
            and frame["meta"].get("turn") == self.id
            and frame["at"] <= len(self.draft)
        ):
            self.draft = self.draft[: frame["at"]] + frame["text"]
        elif frame["type"] == "run" and frame["run"]["status"] in FINISHED:
            raise Conflict(f"The session ended ({frame['run']['status']}) before it answered.")
        elif frame["type"] == "event" and frame["kind"] == "message" and frame["source"] != "customer":
            self.messages, self.draft = [*self.messages, frame["data"]["text"]], ""
        elif frame["type"] == "event" and frame["correlation_id"] == self.id and "turn" in frame["data"]:
            self.turn, end = frame["data"]["turn"], frame["offset"] + 1
            if (
                end >= self.completion.end
                if self.completion.end
                else not await in_thread(self._still_at_work)(end)
            ):
                return end
        return None

    def _still_at_work(self, offset: int) -> bool:
        """A turn that waits for a child run says so and goes on. A client cannot be told later, so wait too."""
        run = Run.objects.get(id=self.completion.run_id)
        if run.state.get("pending", {}).get("id") == self.id:
            return run.status in ("queued", "running")
        return run.events.filter(offset__gte=offset, correlation_id=self.id, kind="message").exists()

    def _more(self, final: bool) -> str:
        whole = "\n\n".join(filter(None, [*self.messages, self.draft.rstrip()]))
        if whole.startswith(self.text):
            more = whole[len(self.text) :]
        else:  # a failed attempt's words cannot be taken back, so the right ones follow them
            more = f"\n\n{self.messages[-1]}" if final and self.messages else ""
        self.text += more
        return more

    def _close(self, end: int) -> dict[str, int]:
        Completion.objects.filter(id=self.id).update(end=end, reply=digest_of_text(self.text))
        calls = Call.objects.filter(run_id=self.completion.run_id, kind="model", key__startswith=self.id)
        sums = calls.aggregate(
            read=Sum("prompt_tokens", default=0), written=Sum("completion_tokens", default=0)
        )
        return {
            "prompt_tokens": sums["read"],
            "completion_tokens": sums["written"],
            "total_tokens": sum(sums.values()),
        }
