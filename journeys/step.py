"""A session's step: take one input, and answer what is next in line."""

from typing import Any, cast

from core.llm.transcript import assistant_message
from core.runs.context import Step
from core.runs.models import Input
from core.schema import as_list
from journeys import clock, private
from journeys.models import Session
from journeys.rules import history
from journeys.rules.context import DEFAULT_CONTEXT_TOKENS
from journeys.rules.state import TAKEN, Conversation, Line, QueuedInput, Relay, Turn
from journeys.services import close_call, update_session
from journeys.turn_runner import TurnRunner

PATIENCE_SECONDS = 20  # how long a turn waits for a child run before it tells the customer


def step(step: Step) -> None:
    conversation = Conversation.model_validate(step.state)
    for given in step.inputs:
        _take(step, conversation, given)
    private.notice_dropped(step, conversation)
    only_messages = bool(step.inputs) and all(given.kind == "message" for given in step.inputs)
    # A turn whose tool had to wait tries again on any other input, or when its patience runs out.
    is_waiting = conversation.pending and not conversation.handoff
    if conversation.pending and is_waiting and not only_messages:
        TurnRunner(step, conversation, conversation.pending).carry_on(out_of_patience=not step.inputs)
    elif conversation.backlog and (conversation.handoff or conversation.answered or not conversation.pending):
        _answer(step, conversation, conversation.backlog.pop(0))
    elif not step.inputs:
        clock.queue_due_timer(step, conversation)
    has_new_relay = conversation.relays and conversation.relays[0].asked_in is None
    if conversation.pending and is_waiting and has_new_relay:
        TurnRunner(step, conversation, conversation.pending).relay()
    if conversation.pending and not conversation.answered and not conversation.handoff:
        step.wake_in(PATIENCE_SECONDS, idle=True)
    elif conversation.backlog:
        step.wake_in(0)
    else:
        clock.schedule_wake_up(step, conversation)
    private.drop_unused(step, conversation)
    step.state = conversation.model_dump(mode="json", exclude_defaults=True)


def _queue(conversation: Conversation, given: Input, **more: Any) -> None:
    at = clock.local_time(conversation, given.created_at)
    queued = QueuedInput(id=str(given.id), at=at, text="")
    queued.update(cast(QueuedInput, more))
    conversation.backlog.append(queued)


def _take(step: Step, conversation: Conversation, given: Input) -> None:
    step.correlation_id = str(given.id)
    if given.kind == "message":
        private.unseal(step, conversation, given, clock.local_time(conversation, given.created_at))
        _receive(step, conversation, given)
    elif given.kind == "open":
        private.note_hidden(conversation, given)
        _queue(conversation, given, journey=given.data["journey"], fields=given.data["fields"])
    elif given.kind == "silence":
        _queue(conversation, given, silence=given.data["seconds"], is_pretended=True)
    elif given.kind == "relay":
        conversation.relays.append(Relay(**given.data))
    elif given.kind in ("takeover", "reply"):
        _take_over(step, conversation, given)
    elif given.kind == "handback":
        _hand_back(step, conversation, given)
    elif given.kind == "answer" and _answers_the_handoff(step, conversation, given):
        _write(step, conversation, given)
        _hand_back(step, conversation, given)


def _answers_the_handoff(step: Step, conversation: Conversation, given: Input) -> bool:
    return bool(conversation.handoff) and given.data["question"] == str(step.id_for(conversation.handoff))


def _receive(step: Step, conversation: Conversation, given: Input) -> None:
    """Log a message, and queue it. A button may be named by its id or its label, and a tick list sends several."""
    data: dict[str, Any] = {"text": given.data.get("text") or ""}
    if (choice := given.data.get("choice")) is not None:
        offered = conversation.offered
        named = as_list(choice)
        ids = [offered[name].id if name in offered else name for name in named]
        data["text"] = ", ".join(offered[name].label for name in named if name in offered)
        data["choice"] = ids if isinstance(choice, list) else ids[0]
    logged = data
    if attachment := given.data.get("attachment"):
        data["attachment"] = attachment
        logged = data | {"text": f"[{attachment}] {data['text']}".strip()}
    step.emit("message", logged, source="customer", id=given.id)
    conversation.timers_taken = 0
    _queue(conversation, given, seen=given.data.get("seen"), **data)


def _answer(step: Step, conversation: Conversation, message: QueuedInput) -> None:
    turn = Turn(id=message["id"], text=message["text"], at=message["at"], seen=message.get("seen"))
    runner = TurnRunner(step, conversation, turn)
    pressed = as_list(message.get("choice"))
    if "silence" in message:
        return runner.pass_time(message["silence"], must_answer="is_pretended" in message)
    if conversation.handoff:
        return runner.hear_in_a_handoff(pressed)
    if "journey" in message:
        return runner.open(message["journey"], message["fields"])
    if message.get("attachment"):
        runner.context.tell("text_only")
        if not turn.text:
            return runner.ask_again()
    if conversation.pending:
        runner.hear_while_waiting(pressed)
    else:
        runner.hear(pressed)


def _take_over(step: Step, conversation: Conversation, given: Input) -> None:
    if conversation.handoff != TAKEN or given.kind == "takeover":
        close_call(step, conversation)
        conversation.handoff = TAKEN
        conversation.choices = []
        step.emit("status", {"status": "takeover", "by": given.data["by"]}, source="operator")
        update_session(step, mode=Session.Mode.OPERATOR, operator=given.data["by"][:200], had_operator=True)
    _write(step, conversation, given)


def _write(step: Step, conversation: Conversation, given: Input) -> None:
    if text := given.data.get("text"):
        step.emit("message", {"text": text, "by": given.data["by"]}, source="operator")
        history.remember(conversation, Line(role="agent", text=text), DEFAULT_CONTEXT_TOKENS)
        if conversation.transcript and not conversation.pending:
            conversation.transcript.append(assistant_message(text))


def _hand_back(step: Step, conversation: Conversation, given: Input) -> None:
    update_session(step, mode=Session.Mode.AGENT, operator="", attention="")
    if not conversation.handoff:
        return
    close_call(step, conversation)
    update_session(step, had_operator=True)
    conversation.handoff = ""
    conversation.misses = 0
    conversation.choices = []
    conversation.silence = None
    step.emit("status", {"status": "handback", "by": given.data["by"]}, source="operator")
    if (frame := conversation.frame) and not conversation.pending and frame.phase != "stuck":
        turn = Turn(id=str(given.id), at=clock.local_time(conversation, given.created_at))
        TurnRunner(step, conversation, turn).hand_back()
