"""Runs one turn: joins the conversation rules to the engine."""

import contextlib
import logging
import weakref
from collections.abc import Callable
from dataclasses import asdict
from datetime import datetime
from typing import Any

from core.db import UNAVAILABLE
from core.runs import journal
from core.runs.context import Step
from core.runs.interrupts import Suspended
from core.templating import TemplateError
from core.tools.gate import Consent
from journeys import clock, records
from journeys.publishing import load_release
from journeys.replies import TurnMetadata
from journeys.rules import pipeline
from journeys.rules.commands import Understanding
from journeys.rules.context import Context
from journeys.rules.definition.durations import as_duration
from journeys.rules.definition.schema import Variable
from journeys.rules.flow import batches, frames, handoffs, openings, relays, replies
from journeys.rules.private.flow import asks_for_a_sensitive_value
from journeys.rules.questions import open_question
from journeys.rules.state import Conversation, PlannedCall, Turn
from journeys.services import Services, update_session
from journeys.turn_events import ClosedTurn, VisitUpdate

log = logging.getLogger(__name__)


class TurnRunner:
    def __init__(self, step: Step, conversation: Conversation, turn: Turn) -> None:
        self.step = step
        self.conversation = conversation
        self.turn = turn
        self.services = Services(step)
        release = load_release(step.run.definition_id)
        # Each refers to the other. With one reference weak, a turn is freed without the garbage collector.
        self.context = Context(release, conversation, turn, weakref.proxy(self.services))
        self.services.context = self.context
        step.correlation_id = turn.id
        if conversation.customer and not conversation.trial:
            key = f"{turn.id}/customer/{step.run.consumed}"
            stored = journal.once(step, key, lambda: records.customer_variables(conversation.customer))
            self.context.customer_variables = dict(stored)
        self.calls_counted = len(step.calls)
        self.variables_before = dict(conversation.variables)
        self.customer_variables_before = dict(self.context.customer_variables)

    def hear(self, pressed: list[str]) -> None:
        """Answer a message, or a press of the buttons with these ids."""

        def work() -> None:
            self._refresh_variables()
            pipeline.hear(self.context, pressed)

        self._attempt(work)

    def hear_while_waiting(self, pressed: list[str]) -> None:
        """A message came while a call waits. It may take the call back; otherwise it is asked to wait too."""
        if self.conversation.relays:
            return self._answer_relay(pipeline.understand(self.context, pressed))
        if self.waits_for_a_person:
            understanding = pipeline.understand(self.context, pressed)
            if pipeline.withdraws(self.context, understanding):
                return self._attempt(lambda: pipeline.act(self.context, understanding))
        self.ask_to_wait()
        self.reply()

    def hear_in_a_handoff(self, pressed: list[str]) -> None:
        """The message is for the operator, unless it takes the request back or gives the address asked for."""
        context = self.context
        if not handoffs.is_waiting(self.conversation):
            return self.reply()
        if handoffs.takes_it_back(context, pressed):
            self.services.end_handoff()
            if not self.conversation.pending:
                return self._attempt(lambda: pipeline.go_on_without_a_person(context))
            context.tell("no_person")
        elif self.conversation.asked_for_address and (address := handoffs.address_in(context)):
            self.conversation.gave_address = True
            update_session(self.step, address=address)
            self.services.emit("status", {"status": "address", "address": address})
            context.tell("address_noted", address=address)
        return self.reply()

    def open(self, journey: str, fields: dict[str, Any]) -> None:
        """Speak first."""
        self.turn.cue = "You begin the conversation."
        self.turn.reason = "the session was opened with it"
        self.services.emit("status", {"status": "opened", "journey": journey, "fields": fields})

        def work() -> None:
            self._refresh_variables()
            openings.begin(self.context, journey, fields)
            pipeline.carry_on(self.context)

        self._attempt(work)

    def pass_time(self, seconds: float, must_answer: bool) -> None:
        """So much more silence has passed. The first timer within it fires."""
        conversation = self.conversation
        marks = clock.add_silence(self.step, conversation, seconds)
        silence_event = len(self.step.events)
        lasted = marks[0] if marks and not must_answer else seconds
        waiting = {"for_a_person": True} if conversation.handoff else {}
        self.services.emit("status", {"status": "silence", "after": as_duration(lasted), **waiting})
        if marks and not conversation.handoff:
            self._refresh_variables()
        if pipeline.fire_timer(self.context, marks):
            if conversation.handoff:
                return self.reply()
            return self.carry_on()
        if not must_answer:
            del self.step.events[silence_event]  # no timer fired, so there is no turn to show
            return self._record_usage()
        silence = conversation.current_silence
        self.turn.choices = conversation.choices
        self.reply()
        if silence:  # that reply had no words, so the silence goes on
            silence.began_with = conversation.last_word
        return None

    def ask_again(self) -> None:
        """The message had no words: the open question stands, with its buttons."""
        frame = self.conversation.frame
        if frame and not self.conversation.pending and open_question(self.context).is_open:
            replies.repeat_question(self.context, frame)
        self.turn.choices = self.conversation.choices
        self.reply()

    def relay(self) -> None:
        """Ask the customer about a call that a child run wants to make."""
        relays.ask(self.context)
        self.conversation.answered = True
        self.reply()

    def _answer_relay(self, understanding: Understanding) -> None:
        self.services.record(understanding)
        if not relays.answer(self.context, understanding):
            return self.reply()
        # This turn takes the place of the one that started the child run, and waits for it in its stead.
        waiting = self.conversation.pending
        assert waiting
        own = self.turn.model_dump(include={"id", "text", "at", "seen", "rung", "reason", "replies"})
        self.conversation.pending = waiting.model_copy(update=own | {"choices": []})
        self.conversation.answered = False
        self.conversation.choices = []
        return None

    def carry_on(self, out_of_patience: bool = False) -> None:
        """Go on from a timer, or from a tool that had to wait."""
        self._attempt(lambda: pipeline.carry_on(self.context), out_of_patience)

    def hand_back(self) -> None:
        self._attempt(lambda: pipeline.hand_back(self.context))

    def _attempt(self, work: Callable[[], None], out_of_patience: bool = False) -> None:
        """Do a turn's work and reply. If a tool has to wait, the turn is kept as `pending` instead."""
        conversation = self.conversation
        told = conversation.answered
        conversation.pending = None
        conversation.answered = False
        try:
            work()
        except Suspended:
            conversation.pending = self.turn
            conversation.answered = told
            if told or not (out_of_patience or self.waits_for_a_person):
                return self._record_usage()
            self.ask_to_wait()
            return self.reply()
        except UNAVAILABLE:
            raise
        except Exception as error:  # the session must outlive a fault in one turn
            log.exception("A turn of session %s failed", self.step.run.id)
            self._recover(f"{type(error).__name__}: {error}")
        conversation.relays = []
        self.reply()

    def _recover(self, problem: str) -> None:
        if frame := self.conversation.frame:
            frames.get_stuck(self.context, frame, problem)
        else:
            self.services.alert(problem)
            self.context.tell("stuck")

    @property
    def waits_for_a_person(self) -> bool:
        key = f"{self.turn.id}/waiting/{self.step.run.consumed}"
        return journal.once(self.step, key, self.step.run.questions.filter(open=True).exists)

    def ask_to_wait(self) -> None:
        self.context.tell("pending" if self.waits_for_a_person else "working")
        self.conversation.answered = True

    def _is_stale(self, variable: Variable, now: float) -> bool:
        fetched = self.conversation.fetched.get(variable.name)
        if not variable.tool or variable.name in self.conversation.signed:
            return False
        if fetched is None:
            return True
        return variable.fresh_seconds is not None and now - fetched >= variable.fresh_seconds

    def _refresh_variables(self) -> None:
        now = datetime.fromisoformat(self.turn.at).timestamp()
        for variable in self.context.release.agent.variables:
            if not self._is_stale(variable, now):
                continue
            with contextlib.suppress(Suspended, TemplateError):  # a turn does not wait for a variable
                call = PlannedCall(tool=variable.tool, arguments=self.context.fill(variable.args, None))
                key = f"{self.turn.id}/variable/{variable.name}/{variable.tool}"
                batches.make(self.context, call, key, Consent(shown=True), {})
                self.turn.results = []  # the model sees the variable
                if not call.error:
                    self.context.set_variable(variable.name, call.result)
                    self.conversation.fetched[variable.name] = now

    def _record_usage(self) -> None:
        """Count the model calls so far, and keep the variables that changed."""
        calls = [call for call in self.step.calls[self.calls_counted :] if call.kind == "model"]
        self.calls_counted = len(self.step.calls)
        usage = self.turn.usage
        usage["llm_calls"] = usage.get("llm_calls", 0) + len(calls)
        usage["total_tokens"] = usage.get("total_tokens", 0) + sum(call.tokens for call in calls)
        of_session = _changed(self.variables_before, self.conversation.variables)
        of_customer = _changed(self.customer_variables_before, self.context.customer_variables)
        if of_session or of_customer:
            self.services.emit("context_update", {"variables": of_customer | of_session})
        if of_customer and self.conversation.trial:
            self.conversation.variables |= of_customer
        elif of_customer and not self.step.replaying:
            self.step.write(lambda: records.save_customer(self.conversation.customer, of_customer))

    def reply(self) -> None:
        """Write and send what there is to say, and close the turn."""
        conversation = self.conversation
        turn = self.turn
        was_unfinished = conversation.unfinished
        text = pipeline.reply(self.context)
        # A journey that an older release began has the mark on its session's row alone.
        ended = [each for each in turn.updates.values() if each.status in ("completed", "cancelled")]
        if conversation.unfinished != was_unfinished or any(each.length > len(each.passed) for each in ended):
            records.note_unfinished(self.step, conversation.unfinished)
        updates = records.journey_updates(self.step, self.context)
        self._record_usage()
        self._send(text, updates)
        turn.begin_next_reply()

    def _send(self, text: str, updates: list[VisitUpdate]) -> None:
        choices = [choice.public() for choice in self.conversation.choices]
        # These keys are left out when empty, so that turns from before they existed replay the same.
        optional: dict[str, Any] = {}
        if sources := self.turn.sources or self.services.library.sources_from_tools(text):
            optional["sources"] = [asdict(source) for source in sources]
        if asks_for_a_sensitive_value(self.context):
            optional["sensitive"] = True
        if text:
            self.step.emit("message", {"text": text, "choices": choices, **optional}, source="agent")
        closed = ClosedTurn(message=text, choices=choices, journey_updates=updates, metadata=self._metadata())
        self.step.emit("status", {"status": "ready", "turn": {**closed, **optional}})

    def _metadata(self) -> TurnMetadata:
        turn = self.turn
        guidelines = self.context.release.guidelines
        return TurnMetadata(
            llm_calls=turn.usage.get("llm_calls", 0),
            tool_calls=turn.usage.get("tool_calls", 0),
            total_tokens=turn.usage.get("total_tokens", 0),
            rung=turn.rung,
            model=turn.degraded or ("ok" if self.services.has_model else "none"),
            handoff=bool(self.conversation.handoff),
            guidelines=[guidelines[number].slug or str(number + 1) for number in turn.guidelines],
        )


def _changed(before: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in now.items() if before.get(name) != value}
