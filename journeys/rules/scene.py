"""One turn's working set: the script, the conversation, the turn, and a way to affect the world."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, Protocol

from core.expressions import ExpressionError, evaluate
from core.matching.ranking import Ranking
from core.templating import TemplateError, render, render_value
from journeys.rules import cues
from journeys.rules.conversation import Conversation, Frame, Rung, Saying, Turn
from journeys.rules.definition.graph import Graph
from journeys.rules.definition.release import Groups, Script
from journeys.rules.definition.schema import State
from journeys.rules.language import every
from journeys.rules.values import Message


class World(Protocol):
    """All that the rules need from outside."""

    @property
    def has_model(self) -> bool: ...

    def rank(self, name: str, groups: Groups, text: str, limit: int = 10) -> Ranking:
        """Rank a message against groups of texts. `name` tells these groups from the script's others."""

    def ask(self, key: str, prompt: str, schema: dict[str, Any], **values: Any) -> dict[str, Any] | None:
        """The model's answer to a prompt, or None if it gave none."""

    def call(self, key: str, tool: str, arguments: dict[str, Any]) -> tuple[Any, str | None]:
        """A tool's result and error. If it must wait, it raises, and is called again under the same key."""

    def emit(self, kind: str, data: dict[str, Any]) -> None: ...
    def alert(self, problem: str) -> None: ...
    def hand_off(self, reason: str) -> None: ...


@dataclass
class Scene:
    script: Script
    talk: Conversation
    turn: Turn
    world: World
    customer_variables: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.today = date.fromisoformat(self.turn.at[:10])

    def message(self, text: str | None = None, journey: str = "") -> Message:
        """This turn's message, or another text, as the journey named or the one in hand would read it."""
        frame = None if journey else self.talk.frame
        known = self.script.journey_texts.get(frame.journey if frame else journey, [])
        familiar = frozenset(cues.vocabulary(*known, *(every(self.state(frame).reply) if frame else ())))
        return Message(self.turn.text if text is None else text, self.today, self.talk.language, familiar)

    def graph(self, frame: Frame) -> Graph:
        return self.script.graphs[frame.journey]

    def state(self, frame: Frame) -> State:
        return self.graph(frame).states[frame.state]

    @property
    def variables(self) -> dict[str, Any]:
        defaults = {
            each.name: each.default for each in self.script.agent.variables if each.default is not None
        }
        return defaults | self.customer_variables | self.talk.variables

    def set_variable(self, name: str, value: Any, for_customer: bool = False) -> None:
        declared = any(each.name == name and each.scope == "customer" for each in self.script.agent.variables)
        if self.talk.customer and (for_customer or declared):
            self.customer_variables[name] = value
            self.talk.variables.pop(name, None)
        else:
            self.talk.variables[name] = value

    def names(self, frame: Frame | None) -> dict[str, Any]:
        """What expressions and templates see."""
        own = (
            {**frame.fields, "result": frame.result, "error": frame.error, "results": frame.results}
            if frame
            else {}
        )
        return {
            **own,
            "variables": self.variables,
            "customer": self.talk.customer or None,
            "today": self.today.isoformat(),
        }

    def holds(self, expression: str, frame: Frame | None) -> bool:
        try:
            return not expression or bool(evaluate(expression, self.names(frame)))
        except ExpressionError as error:
            self.world.alert(self.place(frame) + str(error))
            return False

    def words(self, texts: str | dict[str, str], frame: Frame | None) -> str:
        """Authored words in the customer's language. A broken template is reported, and says nothing."""
        try:
            return render(self.script.words(texts, self.talk.language), self.names(frame)).strip()
        except TemplateError as error:
            self.world.alert(self.place(frame) + str(error))
            return ""

    def fill(self, value: Any, frame: Frame | None) -> Any:
        return render_value(value, self.names(frame))

    def has_acted(self, frame: Frame) -> bool:
        """Whether a tool that changes things has run on the way to where the frame is."""
        graph = self.graph(frame)
        done = (passed.state for passed in frame.trail if passed.state in frame.arguments)
        return any(graph.changes_things(graph.states[name]) and name not in frame.redo for name in done)

    def place(self, frame: Frame | None) -> str:
        return f"{frame.journey}, state '{frame.state}': " if frame else ""

    def phrase(self, name: str, /, **names: Any) -> str:
        try:
            return self.script.phrase(name, self.talk.language, **names)
        except TemplateError as error:
            self.world.alert(f"The phrase '{name}': {error}")
            return ""

    def tell(self, name: str, /, **names: Any) -> None:
        self.turn.sayings.append(Saying(text=self.phrase(name, **names)))

    def decided(self, rung: Rung, reason: str) -> None:
        self.turn.rung, self.turn.reason = rung, reason
