"""What a turn does to the world outside the rules: matching, model calls, tools, events and operators."""

import contextlib
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.utils.functional import cached_property

from core import pubsub
from core.jsonutil import digest, dumps
from core.llm.gateway import ModelError, complete
from core.llm.prompts import Prompts
from core.llm.replies import closed_object
from core.llm.targets import Target, choose_each
from core.llm.truncation import fit
from core.matching.embedders import Embedder, embedder_for
from core.matching.index import index_of
from core.matching.ranking import Match, Ranking
from core.runs import journal, status
from core.runs.context import Step
from core.runs.interrupts import BudgetSpent, Suspended
from core.runs.models import Run
from core.tools.calls import Outcome, call_tool
from core.tools.registry import find_tool
from core.tools.specs import ToolSpec
from journeys.models import Session
from journeys.rules.definition.release import Groups
from journeys.rules.scene import Scene
from journeys.rules.stage import HELD_BACK
from journeys.signals import INBOX

PROMPTS = Prompts(__file__)
PROMPTS.environment.filters["fitted"] = lambda value, tokens: fit(
    value if isinstance(value, str) else dumps(value), tokens
)[0]
CACHE_SECONDS = 3600


def update_session(step: Step, **values: Any) -> None:
    step.write(lambda: Session.objects.filter(pk=step.run.id).update(**values))
    step.after(lambda: pubsub.publish(INBOX, {"type": "changed"}))


def _an_object(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ValueError("it is not a JSON object")
    return data


class Services:
    scene: Scene

    def __init__(self, step: Step) -> None:
        self.step = step
        self.alerts: set[str] = set()
        self.ranked = 0

    @cached_property
    def targets(self) -> dict[str, Target | None]:
        chosen = choose_each(**self.scene.script.agent.models.model_dump())
        if self.scene.talk.stage and not self.scene.talk.stage.model:
            chosen |= {"understanding": None, "writing": None}
        had = self.step.observe("models", lambda: [purpose for purpose in chosen if chosen[purpose]])
        # A replay goes by the models that there were, and reaches none of them.
        return {use: (chosen[use] or Target(use, "", "")) if use in had else None for use in chosen}

    @cached_property
    def embedder(self) -> Embedder | None:
        return None if self.step.replaying else embedder_for(self.targets["embedding"])

    @property
    def has_model(self) -> bool:
        return bool(self.targets["understanding"]) and not self.scene.turn.degraded

    def rank(self, name: str, groups: Groups, text: str, limit: int = 10) -> Ranking:
        if not groups:
            return Ranking([], False)
        self.ranked += 1
        key = f"rank/{self.scene.turn.id}/{self.ranked}"
        if key in self.step.observed:  # a replay embeds nothing
            matches, lead = self.step.observed[key]
            return Ranking([Match(*each) for each in matches], True, lead)
        ranking = self._rank(name, groups, text, limit)
        if ranking.semantic:
            self.step.observe(key, lambda: [[astuple(each) for each in ranking.matches], ranking.lead])
        return ranking

    def _rank(self, name: str, groups: Groups, text: str, limit: int) -> Ranking:
        indexes = self.scene.script.indexes
        if name not in indexes:
            indexes[name] = index_of(groups)
        ranking = indexes[name].rank(text, self.embedder, limit)
        if self.targets["embedding"] and not ranking.semantic:
            self.embedder = None  # the provider failed; this turn does not wait for it again
        return ranking

    @contextlib.contextmanager
    def forgiving(self) -> Iterator[None]:
        """If the model fails or the budget is spent, the rest of the turn goes on without it."""
        try:
            yield
        except BudgetSpent:
            self.scene.turn.degraded = "budget"
        except ModelError as error:
            self.scene.turn.degraded = error.kind
            self.alert(str(error), urgent=False)

    def complete(self, key: str, purpose: str, messages: list[dict[str, str]], **options: Any) -> Any:
        target = self.targets[purpose]
        assert target
        seconds = settings.REPERTORY_TURN_CALL_SECONDS
        key = f"{self.scene.turn.id}/{key}"
        return complete(
            self.step,
            key,
            target,
            messages,
            purpose=purpose,
            retries=2,
            repairs=0,
            seconds=seconds,
            **options,
        )

    def ask(self, key: str, prompt: str, schema: dict[str, Any], **values: Any) -> dict[str, Any] | None:
        messages, target = PROMPTS.messages(prompt, **values), self.targets["understanding"]
        assert target
        # The name covers all that the model would see. A decision that holds values stays with its customer.
        shared = f"decision:{digest([target.base_url, target.model, messages, schema])}"
        private = f"{shared}:{digest(self.scene.talk.customer or str(self.step.run.id))[:24]}"
        if (cached := self._cached(key, [shared, private])) is not None:
            self.scene.turn.cached = True
            return cached
        with self.forgiving():
            options = {"schema": closed_object(**schema), "check": _an_object, "lenient": True}
            answer = self.complete(
                key, "understanding", messages, max_tokens=200 + 40 * len(schema), **options
            ).data
            has_values = any(
                value and "null" in schema.get(field, {"type": "null"})["type"]
                for field, value in answer.items()
            )
            name = private if has_values or prompt == "judge" else shared
            self.step.after(lambda: _try(cache.set, name, answer, CACHE_SECONDS))
            return answer
        return None

    def _cached(self, key: str, names: list[str]) -> dict[str, Any] | None:
        key = f"{self.scene.turn.id}/{key}"
        if earlier := journal.find(self.step, f"{key}/cached"):
            return earlier.response
        found = (
            None if self.step.replaying else next(iter((_try(cache.get_many, names) or {}).values()), None)
        )
        if found is None or self.step.run.calls.filter(key=f"{key}#0").exists():
            return None
        return journal.once(self.step, f"{key}/cached", lambda: found)

    def call(self, key: str, tool: str, arguments: dict[str, Any]) -> tuple[Any, str | None]:
        self.scene.turn.approval = f"{key}/{tool}/approval"
        outcome = self._outcome(f"{key}/{tool}", tool, arguments)
        self.scene.turn.refused = outcome.fault == "rejected" and not self.scene.talk.stage
        changed = outcome.customer_variables | outcome.variables
        self.emit("tool_call", outcome.event_data() | ({"variables": changed} if changed else {}))
        self.scene.turn.usage["tool_calls"] = self.scene.turn.usage.get("tool_calls", 0) + 1
        for name, value in outcome.variables.items():
            self.scene.set_variable(name, value)
        for name, value in outcome.customer_variables.items():
            self.scene.set_variable(name, value, for_customer=True)
        return outcome.result, outcome.error

    def _outcome(self, key: str, name: str, arguments: dict[str, Any]) -> Outcome:
        talk, outcome = self.scene.talk, Outcome(name, arguments)
        if stub := talk.stage and talk.stage.answer(name, arguments):
            return Outcome(name, arguments, stub.result, stub.error or None, variables=stub.variables)
        if name in talk.stubs:
            return Outcome(name, arguments, talk.stubs[name])
        own = talk.stage and talk.stage.tools.get(name)
        if not (tool := ToolSpec(**own) if own else find_tool(name)):
            return outcome.failed("failed", f"There is no tool named '{name}'.")
        if talk.stage and name not in talk.stage.real_tools and (tool.approval or not tool.idempotent):
            return outcome.failed("rejected", f"It {HELD_BACK}.")
        known = {"variables": self.scene.variables, "customer_variables": self.scene.customer_variables}
        return call_tool(self.step, key, tool, arguments, retries=0, customer=talk.customer, **known)

    def emit(self, kind: str, data: dict[str, Any]) -> None:
        self.step.emit(kind, data)

    def alert(self, problem: str, urgent: bool = True) -> None:
        """Tell the operator, in the log and in the inbox."""
        if problem in self.alerts:
            return
        self.alerts.add(problem)
        self.emit("status", {"status": "error", "error": problem})
        update_session(self.step, attention=problem[:2000])
        if urgent and not (self.scene.talk.trial or self.step.replaying):
            self.step.write(lambda: status.needs_person.send(Run, run=self.step.run, reason=problem))

    def hand_off(self, reason: str) -> None:
        """Call for a person. It is also a question of the run: answering it replies and hands back."""
        talk = self.scene.talk
        talk.handoff = f"handoff/{self.scene.turn.id}/{talk.frame.length if talk.frame else 0}"
        with contextlib.suppress(Suspended):
            if not talk.stage:
                self.step.ask(talk.handoff, "input", reason, {"handoff": True})
        self.emit("status", {"status": "handoff", "reason": reason})
        update_session(self.step, mode=Session.Mode.WAITING)


def _try(action: Any, *arguments: Any) -> Any:
    """The cache only saves a call, so a turn goes on while it is away."""
    with contextlib.suppress(Exception):
        return action(*arguments)
