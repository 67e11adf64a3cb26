"""What the model is offered: the commands that are legal now, and nothing else."""

from dataclasses import dataclass, field

from core.jsonutil import dumps, shorten
from journeys.rules import commands
from journeys.rules.commands import Command, Source
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import edge_for
from journeys.rules.definition.graph import Graph, describe, targets
from journeys.rules.definition.release import OWN_TOOLS, guideline_journey_slug
from journeys.rules.fields import Slot
from journeys.rules.questions import Question
from journeys.rules.understanding import forks
from journeys.rules.understanding.activation import SHORTLIST, Activation
from journeys.rules.understanding.checks import why_illegal
from journeys.rules.understanding.local import may_start_again

BAND = 0.25  # of a large agent's journeys, those this near the best match are offered
DETAILED = 3  # journeys whose fields and forks are offered too
MEANING_CHARACTERS = 200
MAX_LISTED = 60

# The commands that take no argument, by the word that the model writes.
WORDS: dict[str, type[Command]] = {
    "yes": commands.Agree,
    "no": commands.Decline,
    "change": commands.AskForChange,
    "cancel": commands.Cancel,
    "restart": commands.StartOver,
    "undo": commands.Undo,
    "person": commands.AskForPerson,
    "question": commands.AskQuestion,
    "repeat": commands.Repeat,
    "chat": commands.SmallTalk,
}


@dataclass
class Offer:
    words: list[str] = field(default_factory=list)
    journeys: dict[str, str] = field(default_factory=dict)  # what each is for
    slots: dict[str, dict[str, Slot]] = field(default_factory=dict)  # by journey; "" is the one in hand
    transitions: dict[str, tuple[commands.TakeTransition, str]] = field(default_factory=dict)
    forks: list[tuple[str, str]] = field(default_factory=list)
    guidelines: dict[str, tuple[int, str]] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return not (self.journeys or self.slots or self.guidelines)

    def add_transitions(self, graph: Graph, state: str, indexes: list[int]) -> None:
        for name, index in forks.names_of(graph.states[state]).items():
            if index in indexes:
                command = commands.TakeTransition(Source.MODEL, graph.slug, state, index)
                if name in self.transitions:
                    name = f"{name}_{len(self.transitions) + 1}"
                self.transitions[name] = (command, forks.meaning_of(graph.states[state].next[index]))

    def add_forks(self, graph: Graph, starts: list[str]) -> None:
        for state in graph.forks_ahead(starts):
            self.forks.append((graph.slug, state))
            self.add_transitions(graph, state, graph.states[state].spoken)


def make_offer(
    context: Context, question: Question, activation: Activation, guidelines: list[int], doubtful: list[int]
) -> Offer:
    """`guidelines` are known to apply, and the model is to judge the `doubtful` ones."""
    release = context.release
    offer = Offer(words=[word for word, kind in WORDS.items() if not why_illegal(context, question, kind)])
    if (frame := context.frame) and frame.journey != OWN_TOOLS:
        graph = context.graph(frame)
        state = context.state(frame)
        slots = context.slots_in_play()
        offer.slots[""] = {
            name: slot for name, slot in slots.items() if name not in graph.left_to_open_states
        }
        polar = [edge_for(state, answer) for answer in (True, False) if question.yes_or_no]
        offer.add_transitions(graph, frame.state, [n for n in question.transitions if n not in polar])
        next_states = targets(state) if question.is_open else []
        offer.add_forks(graph, next_states)
    likeliest = _journeys(context, question, activation)
    for slug in [slug for slug in release.journey_texts if slug in likeliest]:  # in a stable order
        graph = release.graphs[slug]
        meaning = "; ".join(graph.journey.when[:2]) or graph.journey.description or graph.title
        if not (graph.journey.when or graph.journey.description):
            meaning += f', as in "{graph.journey.examples[0]}"'
        offer.journeys[slug] = shorten(meaning, MEANING_CHARACTERS)
        if slug in likeliest[:DETAILED]:
            offer.slots[slug] = context.opening_slots(slug)
            offer.add_forks(graph, [graph.root])
    for rank, number in enumerate(doubtful, 1):
        each = release.guidelines[number]
        condition = each.condition or f"they say something like: {each.examples[0]}"
        offer.guidelines[each.slug or f"rule{rank}"] = (number, shorten(condition, MEANING_CHARACTERS))
    for slug in map(guideline_journey_slug, [*guidelines, *doubtful]):
        if slug in release.graphs:
            offer.slots[slug] = context.opening_slots(slug)
    return offer


def _journeys(context: Context, question: Question, activation: Activation) -> list[str]:
    """The likeliest first."""
    if activation.source.verified:
        return list(activation.likely)
    scores = activation.scores
    floor = -1.0
    if activation.ranking.semantic and len(context.release.journey_texts) > SHORTLIST:
        floor = max(scores.values()) - BAND
    closed = set()
    if context.frame and not may_start_again(context, context.frame, question):
        closed = {frame.journey for frame in context.conversation.stack}
    likely = [*activation.likely, *(slug for slug, score in scores.items() if score >= floor)]
    return [slug for slug in dict.fromkeys(likely) if slug not in closed]


def hint(slot: Slot) -> str:
    """A field as the model is told of it."""
    field = slot.field
    text = shorten(describe(slot.name, field), MEANING_CHARACTERS)
    if slot.options is not None:
        lines = []
        for option in slot.options[:MAX_LISTED]:
            details = f" {dumps(option.item)}" if isinstance(option.item, dict) else ""
            lines.append(f'\n  - "{option.label}"{shorten(details, 6000 // len(slot.options[:MAX_LISTED]))}')
        how_many = "any" if field.many else "one"
        text += f", {how_many} of:{''.join(lines)}"
    elif field.choices:
        text += f" ({' | '.join(list(field.choices)[:MAX_LISTED])})"
    elif field.type == "boolean":
        text += " (yes | no)"
    elif field.type != "string":
        text += f" ({field.type})"
    if field.many:
        text += " (one line for each item)"
    return text
