"""A session's step: take one input, and answer what is next in line."""

from typing import Any

from django.utils import timezone

from core.runs.context import Step
from core.runs.models import Input
from journeys.models import Session
from journeys.rules import memory, speech
from journeys.rules.conversation import Conversation, Turn
from journeys.services import update_session
from journeys.turn_runner import TurnRunner

PATIENCE_SECONDS = 20  # how long a turn waits for a child run before it tells the customer
TAKEN = "operator"


def step(step: Step) -> None:
    talk = Conversation.model_validate(step.state)
    for given in step.inputs:
        _take(step, talk, given)
    only_messages = bool(step.inputs) and all(given.kind == "message" for given in step.inputs)
    if talk.pending and not talk.handoff and not only_messages:
        TurnRunner(step, talk, talk.pending).carry_on(out_of_patience=not step.inputs)
    elif talk.backlog and (talk.handoff or talk.answered or not talk.pending):
        _answer(step, talk, talk.backlog.pop(0))
    if talk.pending and not talk.answered and not talk.handoff:
        step.wake_in(PATIENCE_SECONDS, idle=True)
    elif talk.backlog:
        step.wake_in(0)
    step.state = talk.model_dump(mode="json", exclude_defaults=True)


def _time(talk: Conversation, given: Input) -> str:
    time = timezone.localtime(given.created_at).isoformat()
    return talk.stage.today + time[10:] if talk.stage and talk.stage.today else time


def _take(step: Step, talk: Conversation, given: Input) -> None:
    step.correlation_id = str(given.id)
    if given.kind == "message":
        choice = given.data.get("choice")
        pressed = next((each for each in talk.choices if choice in (each.id, each.label)), None)
        data: dict[str, Any] = {"text": pressed.label if pressed else given.data.get("text") or ""}
        data |= {} if choice is None else {"choice": pressed.id if pressed else choice}
        step.emit("message", data, source="customer", id=given.id)
        talk.backlog.append({"id": str(given.id), "at": _time(talk, given), **data})
    elif given.kind in ("takeover", "reply"):
        _take_over(step, talk, given)
    elif given.kind == "handback":
        _hand_back(step, talk, given)
    elif given.kind == "answer" and talk.handoff and given.data["question"] == str(step.id_for(talk.handoff)):
        _write(step, talk, given)
        _hand_back(step, talk, given)


def _answer(step: Step, talk: Conversation, message: dict[str, Any]) -> None:
    runner = TurnRunner(step, talk, Turn(id=message["id"], text=message["text"], at=message["at"]))
    if talk.handoff:  # the operator answers
        runner.reply()
    elif talk.pending and not runner.withdraws(talk.pending):
        runner.excuse()
        runner.reply()
    else:
        runner.hear(message.get("choice"))


def _close_call(step: Step, talk: Conversation) -> None:
    question = step.id_for(talk.handoff)
    step.write(lambda: step.run.questions.filter(id=question).update(open=False))


def _take_over(step: Step, talk: Conversation, given: Input) -> None:
    if talk.handoff != TAKEN or given.kind == "takeover":
        _close_call(step, talk)
        talk.handoff, talk.choices = TAKEN, []
        step.emit("status", {"status": "takeover", "by": given.data["by"]}, source="operator")
        update_session(step, mode=Session.Mode.OPERATOR, operator=given.data["by"][:200])
    _write(step, talk, given)


def _write(step: Step, talk: Conversation, given: Input) -> None:
    if text := given.data.get("text"):
        step.emit("message", {"text": text, "by": given.data["by"]}, source="operator")
        memory.remember(talk, "agent", text)


def _hand_back(step: Step, talk: Conversation, given: Input) -> None:
    update_session(step, mode=Session.Mode.AGENT, operator="", attention="")
    if not talk.handoff:
        return
    _close_call(step, talk)
    talk.handoff, talk.misses = "", 0
    step.emit("status", {"status": "handback", "by": given.data["by"]}, source="operator")
    if (frame := talk.frame) and not talk.pending and frame.phase != "stuck":
        runner = TurnRunner(step, talk, Turn(id=str(given.id), at=_time(talk, given)))
        frame.tries = 0
        if frame.phase == "wait":
            speech.repeat_question(runner.scene, frame)
        runner.carry_on()
