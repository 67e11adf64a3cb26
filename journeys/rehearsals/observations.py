"""What happened in each turn of a conversation, read from its events."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from journeys.rehearsals.replies import RehearsedCall
from journeys.rehearsals.schema import ToolCall
from journeys.replies import Button, TurnMetadata
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.rehearsal import HELD_BACK
from journeys.turn_events import turn_of

Event = Mapping[str, Any]  # as the API describes one


@dataclass
class ObservedTurn:
    """What the customer did in one turn, and what came of it."""

    id: str = ""
    say: str = ""
    pressed: str | list[str] = ""  # the ids of the buttons
    ticked: list[str] = field(default_factory=list)  # their labels, if they were sent as a list
    hand_back: bool = False
    wait: str = ""
    start: str = ""
    given: dict[str, Any] = field(default_factory=dict)
    gave_up_waiting: bool = False  # for a person
    reply: str = ""
    buttons: list[Button] = field(default_factory=list)
    sources: list[dict[str, Any]] = field(default_factory=list)
    journeys: list[str] = field(default_factory=list)
    path: list[str] = field(default_factory=list)
    covered: list[tuple[str, str, int]] = field(default_factory=list)  # journey, state, transition
    fields: dict[str, Any] = field(default_factory=dict)
    tools: list[RehearsedCall] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    completed: list[str] = field(default_factory=list)
    handoff: bool = False
    llm_calls: int = 0
    degraded: bool = False  # the model failed, and the agent answered without it
    used_model: bool = False  # a model took part, if only through a cached decision
    ended_at: str = ""
    # What its events do not tell:
    lookup_tools: frozenset[str] = frozenset()  # those that change nothing
    model_led: bool = False  # a model chose which tools to call
    authored: bool = True  # no model wrote any of the reply
    made: list[ToolCall] = field(default_factory=list)  # every real call, those of rules too

    @property
    def choices(self) -> list[str]:
        return [button["label"] for button in self.buttons]

    @property
    def ticks(self) -> list[str]:
        """The choices that are a tick list."""
        return [button["label"] for button in self.buttons if button.get("many")]

    @property
    def changes(self) -> list[RehearsedCall]:
        """The calls to tools that change things, but for those that a rule refused."""
        return [call for call in self.tools if not (call["name"] in self.lookup_tools or call.get("refused"))]

    @property
    def held_back(self) -> list[str]:
        """The tools that a rehearsed conversation would not call."""
        return [call["name"] for call in self.tools if HELD_BACK in call.get("error", "")]

    def add_event(self, event: Event) -> None:
        kind = event["kind"]
        data = event["data"]
        self.ended_at = event["created_at"]
        if kind == "message" and event["source"] == "customer":
            self.say = data["text"]
            self.pressed = data.get("choice") or ""
        elif kind == "message" and event["source"] == "agent":
            self.reply = data["text"]
            self.buttons = data.get("choices", [])
            self.sources = data.get("sources", [])
        elif kind == "tool_call":
            self._add_call(data)
        elif kind == "context_update" and data.get("journey") and not is_hidden_journey(data["journey"]):
            self._add_steps(data)
        elif kind == "journey_end" and data["status"] == "completed":
            self.completed.append(data["journey"])
        elif turn := turn_of(event):
            self._add_metadata(turn["metadata"])
        elif kind == "status":
            self._add_status(data)

    def _add_call(self, data: dict[str, Any]) -> None:
        call = RehearsedCall(name=data["tool_name"], args=data["tool_params"], result=data["tool_result"])
        if data.get("error"):
            call["error"] = data["error"]
        if data.get("variables"):
            call["variables"] = data["variables"]
        if data.get("refused"):
            call["refused"] = data["refused"]
        self.tools.append(call)

    def _add_steps(self, data: dict[str, Any]) -> None:
        steps = data.get("steps", [])
        if data["status"] != "suspended":
            self.journeys.append(data["journey"])
        self.fields |= data.get("fields", {})
        self.path += [step["to"] for step in steps]
        self.covered += [
            (data["journey"], step["from"], step["transition"])
            for step in steps
            if step["transition"] is not None
        ]

    def _add_status(self, data: dict[str, Any]) -> None:
        status = data.get("status")
        self.handoff |= status == "handoff"
        if status == "handback":
            self.gave_up_waiting = bool(self.say)
            self.hand_back = not self.say
        elif status == "silence":
            self.wait = data["after"]
        elif status == "opened":
            self.start = data["journey"]
            self.given = data["fields"]
        elif status == "error":
            self.errors.append(data["error"])

    def _add_metadata(self, metadata: TurnMetadata) -> None:
        self.llm_calls += metadata["llm_calls"]
        self.degraded = metadata["model"] not in ("ok", "none")
        self.used_model |= bool(self.llm_calls) or metadata["rung"] == "model"


def observe(events: Iterable[Event]) -> ObservedTurn:
    seen = ObservedTurn()
    for event in events:
        seen.add_event(event)
    return seen


def turns_of(events: Iterable[Event]) -> list[ObservedTurn]:
    """The agent's turns. What was said while a person had the conversation is left out."""
    turns: dict[str, ObservedTurn] = {}
    for event in events:
        if key := event["correlation_id"]:
            turns.setdefault(key, ObservedTurn(key)).add_event(event)
    labels = {button["id"]: button["label"] for turn in turns.values() for button in turn.buttons}
    found: list[ObservedTurn] = []
    with_a_person = False
    for turn in turns.values():
        if isinstance(turn.pressed, list):
            turn.ticked = [labels[id] for id in turn.pressed if id in labels]
        if with_a_person:
            counts = turn.hand_back or turn.gave_up_waiting
        else:
            counts = bool((turn.say and (turn.reply or turn.handoff)) or turn.wait or turn.start)
        if not counts:
            continue
        if with_a_person and turn.gave_up_waiting and found[-1].buttons:
            # Whatever their words were, it is played back as a press of the one button.
            turn.say = found[-1].buttons[0]["label"]
            turn.pressed = found[-1].buttons[0]["id"]
        found.append(turn)
        with_a_person = turn.handoff
    return found
