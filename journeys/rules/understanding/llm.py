"""Asking the model what a message means. It answers with commands, one a line."""

import json
import re
from collections.abc import Iterator

from core.jsonutil import shorten
from core.templating import as_text
from journeys.rules import commands, fields, history
from journeys.rules.commands import Command, Refusal, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.questions import Question
from journeys.rules.understanding import grounding, topics
from journeys.rules.understanding.activation import CLAUSES
from journeys.rules.understanding.offer import WORDS, Offer, hint

MAX_LINES = 60
DECORATION = re.compile(r"^(?:[-*•]\s+|\d+[.)]\s+|`+)|`+$")
SET = re.compile(
    r"(?:set\s+)?(?P<name>[^\s=:]+)\s*[=:]\s*(?P<claim>.*?)(?:\s+from\s+[\"“](?P<quote>.*)[\"”])?", re.I
)
# A small model may go on to write the conversation's next turn, and commands for that.
INVENTED_TURN = re.compile(r"\n(?:Customer|Assistant)[^:\n]{0,20}:")
START_WITH_MORE = re.compile(r"start\s+(?P<slug>[\w-]+)[:,]?\s+(?P<more>(?!start\s).+)", re.I)
QUOTES = '"“”'


def ask_model(context: Context, question: Question, offer: Offer) -> Understanding | None:
    """None if the model gave no answer that holds a command."""
    frame = context.frame
    in_hand = offer.slots.get("", {})
    hints = {
        name: hint(slot)
        for slug, slots in offer.slots.items()
        for name, slot in slots.items()
        if name not in in_hand and slug not in offer.journeys
    }
    openings = {
        slug: {name: hint(slot) for name, slot in offer.slots.get(slug, {}).items()}
        for slug in offer.journeys
    }
    title = context.graph(frame).title if frame else ""
    answer = context.services.ask(
        "understand",
        "understand",
        offer=offer,
        journey=title,
        fields={name: hint(slot) for name, slot in in_hand.items()} | hints,
        openings=openings,
        known={
            name: as_text(slot.value)
            for name, slot in context.slots_in_play().items()
            if slot.value is not None
        },
        answers_anything=context.leaves_questions_to_tools or bool(context.release.agent.knowledge),
        asked=question.field,
        noticed=_noticed(context, question, offer),
        accepts=_accepts_a_proposal(context, question),
        terms=topics.terms_in(context, context.turn.text),
        notes=history.recall(context.conversation, context.turn.text),
        history=context.conversation.history,
        message=context.turn.text,
        tokens=context.history_tokens,
    )
    if answer is None:
        return None
    understanding = Parser(context, offer, question).parse(answer)
    if understanding is None:
        context.turn.degraded = "invalid"
        context.services.alert(f"The model's reply was not usable: {shorten(answer, 200)}", urgent=False)
    return understanding


def _noticed(context: Context, question: Question, offer: Offer) -> list[str]:
    """Words that code can read as a value of the journey in hand. A small model overlooks them inside a question."""
    slots = [slot for slot in offer.slots.get("", {}).values() if slot.field.choices]
    readings = (
        fields.read_message(context.turn.text, [slot], context.locale, question.field) for slot in slots
    )
    return list(dict.fromkeys(found.words for reading in readings for found in reading.found))


def _accepts_a_proposal(context: Context, question: Question) -> bool:
    """Whether the message opens with a yes to something that the journey itself did not ask."""
    opening = CLAUSES.split(context.turn.text)[0]
    answer = fields.read_yes_no(opening, context.locale)
    return bool(
        context.frame and answer and answer.answer and not (question.yes_or_no or question.transitions)
    )


class Parser:
    def __init__(self, context: Context, offer: Offer, question: Question) -> None:
        self.context = context
        self.question = question
        self.is_a_form = False
        self.offer = offer
        self.understanding = Understanding("model", "the model read the message")

    def parse(self, answer: str) -> Understanding | None:
        answer = INVENTED_TURN.split(answer)[0]
        lines = [DECORATION.sub("", line.strip()).strip() for line in answer.splitlines()]
        form = list(self._from_json(answer))
        self.is_a_form = bool(form)
        lines = form or [each for line in lines if line for each in self._in_full(line)][:MAX_LINES]
        verbs = [line.split()[0].lower().strip(".:") for line in lines]
        if not any(verb in (*WORDS, "set", "clear", "start", "take", "unclear", "rule") for verb in verbs):
            return None
        starts = [line.split()[-1] for line, verb in zip(lines, verbs, strict=True) if verb == "start"]
        later = [slug for slug in starts if slug in self.offer.journeys]
        for line, verb in zip(lines, verbs, strict=True):
            found = self._command(line, verb, later)
            if isinstance(found, Refusal):
                self.understanding.refused.append(found)
            else:
                self.understanding.commands.append(found)
        self._keep_what_is_corrected()
        taken = {(each.journey, each.state) for each in self.understanding.of(commands.TakeTransition)}
        self.context.turn.holds |= {"/".join(fork): None for fork in self.offer.forks if fork not in taken}
        return self.understanding

    def _in_full(self, line: str) -> list[str]:
        """Spell out a small model's shorthand: "size = large", or "start weather: Paris" for its only field."""
        if start := START_WITH_MORE.fullmatch(line):
            names = list(self.offer.slots.get(start["slug"], {}))
            more = start["more"]
            if len(names) == 1 and "=" not in more:
                more = f"{names[0]} = {more}"
            return [f"start {start['slug']}", *self._in_full(more)]
        name, sign, _ = line.partition("=")
        is_a_field = any(name.strip() in slots for slots in self.offer.slots.values())
        if sign and is_a_field:
            return [f"set {line}"]
        return [line]

    def _keep_what_is_corrected(self) -> None:
        """ "I've changed my mind, make it three" cannot both drop the journey and give it a new value."""
        understanding = self.understanding
        in_hand = self.offer.slots.get("", {})
        corrects = any(
            not each.journey and each.value != in_hand[each.name].value
            for each in understanding.of(commands.SetField)
        )
        if corrects and not understanding.has(commands.StartJourney):
            for cancel in understanding.of(commands.Cancel):
                understanding.commands.remove(cancel)
                understanding.refused.append(
                    Refusal(str(cancel), "the same answer gives the journey a new value")
                )

    def _command(self, line: str, verb: str, starts: list[str]) -> Command | Refusal:
        offer = self.offer
        names = [name.strip(QUOTES + ".") for name in re.split(r"[\s,]+", line)[1:]]
        name = names[0] if names else ""
        if verb == "set" and (match := SET.fullmatch(line)):
            return self._set(match["name"], match["claim"].strip(QUOTES), match["quote"] or "", starts)
        if verb in WORDS:
            return WORDS[verb](Source.MODEL)
        if verb == "clear":
            return commands.ClearField(Source.MODEL, name)
        if verb == "start" and name in offer.journeys:
            return commands.StartJourney(Source.MODEL, name)
        if verb == "take" and name in offer.transitions:
            return offer.transitions[name][0]
        if verb == "rule" and name in offer.guidelines:
            return commands.ApplyGuideline(Source.MODEL, offer.guidelines[name][0])
        if verb == "unclear" and (journeys := tuple(each for each in names if each in offer.journeys)):
            return commands.UnclearJourney(Source.MODEL, journeys)
        return Refusal(shorten(line, 200), "it was not on offer")

    def _set(self, name: str, claim: str, quote: str, starts: list[str]) -> Command | Refusal:
        """A value goes to the journey last started that has the field, or else to the one in hand."""
        started = [each.journey for each in self.understanding.of(commands.StartJourney)]
        owners = [*reversed(started), "", *starts, *self.offer.slots]
        for journey in owners:
            slots = self.offer.slots.get(journey, {})
            if journey and not slots:
                slots = self.context.opening_slots(journey)
            if name not in slots:
                continue
            command = grounding.ground(self.context, slots[name], claim, quote, journey)
            if name == self.question.field or self.is_a_form or not isinstance(command, commands.SetField):
                return command
            earlier = self.understanding.of(commands.SetField)
            if grounding.is_made_up(self.context, slots[name], command, claim, quote, earlier):
                return Refusal(str(command), "the customer's words do not give it")
            return command
        return Refusal(commands.describe_setting(name, claim), "there is no such field to set now")

    def _from_json(self, answer: str) -> Iterator[str]:
        """Release 1.0.0 had the model fill in a form, and its sessions' journals still hold those answers."""
        try:
            form = dict(json.loads(answer))
        except (ValueError, TypeError):
            return
        for key, value in form.items():
            values = value if isinstance(value, list) else [value]
            for each in map(as_text, values):
                if key == "intent" and each.removesuffix("_journey") in self.offer.journeys:
                    yield f"start {each.removesuffix('_journey')}"
                elif each in self.offer.transitions or (key == "rules" and each):
                    verb = "rule" if key == "rules" else "take"
                    yield f"{verb} {each}"
                elif key == "intent":
                    yield {"other": "question", "answer": "chat"}.get(each, each)
                elif each and any(key in slots for slots in self.offer.slots.values()):
                    yield f"set {key} = {each}"
