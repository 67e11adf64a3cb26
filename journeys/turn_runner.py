"""Runs one turn: joins the conversation rules to the engine."""

import contextlib
import logging
from collections.abc import Callable
from datetime import datetime

from core.db import UNAVAILABLE
from core.runs import journal
from core.runs.context import Step
from core.runs.interrupts import Suspended
from core.templating import TemplateError
from journeys import records, reply_writer
from journeys.publishing import script_of
from journeys.rules import cues, frames, language, listening, memory, speech, turn
from journeys.rules.conversation import Conversation, Turn
from journeys.rules.definition.release import is_aside
from journeys.rules.scene import Scene
from journeys.rules.spotting import spot
from journeys.services import Services

log = logging.getLogger(__name__)


class TurnRunner:
    def __init__(self, step: Step, talk: Conversation, current: Turn) -> None:
        self.step, self.talk, self.turn = step, talk, current
        self.services, self.counted = Services(step), len(step.calls)
        self.scene = self.services.scene = Scene(
            script_of(step.run.definition_id), talk, current, self.services
        )
        step.correlation_id = current.id
        if talk.customer and not talk.trial:
            key = f"{current.id}/customer/{step.run.consumed}"
            self.scene.customer_variables = dict(
                journal.once(step, key, lambda: records.customer_variables(talk.customer))
            )
        self.before = dict(talk.variables), dict(self.scene.customer_variables)

    def hear(self, choice_id: str | None) -> None:
        """Answer a message, or a press of the button with this id."""

        def work() -> None:
            choice = next((each for each in self.talk.choices if each.id == choice_id), None)
            if choice_id is None:
                self.talk.language = language.detect(self.turn.text, self.talk.language)
            self._refresh_variables()
            decision = turn.understand(self.scene, choice_id is not None, choice)
            records.understood(self.step, self.scene, decision)
            turn.act(self.scene, decision)
            turn.carry_on(self.scene)

        self._attempt(work)

    def carry_on(self, out_of_patience: bool = False) -> None:
        """Go on from a tool that had to wait, or from a handoff."""
        self._attempt(lambda: turn.carry_on(self.scene), out_of_patience)

    def _attempt(self, work: Callable[[], None], out_of_patience: bool = False) -> None:
        talk, told = self.talk, self.talk.answered
        talk.pending, talk.answered = None, False
        try:
            work()
        except Suspended:
            talk.pending, talk.answered = self.turn, told
            if told or not (out_of_patience or self.waits_for_a_person):
                return self._tally()
            self.excuse()
        except UNAVAILABLE:
            raise
        except Exception as error:  # the session must outlive a fault in one turn
            log.exception("A turn of session %s failed", self.step.run.id)
            self._recover(f"{type(error).__name__}: {error}")
        self.reply()

    def _recover(self, problem: str) -> None:
        if frame := self.talk.frame:
            frames.get_stuck(self.scene, frame, problem)
        else:
            self.services.alert(problem)
            self.scene.tell("stuck")

    @property
    def waits_for_a_person(self) -> bool:
        key = f"{self.turn.id}/waiting/{self.step.run.consumed}"
        return journal.once(self.step, key, self.step.run.questions.filter(open=True).exists)

    def withdraws(self, pending: Turn) -> bool:
        """If the customer objects to a call that has not been approved yet, take it back."""
        frame, heard = self.talk.frame, self.scene.message()
        fields, known = listening.fields_in_play(self.scene)
        changed = any(known.get(name) != value for name, value in spot(heard, fields, known).values.items())
        objects = changed or cues.sense(heard.text).polarity is False or cues.is_correcting(heard.text)
        if not frame or not (objects or cues.beside_stopping(heard.text) is not None):
            return False
        unanswered = self.step.run.questions.filter(id=self.step.id_for(pending.approval), answer=None)
        if not journal.once(self.step, f"{self.turn.id}/withdraw", lambda: unanswered.update(open=False)):
            return False
        frame.phase, frame.confirming = "wait", True
        self.talk.pending, self.talk.answered = None, False
        return True

    def excuse(self) -> None:
        self.scene.tell("pending" if self.waits_for_a_person else "working")
        self.talk.answered = True

    def _refresh_variables(self) -> None:
        now = datetime.fromisoformat(self.turn.at).timestamp()
        for variable in self.scene.script.agent.variables:
            age = now - self.talk.fetched.get(variable.name, 0)
            if not variable.tool or (
                variable.name in self.talk.fetched
                and (variable.fresh_seconds is None or age < variable.fresh_seconds)
            ):
                continue
            with contextlib.suppress(Suspended, TemplateError):  # a turn does not wait for a variable
                value, error = self.services.call(
                    f"{self.turn.id}/variable/{variable.name}",
                    variable.tool,
                    self.scene.fill(variable.args, None),
                )
                if not error:
                    self.scene.set_variable(variable.name, value)
                    self.talk.fetched[variable.name] = now

    def _tally(self) -> None:
        """Count the model calls so far, and keep the variables that changed."""
        calls, self.counted = (
            [call for call in self.step.calls[self.counted :] if call.kind == "model"],
            len(self.step.calls),
        )
        usage, name = self.turn.usage, self.talk.customer
        usage["llm_calls"] = usage.get("llm_calls", 0) + len(calls)
        usage["total_tokens"] = usage.get("total_tokens", 0) + sum(call.tokens for call in calls)
        own, theirs = (
            {key: value for key, value in now.items() if before.get(key) != value}
            for before, now in zip(
                self.before, (self.talk.variables, self.scene.customer_variables), strict=True
            )
        )
        if own or theirs:
            self.services.emit("context_update", {"variables": theirs | own})
        if theirs and self.talk.trial:
            self.talk.variables |= theirs
        elif theirs and not self.step.replaying:
            self.step.write(lambda: records.save_customer(name, theirs))

    def reply(self) -> None:
        """Write and send what there is to say, and close the turn."""
        scene, talk, current = self.scene, self.talk, self.turn
        text = reply_writer.write(self.services, f"write{current.replies or ''}")
        current.degraded = current.degraded or ("budget" if self.step.run.budget_spent else "")
        talk.choices = speech.choices_now(scene)
        choices = [choice.model_dump(include={"id", "label"}) for choice in talk.choices]
        for frame in talk.stack:
            frames.update(scene, frame)
        updates = records.journey_updates(self.step, scene)
        self._tally()
        self._remember(text)
        if text:
            self.step.emit("message", {"text": text, "choices": choices}, source="agent")
        metadata = {
            **{name: current.usage.get(name, 0) for name in ("llm_calls", "tool_calls", "total_tokens")},
            "rung": current.rung,
            "model": current.degraded or ("ok" if self.services.has_model else "none"),
            "handoff": bool(talk.handoff),
            "guidelines": [scene.script.guidelines[n].slug or str(n + 1) for n in current.guidelines],
        }
        closing = {"message": text, "choices": choices, "journey_updates": updates, "metadata": metadata}
        self.step.emit("status", {"status": "ready", "turn": closing})
        current.sayings, current.updates, current.usage, current.replies = [], {}, {}, current.replies + 1

    def _remember(self, text: str) -> None:
        if not self.turn.replies:
            memory.remember(self.talk, "customer", self.turn.text)
        memory.remember(self.talk, "agent", text)
        for update in self.turn.updates.values():
            if update.status == "completed" and not is_aside(update.journey):
                memory.note_finished(self.talk, self.scene.script.graphs[update.journey].title, update.fields)
