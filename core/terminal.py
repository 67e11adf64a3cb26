"""Watching a run from the terminal."""

import json
import sys
from collections.abc import Callable
from typing import Any

from core import pubsub
from core.errors import Conflict, Refusal
from core.runs import control, events
from core.runs.models import Event, Question, Run, Status


class Printer:
    """Prints streamed text as it comes, one stream at a time, and does not repeat it when its event follows."""

    def __init__(self, wanted: Callable[[dict[str, Any]], bool] = lambda frame: True) -> None:
        self.wanted = wanted
        self.stream = ""  # the one being printed
        self.text = ""  # what has been printed of it

    def token(self, frame: dict[str, Any]) -> None:
        if not self.stream and frame["at"] == 0 and self.wanted(frame):
            self.stream = frame["stream"]
        if frame["stream"] == self.stream and frame["at"] <= len(self.text):
            whole = self.text[: frame["at"]] + frame["text"]
            print(self._unprinted(whole), end="", flush=True)
            self.text = whole

    def line(self, text: str) -> None:
        print(self._unprinted(text), flush=True)
        self.stream = ""
        self.text = ""

    def _unprinted(self, text: str) -> str:
        """The rest of the text; or all of it on a new line, if it does not begin as what was printed."""
        if text.startswith(self.text):
            return text.removeprefix(self.text)
        return f"\n{text}"


def plainly(event: Event) -> str | None:
    if event.kind == "tool_call":
        return f"· {event.data['tool_name']} {event.data.get('error') or 'done'}"
    if event.kind == "message":
        return event.data.get("text")
    return None


def follow(
    run: Run,
    show: Callable[[Event], str | None] = plainly,
    offset: int = 0,
    until: Callable[[Event], bool] = lambda event: False,
    streams: Callable[[dict[str, Any]], bool] = lambda frame: True,
) -> Run:
    """Print the lines that `show` makes of events, and ask the run's questions, until it ends or pauses.

    It also returns at an event that `until` accepts, or at a question when there is no input to read.
    Live text is printed if `streams` accepts its frames. Ctrl-C cancels the run.
    """
    printer = Printer(streams)
    try:
        with pubsub.watch(run.topic) as take:
            while True:
                run.refresh_from_db()
                found = events.read(run.id, offset)
                for event in found:
                    offset += 1
                    if (text := show(event)) is not None:
                        printer.line(text)
                    if until(event):
                        return run
                if len(found) == events.PAGE:
                    continue
                if run.finished or run.status == Status.PAUSED:
                    return run
                if run.status == Status.WAITING:
                    for question in control.open_questions(run):
                        if not _ask(run, question):
                            return run
                while (frames := take(events.POLL_SECONDS)) and _print_tokens(printer, frames):
                    pass
    except KeyboardInterrupt:
        control.cancel(run.id)
        raise


def _print_tokens(printer: Printer, frames: list[dict[str, Any]]) -> bool:
    """Whether they were all tokens, so that the database has nothing new."""
    tokens = [frame for frame in frames if frame["type"] == "token"]
    for frame in tokens:
        printer.token(frame)
    return len(tokens) == len(frames)


def _read_answer(run: Run, question: Question) -> None:
    decisions = control.DECISIONS.get(Question.Kind(question.kind))
    if not decisions:
        control.answer(run.id, question.id, by="terminal", text=input(f"{question.prompt} > ").strip())
        return
    said = input(f"{question.prompt} [{'/'.join(decisions)}] > ").strip()
    result = None
    if said == "succeeded":
        result = json.loads(input("Its result, as JSON > ") or "null")
    decision, _, comment = said.partition(" ")  # as in "reject it is too long"
    control.answer(run.id, question.id, by="terminal", decision=decision, text=comment or None, result=result)


def _ask(run: Run, question: Question) -> bool:
    """Ask until an answer is accepted. False if there is no input left to read."""
    while True:
        try:
            _read_answer(run, question)
        except EOFError:
            print(f"\nRun {run.id} waits for an answer. Give it on the run's page.", file=sys.stderr)
            return False
        except Conflict:
            pass  # someone else answered first
        except (Refusal, ValueError) as error:
            print(error, file=sys.stderr)
            continue
        return True
