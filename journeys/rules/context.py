"""One turn's working set: the release, the conversation, the turn, and the services that reach outside."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, Protocol

from core.expressions import ExpressionError, evaluate
from core.knowledge.hits import Hit, Quote
from core.llm.transcript import Tool, ToolCall
from core.matching.ranking import Ranking
from core.templating import TemplateError, as_text, is_template, render, render_value
from core.tools.gate import Consent
from core.tools.outcomes import Outcome
from journeys.rules.commands import Understanding
from journeys.rules.definition.confirmations import confirming_fields
from journeys.rules.definition.graph import Graph
from journeys.rules.definition.release import Groups, Release
from journeys.rules.definition.schema import Field, State
from journeys.rules.fields import Locale, Option, Slot, coerce
from journeys.rules.language import every
from journeys.rules.state import Conversation, Frame, PlannedCall, Relay, Saying, Turn

AuthorsError = (ExpressionError, TemplateError)
DEFAULT_CONTEXT_TOKENS = 1500
MAX_OPTIONS = 1000


class Library(Protocol):
    """The agent's knowledge bases."""

    def search(self) -> list[Hit]:
        """The passages for this turn's message, best first. It searches once a turn."""

    def drop_deleted(self) -> None:
        """Have `search` leave out the documents that were deleted while a model wrote."""

    def quote(self, passage: int) -> Quote | None: ...

    def note_unanswered(self) -> None: ...

    def note_answered(self, turn: str) -> None: ...


class Services(Protocol):
    """All that the rules need from outside."""

    @property
    def library(self) -> Library: ...

    @property
    def has_model(self) -> bool: ...

    @property
    def has_writer(self) -> bool:
        """Whether a model will write what a state's `say` asks for."""

    @property
    def model_context(self) -> int:
        """The size of the model's context, in tokens."""

    def rank(self, name: str, groups: Groups, text: str, limit: int = 10, embed: bool = True) -> Ranking:
        """Rank a message against groups of texts. `name` tells these groups from the release's others.

        Without `embed` it goes by letters alone, unless this step has already ranked the message by its meaning.
        """

    def ask(self, prompt: str, key: str, **values: Any) -> str | None:
        """The model's answer to a prompt, or None if it gave none."""

    def choose(self, prompt: str, key: str, options: dict[str, str], **values: Any) -> str | None:
        """The name of the option that the model picks, if any."""

    def call(self, key: str, tool: str, arguments: dict[str, Any], consent: Consent) -> Outcome:
        """Call a tool through the gate. If it must wait, it raises, and is called again under the same key."""

    def look_up_together(self, calls: list[tuple[str, PlannedCall]]) -> None:
        """Make the leading look-ups among these calls side by side, so that `call` finds them done."""

    def converse(
        self, frame: Frame, tools: list[Tool], respond: Callable[[list[ToolCall]], bool], steps: int
    ) -> str:
        """Run the tool loop on the transcript. Returns the model's reply to the customer, if it got that far."""

    def holds_privately(self, condition: str, names: dict[str, Any]) -> bool:
        """Evaluate a condition on the private values behind its placeholders."""

    def write_reply(self) -> str:
        """The turn's sayings as one text: in their authored words, or with a model's where they ask for them."""

    def record(self, understanding: Understanding) -> None:
        """Note how the message was understood, for the inspector and for authors."""

    def answer_child(self, relay: Relay, agreed: bool) -> None: ...

    def withdraw(self) -> bool:
        """Take back a call that waits for approval. False if it is too late."""

    def emit(self, kind: str, data: dict[str, Any]) -> None: ...

    def alert(self, problem: str, urgent: bool = True) -> None: ...

    def hand_off(self, reason: str) -> None: ...


@dataclass
class Context:
    release: Release
    conversation: Conversation
    turn: Turn
    services: Services
    customer_variables: dict[str, Any] = field(default_factory=dict)

    @property
    def frame(self) -> Frame | None:
        return self.conversation.frame

    @cached_property
    def today(self) -> date:
        return date.fromisoformat(self.turn.at[:10])

    @property
    def locale(self) -> Locale:
        agent = self.release.agent
        return Locale((self.conversation.language, agent.language), agent.region, self.today)

    @property
    def history_tokens(self) -> int:
        """How much of the conversation and of earlier results a prompt may hold."""
        wanted = self.release.agent.context_tokens or DEFAULT_CONTEXT_TOKENS
        return min(wanted, self.services.model_context // 2)

    @property
    def leaves_questions_to_tools(self) -> bool:
        """Whether a model with tools answers what no journey claims: the open state's, or the agent's own."""
        in_open_state = bool(self.frame and self.state(self.frame).kind == "open")
        return self.services.has_writer and (in_open_state or bool(self.release.agent.tools))

    def graph(self, frame: Frame) -> Graph:
        return self.release.graphs[frame.journey]

    def state(self, frame: Frame) -> State:
        return self.release.graphs[frame.journey].states[frame.state]

    def has_acted(self, frame: Frame) -> bool:
        """Whether a tool that changes things has run on the way to where the frame is."""
        graph = self.graph(frame)
        done = (passed.state for passed in frame.trail if passed.state in frame.arguments)
        return any(graph.changes_things(name) and name not in frame.redo for name in done)

    # Variables

    @property
    def variables(self) -> dict[str, Any]:
        return self.release.default_variables | self.customer_variables | self.conversation.variables

    @property
    def fixed_variables(self) -> tuple[str, ...]:
        """Those that cannot be changed once they have a value."""
        once = (name for name, each in self.release.variables.items() if each.once)
        return (*once, *self.conversation.signed)

    def set_variable(self, name: str, value: Any, for_customer: bool = False) -> None:
        if name in self.conversation.signed:
            return
        declared = self.release.variables.get(name)
        if self.conversation.customer and (for_customer or (declared and declared.scope == "customer")):
            self.customer_variables[name] = value
            self.conversation.variables.pop(name, None)
        else:
            self.conversation.variables[name] = value

    # Authors' expressions and templates

    def names(self, frame: Frame | None, **more: Any) -> dict[str, Any]:
        """What expressions and templates see."""
        names: dict[str, Any] = {"now": self.turn.at}
        if frame:
            names |= dict.fromkeys(self.graph(frame).fields) | frame.fields
            names |= {"result": frame.result, "error": frame.error, "results": frame.results}
        customer = self.conversation.customer or None
        return names | {"variables": self.variables, "customer": customer, "today": self.turn.at[:10], **more}

    def holds(self, expression: str, frame: Frame | None) -> bool:
        """Raises if it cannot be evaluated: that is not the same as false."""
        if not expression:
            return True
        if self.conversation.hidden:
            return self.services.holds_privately(expression, self.names(frame))
        return bool(evaluate(expression, self.names(frame)))

    def allows(self, expression: str, frame: Frame | None) -> bool:
        """Whether to offer what a condition guards. One that cannot be evaluated is reported, and offers nothing."""
        try:
            return self.holds(expression, frame)
        except ExpressionError as error:
            self.report(frame, error)
            return False

    def fill(self, value: Any, frame: Frame | None, **more: Any) -> Any:
        return render_value(value, self.names(frame, **more))

    def items(self, expression: str, frame: Frame | None) -> list[Any]:
        """The list that an `options` or a `for_each` stands for."""
        found = evaluate(expression, self.names(frame))
        if isinstance(found, dict):
            found = list(found.values())
        if not isinstance(found, list | tuple | None) or len(found or ()) > MAX_OPTIONS:
            raise ExpressionError(f"'{expression}' must be a list of at most {MAX_OPTIONS:,} items")
        return list(found or ())

    def words(self, texts: str | dict[str, str], frame: Frame | None, **more: Any) -> str:
        """Authored words in the customer's language. A broken template is reported, and says nothing."""
        template = self.release.words(texts, self.conversation.language)
        if not is_template(template):
            return template.strip()
        try:
            return render(template, self.names(frame, **more)).strip()
        except TemplateError as error:
            self.report(frame, error)
            return ""

    def report(self, frame: Frame | None, problem: object) -> None:
        place = f"{frame.journey}, state '{frame.state}': " if frame else ""
        self.services.alert(f"{place}{problem}")

    def phrase(self, name: str, /, **names: Any) -> str:
        try:
            return self.release.phrase(name, self.conversation.language, **names)
        except TemplateError as error:
            self.services.alert(f"The phrase '{name}': {error}")
            return ""

    def tell(self, name: str, /, **names: Any) -> None:
        """Add one of the built-in lines to the reply."""
        self.turn.sayings.append(Saying(text=self.phrase(name, **names)))

    # Fields, as the readers see them

    def slot(self, graph: Graph, name: str, frame: Frame | None = None) -> Slot:
        """Raises if the field's options cannot be worked out."""
        field = graph.fields[name]
        known = frame.fields if frame else {}
        dates = [value for other, value in known.items() if other != name and graph.is_date(other, value)]
        key = f"{graph.slug}/{name}"
        follows_a_date = dates and field.type == "date"
        return Slot(
            name,
            field,
            question=" ".join(every(graph.questions.get(name, ""))),
            value=known.get(name),
            options=self._options(field, frame),
            after=date.fromisoformat(dates[-1]) if follows_a_date else None,
            hidden={text: each.sure for text, each in self.conversation.hidden.items() if key in each.fits},
        )

    def slots(self, graph: Graph, frame: Frame | None = None) -> dict[str, Slot]:
        """The fields that can take a value now: those whose options are not there yet cannot."""
        slots = {}
        for name in graph.fields:
            try:
                slots[name] = self.slot(graph, name, frame)
            except AuthorsError:
                continue
        return {name: slot for name, slot in slots.items() if slot.options != ()}

    def slots_in_play(self) -> dict[str, Slot]:
        """Those of the journey in hand, and of the journeys that it runs inside."""
        slots: dict[str, Slot] = {}
        for frame in self.conversation.stack:
            graph = self.graph(frame)
            closed = confirming_fields(graph) - {self.state(frame).ask}
            slots |= {name: slot for name, slot in self.slots(graph, frame).items() if name not in closed}
        return slots

    def opening_slots(self, slug: str) -> dict[str, Slot]:
        """Those that the message which starts a journey may fill: its own, and its sub-journeys'."""
        known = self.release.opening_slots
        has_private_values = bool(self.conversation.hidden)
        if slug in known and not has_private_values:
            return dict(known[slug])
        graphs = self.release.graphs[slug].with_sub_journeys
        slots: dict[str, Slot] = {}
        for graph in graphs:
            closed = confirming_fields(graph) | graph.left_to_open_states
            slots |= {name: slot for name, slot in self.slots(graph).items() if name not in closed}
        declared = [each for graph in graphs for each in graph.fields.values()]
        if not (has_private_values or any(each.options or each.has_templated_choices for each in declared)):
            known[slug] = dict(slots)
        return slots

    def _options(self, field: Field, frame: Frame | None) -> tuple[Option, ...] | None:
        if field.options:
            options = []
            for item in self.items(field.options, frame):
                value = item
                if field.value:
                    value = evaluate(field.value, self.names(frame, item=item))
                label = self.words(field.label, frame, item=item) or as_text(value)
                options.append(Option(value, label, item))
            return tuple(option for option in options if option.value is not None)
        if not field.has_templated_choices:
            return None
        values = []
        for filled in self.fill(list(field.choices), frame):
            values += filled if isinstance(filled, list) else [filled]
        values = [coerce(field.single, value) for value in values]
        return tuple(Option(value, as_text(value)) for value in values if value not in (None, ""))
