"""Open states: the model talks and calls tools until it has met the state's goal. The gate holds all the while."""

from collections.abc import Callable
from typing import Any

from core.llm.transcript import Tool, ToolCall, ToolResult, add_results
from core.tools.gate import Consent
from journeys.rules import transcript
from journeys.rules.commands import Source
from journeys.rules.context import Context
from journeys.rules.definition.graph import ToolFacts, describe
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.fields import Slot, coerce, never_a_yes, problem_with
from journeys.rules.flow import batches, buttons, frames, knowledge, replies, transitions
from journeys.rules.state import Batch, Frame, PlannedCall, Saying
from journeys.rules.understanding import forks

Action = Callable[[ToolCall], ToolResult]

JSON_TYPES = ("integer", "number", "boolean")
FORMATS = {"date": "as 2030-01-31", "time": "as 19:30", "phone": "as +12025550143"}


def enter(context: Context, frame: Frame) -> None:
    """Let the model go on from where the conversation is."""
    state = context.state(frame)
    frame.confirming = False
    if frame.batch and not _run(context, frame):
        return _ask_to_confirm(context, frame)
    if state.fills and all(frame.fields.get(name) is not None for name in state.fills):
        frame.phase = "leave"
        return None
    if not context.services.has_writer:
        return _without_a_model(context, frame)
    transcript.bring_up_to_date(context)
    loop = Loop(context, frame)
    steps = (state.max_steps or context.release.agent.max_steps) - context.turn.steps
    text = context.services.converse(frame, loop.tools(), loop.respond, max(steps, 0))
    if text:
        text = knowledge.settle_open_reply(context, text)
        context.turn.sayings.append(Saying(text=text, is_the_models=True))
        _wait(context, frame)
    elif frame.batch:
        _ask_to_confirm(context, frame)
    elif loop.leaves:
        _leave(context, frame, loop.edge)
    elif context.conversation.handoff:
        _wait(context, frame)
    elif context.turn.degraded:
        _without_a_model(context, frame)
    else:
        context.report(frame, "the model was still calling tools when its 'max_steps' ran out")
        context.tell("too_many_steps")
        _offer_a_person(context, frame)


def _wait(context: Context, frame: Frame) -> None:
    """An agent's own tools need no frame between turns: the transcript has it all."""
    frame.phase = "wait"
    if is_hidden_journey(frame.journey):
        frames.finish(context, frame)


def _leave(context: Context, frame: Frame, edge: int | None) -> None:
    frame.phase = "leave"
    frame.anchor = frame.state
    frame.trail[-1].guessed = True
    context.turn.progress += 1
    if edge is not None:
        transitions.assign(context, frame)
        chosen = transitions.Chosen(edge, "model", "the model left the open state", verified=False)
        transitions.follow(context, frame, chosen)


def _without_a_model(context: Context, frame: Frame) -> None:
    confirmed = context.turn.confirmed
    if confirmed and all(call.done and not call.error for call in confirmed):
        context.tell("went_through")  # the model failed only after the calls, and cannot say so itself
        return _wait(context, frame)
    is_answered = knowledge.answer_for_the_model(context)
    if reply := context.words(context.state(frame).reply, frame):
        context.turn.sayings.append(Saying(text=reply))
    if reply or is_answered:
        return _wait(context, frame)
    context.turn.sayings.append(Saying(text=replies.fallback_line(context, "no_words")))
    return _offer_a_person(context, frame)


def _offer_a_person(context: Context, frame: Frame) -> None:
    if context.release.agent.handoff:
        context.tell("offer_person")
        context.turn.choices = buttons.for_person(context)
    _wait(context, frame)


def _run(context: Context, frame: Frame) -> bool:
    """Make the calls of one step, and tell the model their results. False if the customer must be asked first."""
    batch = frame.batch
    assert batch
    unanswered = [call for call in batch.calls if not call.done]
    context.turn.confirmed += [call for call in unanswered if call.agreed]
    context.services.look_up_together([(batches.key_of(batch, call), call) for call in unanswered])
    try:
        finished = batches.run(context, batch, Consent(by_model=True))
    finally:  # a call may have to wait for a person
        for call in (each for each in unanswered if each.done):
            frame.keep_result(call.result, call.error, call.arguments)
            result = ToolResult(ToolCall(call.id, call.tool, call.arguments), call.result, call.error)
            add_results(context.conversation.transcript, [result])
    if finished:
        frame.batch = None
    return finished


def _ask_to_confirm(context: Context, frame: Frame) -> None:
    """If the model only repeats the calls that were just dropped, it has taken the customer's words for a yes."""
    assert frame.batch
    turn = context.turn
    waiting = [call for call in frame.batch.calls if not call.done]
    took_for_a_yes = [call.proposal for call in waiting] == turn.dropped and turn.steps == 1
    took_for_a_yes = took_for_a_yes and not never_a_yes(turn.text, context.locale)
    turn.dropped = []
    if took_for_a_yes and context.release.agent.consent == "understood":
        for call in waiting:
            call.agreed = True
        return enter(context, frame)
    frame.confirming = True
    if not took_for_a_yes:
        return replies.wait(context, frame)
    frame.phase = "wait"
    return context.tell("check_yes")


def drop_calls(context: Context, frame: Frame, is_a_no: bool) -> None:
    """The answer to a confirmation was no plain yes. Nothing is called, and the message goes to the model."""
    if frame.batch and not is_a_no:
        context.turn.dropped = [
            call.proposal for call in frame.batch.calls if call.proposal and not call.done
        ]
    transcript.close_calls(context, frame.asked.text, is_a_no)
    frame.batch = None
    frame.phase = "enter"


class Loop:
    """The tools that the model is offered at an open state, and what becomes of its calls."""

    def __init__(self, context: Context, frame: Frame) -> None:
        self.context = context
        self.frame = frame
        self.state = context.state(frame)
        self.leaves = False
        self.edge: int | None = None
        self.actions: dict[str, Action] = {}

    def tools(self) -> list[Tool]:
        known = self.context.release.tools
        tools = []
        for name in dict.fromkeys(self.state.tools):
            if name in known:
                tool = known[name]
                parameters = tool.parameters
                if self.context.release.is_private:
                    parameters = _with_placeholders(tool)
                tools.append(Tool(name, tool.description, parameters, tuple(tool.bind)))
            else:
                self.context.report(
                    self.frame, f"there is no tool named '{name}', so the model was not offered it"
                )
        if self.state.fills:
            properties = {name: _schema(self._slot(name)) for name in self.state.fills}
            about = "Record what the customer has settled on. Call it as soon as they have."
            tools.append(self._own("settle", about, properties, self._settle, required=False))
        if ways := self._ways_on():
            about = "Go on to the next step, when one of these holds: "
            about += "; ".join(f"{name}: {meaning}" for name, (_, meaning) in ways.items())
            tools.append(
                self._own("move_on", about, {"way": {"type": "string", "enum": list(ways)}}, self._move_on)
            )
        if self.context.release.agent.handoff:
            about = "Pass the conversation to a person, if the customer asks for one or you cannot help."
            tools.append(self._own("hand_off", about, {"reason": {"type": "string"}}, self._hand_off))
        return tools

    def _own(
        self, name: str, about: str, properties: dict[str, Any], act: Action, required: bool = True
    ) -> Tool:
        while name in self.state.tools:
            name += "_"
        self.actions[name] = act
        required_names = list(properties) if required else []
        return Tool(name, about, {"properties": properties, "required": required_names})

    def _slot(self, name: str) -> Slot:
        return self.context.slot(self.context.graph(self.frame), name, self.frame)

    def _ways_on(self) -> dict[str, tuple[int | None, str]]:
        state = self.state
        ways: dict[str, tuple[int | None, str]] = {
            name: (index, forks.meaning_of(state.next[index]))
            for name, index in forks.names_of(state).items()
            if self.context.allows(state.next[index].if_, self.frame)
        }
        has_a_plain_way = len(state.spoken) < len(state.untimed) or not state.untimed
        if has_a_plain_way and not (state.fills or is_hidden_journey(self.frame.journey)):
            ways["goal_met"] = (None, "the goal has been met")
        return ways

    def respond(self, calls: list[ToolCall]) -> bool:
        """Answer the calls of one reply. Returns whether the model is to go on."""
        planned = [
            PlannedCall(id=call.id, key=call.key, tool=call.name, arguments=call.arguments)
            for call in calls
            if call.name not in self.actions
        ]
        self.frame.batch = Batch(calls=planned)
        own = [call for call in calls if call.name in self.actions]
        # What the model settles beside a call, it settles before it has seen that call's result.
        too_soon = "Not done: first see the results of the other calls, then call this alone."
        if planned:
            results = [ToolResult(call, error=too_soon) for call in own]
        else:
            results = [self.actions[call.name](call) for call in own]
        add_results(self.context.conversation.transcript, results)
        return _run(self.context, self.frame) and not (self.leaves or self.context.conversation.handoff)

    def _settle(self, call: ToolCall) -> ToolResult:
        values = {}
        for name in self.state.fills:
            slot = self._slot(name)
            if (given := call.arguments.get(name)) in (None, "", []):
                continue
            values[name] = given if slot.options is not None else coerce(slot.field, given)
            if problem := problem_with(slot, values[name], self.context.today):
                limit = "" if problem.limit is None else f": {problem.limit}"
                return ToolResult(call, error=f"Nothing was recorded. {name} is {problem.phrase}{limit}")
        for name, value in values.items():
            self.frame.set(name, value, Source.MODEL)
        lacking = [name for name in self.state.fills if self.frame.fields.get(name) is None]
        self.leaves = not lacking
        if lacking:
            return ToolResult(call, f"Recorded. Still to settle: {', '.join(lacking)}.")
        return ToolResult(call, "Recorded.")

    def _move_on(self, call: ToolCall) -> ToolResult:
        self.edge = self._ways_on()[call.arguments["way"]][0]
        self.leaves = True
        return ToolResult(call, "Done.")

    def _hand_off(self, call: ToolCall) -> ToolResult:
        self.context.tell("handoff")
        self.context.services.hand_off(call.arguments["reason"][:2000])
        return ToolResult(call, "A person has been called.")


def _with_placeholders(tool: ToolFacts) -> dict[str, Any]:
    """A tool's parameters, so that the model may put a placeholder in those that it reveals."""
    properties = dict(tool.parameters.get("properties", {}))
    for name in set(tool.reveal) & properties.keys():
        schema = properties[name]
        if isinstance(schema, dict) and schema.get("type") in ("string", "integer", "number"):
            properties[name] = {"type": "string", "description": schema.get("description", "")}
    return tool.parameters | {"properties": properties}


def _schema(slot: Slot) -> dict[str, Any]:
    field = slot.field
    if field.sensitive:
        return {"type": "string", "description": describe(slot.name, field)}
    about = f"{describe(slot.name, field)} {FORMATS.get(field.type, '')}".strip()
    json_type = field.type if field.type in JSON_TYPES else "string"
    schema: dict[str, Any] = {"type": json_type}
    if slot.options:
        schema = {"enum": [option.value for option in slot.options]}
    elif field.choices:
        schema["enum"] = [coerce(field.single, choice) for choice in field.choices]
    if field.many:
        schema = {"type": "array", "items": schema}
    return schema | {"description": about}
