"""What a turn does to the world outside the rules: matching, model calls, tools, events and operators."""

import contextlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.utils.functional import cached_property

from core.errors import Refusal
from core.jsonutil import digest, dumps
from core.llm.client import CallOptions, ModelClient
from core.llm.gateway import ModelError
from core.llm.replies import closed_object
from core.llm.targets import Target, choose_each
from core.llm.transcript import Tool, ToolCall
from core.matching.embedders import Embedder, embedder_for
from core.matching.index import index_of
from core.matching.ranking import Match, Ranking
from core.private import store
from core.runs import control, erasure, journal, status
from core.runs.context import Step
from core.runs.interrupts import BudgetSpent, Suspended
from core.runs.models import Run
from core.tools.calls import Outcome, Staging, call_tool, look_up_together
from core.tools.gate import Caller, Consent
from core.tools.registry import find_tool
from core.tools.specs import ToolSpec
from journeys import records, reply_writer, tool_loop
from journeys.library import Library
from journeys.models import Session
from journeys.prompting import PROMPTS
from journeys.rules.commands import Understanding
from journeys.rules.context import Context
from journeys.rules.definition.release import Groups
from journeys.rules.rehearsal import HELD_BACK
from journeys.rules.state import Conversation, Frame, PlannedCall, Relay
from journeys.signals import refresh_inbox

CACHE_SECONDS = 3600
MAX_TOKENS = 400
TO_GET_BACK_TO = (
    "They stopped waiting, but left an address and were told that someone would get back to them."
)
# A model's answer that has only commands such as "start refund" or "yes", and so none of a customer's words.
HOLDS_NO_VALUE = re.compile(r"(((start|take|rule) \S+|[a-z]+)(\n|$))+")


def update_session(step: Step, **values: Any) -> None:
    step.write(lambda: Session.objects.filter(pk=step.run.id).update(**values))
    step.after(refresh_inbox)


def close_call(step: Step, conversation: Conversation) -> None:
    question = step.id_for(conversation.handoff)
    step.write(lambda: step.run.questions.filter(id=question).update(open=False))


def _an_object(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    return data


def _as_text(answer: Any) -> str:
    return answer if isinstance(answer, str) else dumps(answer)


def caller_of(context: Context, session: str) -> Caller:
    conversation = context.conversation
    return Caller(
        variables=context.variables,
        customer_variables=context.customer_variables,
        customer=conversation.customer,
        languages=(conversation.language, context.release.agent.language),
        fixed=context.fixed_variables,
        now=context.turn.at if conversation.pretended_day else "",
        has_customer=True,
        private_session=session if context.release.is_private else "",
    )


class Services:
    context: Context

    def __init__(self, step: Step) -> None:
        self.step = step
        self.alerts: set[str] = set()
        self.needs_a_stub: dict[str, bool] = {}

    @cached_property
    def targets(self) -> dict[str, Target | None]:
        chosen = choose_each(**self.context.release.agent.models.model_dump())
        rehearsal = self.context.conversation.rehearsal
        if rehearsal and not rehearsal.model:
            chosen |= {"understanding": None, "writing": None}
        had = self.step.observe("models", lambda: [purpose for purpose in chosen if chosen[purpose]])
        # A replay goes by the models that there were, and reaches none of them.
        targets: dict[str, Target | None] = dict.fromkeys(chosen)
        for purpose in had:
            targets[purpose] = chosen[purpose] or Target(purpose, "", "")
        return targets

    @cached_property
    def embedder(self) -> Embedder | None:
        return None if self.step.replaying else embedder_for(self.targets["embedding"])

    @cached_property
    def library(self) -> Library:
        return Library(self.step, self.context)

    @property
    def has_model(self) -> bool:
        return bool(self.targets["understanding"]) and not self.context.turn.degraded

    @property
    def has_writer(self) -> bool:
        is_fluid = self.context.release.agent.replies != "strict"
        return is_fluid and bool(self.targets["writing"]) and not self.context.turn.degraded

    @cached_property
    def model_context(self) -> int:
        sizes = [
            target.context_tokens for use, target in self.targets.items() if target and use != "embedding"
        ]
        if not sizes:
            return Target.context_tokens
        return self.step.observe("context", lambda: min(sizes))

    def rank(self, name: str, groups: Groups, text: str, limit: int = 10, embed: bool = True) -> Ranking:
        if not groups:
            return Ranking([], False)
        key = f"rank/{digest([name, text, limit])[:16]}"
        if key in self.step.observed:  # a replay embeds nothing
            matches, lead = self.step.observed[key]
            return Ranking([Match(*each) for each in matches], True, lead)
        indexes = self.context.release.indexes
        if name not in indexes:
            indexes[name] = index_of(groups)
        if not embed:
            return indexes[name].rank(text, None, limit)
        ranking = indexes[name].rank(text, self.embedder, limit)
        if ranking.semantic:
            self.step.observe(key, lambda: [[list(each) for each in ranking.matches], ranking.lead])
        elif self.targets["embedding"]:
            self.embedder = None  # the provider failed; this turn does not wait for it again
        return ranking

    @contextlib.contextmanager
    def tolerating_model_failure(self) -> Iterator[None]:
        """If the model fails or the budget is spent, the rest of the turn goes on without it."""
        try:
            yield
        except BudgetSpent:
            self.context.turn.degraded = "budget"
        except ModelError as error:
            self.context.turn.degraded = error.kind
            self.alert(str(error), urgent=False)

    def model(self, purpose: str) -> ModelClient:
        """A customer is waiting, so a call has a deadline and a bad reply is not sent back for repair."""
        target = self.targets[purpose]
        assert target
        seconds = settings.REPERTORY_TURN_CALL_SECONDS
        defaults = CallOptions(purpose=purpose, retries=2, repairs=0, seconds=seconds)
        return ModelClient(self.step, target, defaults, key_prefix=f"{self.context.turn.id}/")

    def ask(self, prompt: str, key: str, **values: Any) -> str | None:
        return self._decide(key, PROMPTS.messages(prompt, **values))

    def choose(self, prompt: str, key: str, options: dict[str, str], **values: Any) -> str | None:
        schema = closed_object(holds={"type": "string", "enum": [*options, "none"]})
        messages = PROMPTS.messages(prompt, options=options, **values)
        answer = self._decide(key, messages, schema=schema, check=_an_object, lenient=True)
        return str(json.loads(answer).get("holds")) if answer else None

    def _decide(self, key: str, messages: list[dict[str, str]], **options: Any) -> str | None:
        """The model's answer as text. The same prompt gets the same answer for a while, without a call."""
        target = self.targets["understanding"]
        assert target
        # The name covers all that the model would see. A decision that holds values stays with its customer.
        shared = f"commands:{digest([target.base_url, target.model, messages])}"
        private = f"{shared}:{digest(self.context.conversation.customer or str(self.step.run.id))[:24]}"
        if (cached := self._cached(key, [shared, private])) is not None:
            self.context.turn.cached = True
            return _as_text(cached)
        with self.tolerating_model_failure():
            reply = self.model("understanding").ask(key, messages, max_tokens=MAX_TOKENS, **options)
            answer = _as_text(reply.data)
            name = shared if HOLDS_NO_VALUE.fullmatch(answer) else private
            self.step.after(
                lambda: _ignoring_errors(erasure.cache_for, self.step.run.id, name, answer, CACHE_SECONDS)
            )
            return answer
        return None

    def _cached(self, key: str, names: list[str]) -> Any:
        key = f"{self.context.turn.id}/{key}"
        if earlier := journal.find(self.step, f"{key}/cached"):
            return earlier.response
        if self.step.replaying:
            return None
        answers = _ignoring_errors(cache.get_many, names) or {}
        found = next(iter(answers.values()), None)
        # A step that is redone keeps to the call that it has already made.
        if found is None or self.step.run.calls.filter(key=f"{key}#0").exists():
            return None
        return journal.once(self.step, f"{key}/cached", lambda: found)

    def call(self, key: str, tool: str, arguments: dict[str, Any], consent: Consent) -> Outcome:
        spec = self._find(tool)
        if spec is None:
            missing = Outcome(tool, arguments).failed("failed", f"There is no tool named '{tool}'.")
            return self._stand_in(tool, arguments, is_lookup=False) or missing
        staging = Staging(self._find, self._stand_in)
        outcome = call_tool(
            self.step,
            key,
            spec,
            arguments,
            retries=0,
            caller=caller_of(self.context, str(self.step.run.id)),
            consent=consent,
            staging=staging,
        )
        self.library.note_call(spec, outcome)
        return outcome

    def look_up_together(self, calls: list[tuple[str, PlannedCall]]) -> None:
        if len(calls) > 1 and not self.context.conversation.trial:
            found = [(key, find_tool(call.tool), call.arguments) for key, call in calls]
            look_up_together(self.step, found, caller_of(self.context, str(self.step.run.id)))

    def converse(
        self, frame: Frame, tools: list[Tool], respond: Callable[[list[ToolCall]], bool], steps: int
    ) -> str:
        target = self.targets["writing"]
        assert target
        with self.tolerating_model_failure():
            return tool_loop.converse(self.step, self.context, target, frame, tools, respond, steps)
        return ""

    def write_reply(self) -> str:
        text = reply_writer.write(self)
        if self.step.run.budget_spent and not self.context.turn.degraded:
            self.context.turn.degraded = "budget"
        return text

    def record(self, understanding: Understanding) -> None:
        records.understood(self.step, self.context, understanding)

    def holds_privately(self, condition: str, names: dict[str, Any]) -> bool:
        return store.holds(self.step, self.step.run.id, condition, names)

    def answer_child(self, relay: Relay, agreed: bool) -> None:
        def answer() -> None:
            decision = "approve" if agreed else "reject"
            text = None if agreed else f'They said: "{self.context.turn.text}"'
            with contextlib.suppress(Refusal):  # the run has ended, or an operator has answered for them
                control.answer(relay.run, relay.id, decision=decision, text=text, by="customer")

        journal.once(self.step, f"{self.context.turn.id}/relay", answer)

    def _find(self, name: str) -> ToolSpec | None:
        conversation = self.context.conversation
        rehearsal = conversation.rehearsal
        own = rehearsal and rehearsal.tools.get(name)
        tool = ToolSpec(**own) if own else find_tool(name)
        is_pretended = name in conversation.stubs or (rehearsal and name not in rehearsal.real_tools)
        if tool and is_pretended:
            # No operator is called to a rehearsal: what would need one is stubbed or held back.
            self.needs_a_stub[name] = bool(tool.approval) or not tool.idempotent
            return replace(tool, approval=False)
        return tool

    def _stand_in(self, name: str, arguments: dict[str, Any], is_lookup: bool) -> Outcome | None:
        conversation = self.context.conversation
        rehearsal = conversation.rehearsal
        if stub := rehearsal and rehearsal.answer(name, arguments, conversation.replies, is_lookup):
            fault = "failed" if stub.error else ""
            return Outcome(name, arguments, stub.result, stub.error or None, fault, variables=stub.variables)
        if name in conversation.stubs:
            return Outcome(name, arguments, conversation.stubs[name])
        if self.needs_a_stub.get(name):
            return Outcome(name, arguments).failed("rejected", f"It {HELD_BACK}.")
        return None

    def withdraw(self) -> bool:
        unanswered = self.step.run.questions.filter(kind="approval", open=True, answer=None)
        name = f"{self.context.turn.id}/withdraw"
        return bool(journal.once(self.step, name, lambda: unanswered.update(open=False)))

    def emit(self, kind: str, data: dict[str, Any]) -> None:
        self.step.emit(kind, data)

    def alert(self, problem: str, urgent: bool = True) -> None:
        """Tell the operator, in the log and in the inbox."""
        if problem in self.alerts:
            return
        self.alerts.add(problem)
        self.emit("status", {"status": "error", "error": problem})
        update_session(self.step, attention=problem[:2000])
        if urgent and not (self.context.conversation.trial or self.step.replaying):
            self.step.write(lambda: status.needs_person.send(Run, run=self.step.run, reason=problem))

    def end_handoff(self) -> None:
        """The customer no longer wants a person."""
        close_call(self.step, self.context.conversation)
        self.context.conversation.handoff = ""
        self.context.conversation.misses = 0
        self.emit("status", {"status": "handback", "by": "customer"})
        update_session(self.step, mode=Session.Mode.AGENT)
        if self.context.conversation.gave_address:
            update_session(self.step, attention=TO_GET_BACK_TO)

    def hand_off(self, reason: str) -> None:
        """Call for a person. It is also a question of the run: answering it replies and hands back."""
        conversation = self.context.conversation
        path_length = conversation.frame.length if conversation.frame else 0
        conversation.handoff = f"handoff/{self.context.turn.id}/{path_length}"
        conversation.asked_for_address = False
        conversation.gave_address = False
        with contextlib.suppress(Suspended):
            if not conversation.rehearsal:
                self.step.ask(conversation.handoff, "input", reason, {"handoff": True})
        self.emit("status", {"status": "handoff", "reason": reason})
        update_session(self.step, mode=Session.Mode.WAITING)


def _ignoring_errors(action: Any, *arguments: Any) -> Any:
    """The cache only saves a call, so a turn goes on while it is away."""
    with contextlib.suppress(Exception):
        return action(*arguments)
