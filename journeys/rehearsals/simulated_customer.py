"""One simulated customer's conversation. The model writes and judges the goal; code decides when they are stuck."""

from dataclasses import dataclass, field
from typing import Any, TypedDict
from uuid import UUID

from core.jsonutil import shorten
from core.llm.client import ModelClient
from core.llm.gateway import ModelError
from core.llm.prompts import Prompts
from core.llm.replies import closed_object
from core.runs import control
from core.runs.context import Context, PartContext
from core.runs.models import Run
from journeys import runs
from journeys.publishing import load_release
from journeys.rehearsals import trials
from journeys.rehearsals.observations import ObservedTurn
from journeys.rules.definition.release import is_hidden_journey
from journeys.rules.rehearsal import RehearsalSetup
from journeys.rules.state import Conversation

PROMPTS = Prompts(__file__)
PATIENCE = 3  # turns in a row that get nowhere
PATIENCE_IN_FREE_TALK = 5  # a model may ask several things before it calls a tool
REMEMBERED = 12  # turns that the model is shown


class Ending(TypedDict):
    """How one customer's conversation ended, and where."""

    outcome: str  # reached, stuck, out_of_turns, handoff, error or unplayed
    detail: str
    session: str
    turns: int
    journey: str
    state: str
    last_message: str


def model_of(context: Context) -> ModelClient:
    return ModelClient.named(context, context.definition["model"], purpose="simulating")


def _progress(turns: list[ObservedTurn]) -> set[str]:
    """The states, values, calls and sources that these turns reached."""
    found: list[Any] = []
    for seen in turns:
        calls = [(call["name"], call["args"]) for call in seen.tools if "error" not in call]
        found += [*seen.path, *seen.fields.items(), *calls, *seen.sources]
    return set(map(str, found))


@dataclass
class Customer:
    context: PartContext
    session: UUID
    turns: list[ObservedTurn] = field(default_factory=list)

    def ask(self, prompt: str, answer: dict[str, Any], temperature: float) -> Any:
        key = f"{prompt}/{len(self.turns)}"
        release = load_release(self.context.definition["release"])
        messages = PROMPTS.messages(
            prompt,
            persona=self.context.payload,
            greeting=release.words(release.agent.greeting, ""),
            turns=self.turns[-REMEMBERED:],
        )
        model = model_of(self.context)
        schema = closed_object(**answer)
        return model.ask(key, messages, schema=schema, temperature=temperature, max_tokens=200).data

    def speak(self) -> None:
        """The message has a fixed id, so work that is redone finds its answer instead of sending it again."""
        context = self.context
        key = f"turn/{len(self.turns)}"
        text = self.ask("customer", {"message": {"type": "string", "minLength": 1}}, 0.7)["message"]
        sent = runs.send(self.session, shorten(text, 2000), id=context.id_for(f"{key}/message"))
        while (seen := trials.wait(sent, 1)) is None:
            context.require_active(Run.objects.only("status").get(id=context.run.id))
        self.turns.append(seen)
        shown = {
            name: getattr(seen, name)
            for name in ("say", "reply", "choices", "ticks", "sources", "path", "tools")
        }
        context.send(key, "turn", {"persona": int(context.part.key), **shown})

    def satisfied(self) -> bool:
        return self.ask("verdict", {"reached": {"type": "boolean"}}, 0)["reached"]

    @property
    def stalled(self) -> bool:
        """Their last messages led to no state, value, call or source that was new."""
        is_free_talk = load_release(self.context.definition["release"]).has_open_states
        patience = PATIENCE_IN_FREE_TALK if is_free_talk else PATIENCE
        before = self.turns[:-patience]
        last = self.turns[-patience:]
        return len(last) == patience and _progress(last) <= _progress(before)

    def outcome(self, out_of_turns: bool) -> str | None:
        seen = self.turns[-1]
        if seen.handoff:
            return "handoff"
        if (seen.errors and not seen.degraded) or seen.held_back:
            return "error"
        given_up = None
        if self.stalled:
            given_up = "stuck"
        elif out_of_turns:
            given_up = "out_of_turns"
        is_at_rest = not (seen.journeys or seen.choices)  # with buttons, a confirmation may be open
        if (given_up or seen.completed or is_at_rest) and self.satisfied():
            return "reached"
        return given_up

    def ending(self, outcome: str, detail: str = "") -> Ending:
        frame = Conversation.model_validate(Run.objects.get(id=self.session).state).frame
        if frame and is_hidden_journey(frame.journey):
            frame = None
        last = self.turns[-1] if self.turns else ObservedTurn()
        unstubbed = [
            f"{name} changes things and has no stub, so it was not called." for name in last.held_back
        ]
        return {
            "outcome": outcome,
            "detail": detail or " ".join(unstubbed or last.errors),
            "session": str(self.session),
            "turns": len(self.turns),
            "journey": frame.journey if frame else "",
            "state": frame.state if frame else "",
            "last_message": shorten(last.say, 300),
        }


def _open_session(context: PartContext) -> UUID:
    id = context.id_for("session")
    plan = context.definition
    conversation = Conversation(
        trial=True, stubs=plan["stubs"], variables=plan.get("variables", {}), rehearsal=RehearsalSetup()
    )
    with context.fenced() as run:
        context.require_active(run)
        if not Run.objects.filter(id=id).exists():
            launch = trials.launch(run.subject, context.payload["goal"], plan["release"], conversation)
            control.start(launch, id=id, parent=run)
    return id


def play(context: PartContext) -> Ending:
    customer = Customer(context, _open_session(context))
    outcome = None
    try:
        while outcome is None:
            customer.speak()
            outcome = customer.outcome(out_of_turns=len(customer.turns) >= context.definition["turns"])
    except ModelError as error:
        return customer.ending("unplayed", str(error))
    return customer.ending(outcome)
