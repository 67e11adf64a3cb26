"""Running rehearsals, each as a session of its own on the real engine."""

import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, cast
from uuid import UUID

from django.conf import settings
from django.db import connection

from core.errors import Refusal
from core.knowledge.hits import Source
from core.runs import control
from core.runs.models import Input, Run
from journeys import runs
from journeys.rehearsals import checks, trials
from journeys.rehearsals.observations import ObservedTurn
from journeys.rehearsals.replies import RehearsedTurn
from journeys.rehearsals.schema import ExpectedTurn, Rehearsal, ToolCall
from journeys.rules.definition.durations import seconds_in
from journeys.rules.rehearsal import RehearsalSetup, Stub
from journeys.rules.state import Conversation

AT_ONCE = 4


@dataclass
class Case:
    rehearsal: Rehearsal
    release: trials.Release
    tools: dict[str, dict[str, Any]] = field(default_factory=dict)


@dataclass
class Outcome:
    slug: str
    name: str
    agent: str
    session: str | None = None
    problems: list[str] = field(default_factory=list)
    turns: list[RehearsedTurn] = field(default_factory=list)
    covered: list[tuple[str, str, int]] = field(default_factory=list)
    called: list[str] = field(default_factory=list)  # tools, in the turns that passed
    refused: list[str] = field(default_factory=list)  # those that a rule refused
    seconds: float = 0

    @property
    def passed(self) -> bool:
        return not self.problems

    def note(self, seen: ObservedTurn, problems: list[str]) -> None:
        """Only the first turn that differs is reported: those after it mostly differ because it did."""
        if not self.passed:
            problems = []
        turn = RehearsedTurn(
            say=seen.say,
            hand_back=seen.hand_back,
            wait=seen.wait,
            start=seen.start,
            reply=seen.reply,
            choices=seen.choices,
            ticks=seen.ticks,
            sources=cast(list[Source], seen.sources),  # as JSON, the way events hold them
            path=seen.path,
            tools=seen.tools,
            problems=problems,
        )
        self.turns.append(turn)
        self.problems += [f"Turn {len(self.turns)}: {problem}" for problem in problems]
        if self.passed:
            self.covered += seen.covered
            self.called += [call["name"] for call in seen.tools if not call.get("refused")]
            self.refused += [call["name"] for call in seen.tools if call.get("refused")]


def _stub(call: ToolCall, turn: int = 0) -> Stub:
    return Stub(**call.model_dump(exclude={"stub", "refused"}), turn=turn)


def _opening(case: Case) -> Conversation:
    item = case.rehearsal
    setup = RehearsalSetup(
        model=item.model,
        today=item.today.isoformat() if item.today else "",
        stubs=[_stub(call) for turn in item.turns for call in turn.stubs],
        lookups=[_stub(call, number) for number, turn in enumerate(item.turns) for call in turn.lookups],
        real_tools=item.real_tools,
        tools=case.tools,
    )
    return Conversation(
        customer=item.customer, variables=item.variables, trial=True, stubs=item.stubs, rehearsal=setup
    )


def _stops_waiting(turn: ExpectedTurn, last: ObservedTurn) -> bool:
    """During a handoff, the one button takes the request back."""
    return [checks.flat(turn.words)] == [checks.flat(label) for label in last.choices]


def _send(run_id: UUID, turn: ExpectedTurn, last: ObservedTurn) -> Input:
    if turn.hand_back and not last.handoff:
        raise Refusal("there is no handoff to end")
    if last.handoff and not (turn.hand_back or _stops_waiting(turn, last)):
        raise Refusal("a person has the conversation")
    if turn.hand_back:
        return runs.hand_back(run_id, "rehearsal")
    if turn.wait:
        return runs.let_time_pass(run_id, seconds_in(turn.wait))
    if turn.start:
        return runs.begin_journey(Run.objects.get(id=run_id), turn.start, turn.given)
    if turn.say:
        return runs.send(run_id, turn.say)
    ids = _button_ids(turn.labels, last)
    if isinstance(turn.press, list):
        return runs.send(run_id, choice=ids)
    return runs.send(run_id, choice=ids[0])


def _button_ids(labels: list[str], last: ObservedTurn) -> list[str]:
    """A label that is given twice stands for the first two buttons that have it."""
    left = list(last.buttons)
    ids = []
    for label in labels:
        button = next((each for each in left if checks.flat(each["label"]) == checks.flat(label)), None)
        if button is None:
            offered = ", ".join(last.choices) or "none"
            raise Refusal(f'there is no button "{label}" to press; the buttons are {offered}')
        if len(labels) > 1 and not button.get("many"):
            raise Refusal(f'"{label}" is not in a tick list, so it cannot be pressed with others')
        left.remove(button)
        ids.append(button["id"])
    return ids


def _play(item: Rehearsal, run_id: UUID, outcome: Outcome) -> None:
    seen = ObservedTurn()
    seconds = settings.REPERTORY_TURN_CALL_SECONDS * 4
    for turn in item.turns:
        try:
            if (answer := trials.wait(_send(run_id, turn, seen), seconds)) is None:
                raise Refusal(f"there was no answer in {seconds:g} seconds; is a worker running?")
        except Refusal as refusal:
            tried = ObservedTurn(say=turn.words, hand_back=turn.hand_back, wait=turn.wait, start=turn.start)
            return outcome.note(tried, [refusal.message])
        seen = answer
        outcome.note(seen, list(checks.problems(turn, seen)))


def owner_of(slug: str) -> str:
    """Who a rehearsal's sessions are started by."""
    return f"rehearsal:{slug}"


def rehearse(case: Case) -> Outcome:
    item = case.rehearsal
    began = time.monotonic()
    outcome = Outcome(item.slug, item.name or item.slug, item.agent)
    launch = trials.launch(item.agent, outcome.name, case.release, _opening(case))
    run = control.start(launch, owner=owner_of(item.slug))
    try:
        _play(item, run.id, outcome)
    finally:
        trials.close(run.id)
    outcome.session = str(run.id)
    outcome.seconds = time.monotonic() - began
    return outcome


def rehearse_all(cases: Iterable[Case]) -> Iterator[Outcome]:
    """Several at a time, with their outcomes in order."""

    def one(case: Case) -> Outcome:
        try:
            return rehearse(case)
        finally:
            connection.close()

    pool = ThreadPoolExecutor(AT_ONCE, "repertory-rehearsal")
    try:
        yield from pool.map(one, cases)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
