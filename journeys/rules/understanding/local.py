"""Reading a message without a model. Its commands are verified only if they account for every word."""

import re
from dataclasses import replace

from journeys.rules import commands, fields
from journeys.rules.commands import Command, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.confirmations import edge_for, sayings_of
from journeys.rules.definition.schema import Field
from journeys.rules.fields import flat, vocabulary
from journeys.rules.questions import Question
from journeys.rules.state import Choice, Frame
from journeys.rules.understanding import forks, topics
from journeys.rules.understanding.activation import Activation
from journeys.rules.understanding.forks import has_question_mark
from journeys.rules.understanding.opening_values import OpeningValues, read_examples, read_opening, values_in

REQUESTS: dict[str, type[Command]] = {
    "cancel": commands.Cancel,
    "restart": commands.StartOver,
    "person": commands.AskForPerson,
    "repeat": commands.Repeat,
    "undo": commands.Undo,
}
ANY_TEXT = Field()
SENTENCE_END = re.compile(r"(?<=[.!。！\n])\s*(?=\D)")


def for_button(context: Context, choice: Choice) -> list[Command]:
    action = choice.action
    frame = context.frame
    if "journey" in action:
        return [commands.StartJourney(Source.BUTTON, action["journey"])]
    if "field" in action:
        slot = context.slots_in_play().get(action["field"])
        value = action["value"]
        if slot and slot.field.many and (choice.many or not isinstance(value, list)):
            value = [value]
        return [commands.SetField(Source.BUTTON, action["field"], value)]
    if "passage" in action:
        return [commands.ShowPassage(Source.BUTTON, action["passage"], action["asked_in"])]
    if "edge" in action and frame:
        return [commands.TakeTransition(Source.BUTTON, frame.journey, frame.state, action["edge"])]
    if "proceed" in action:
        answer = commands.Agree if action["proceed"] else commands.Decline
        return [answer(Source.BUTTON)]
    if "person" in action:
        return [commands.AskForPerson(Source.BUTTON)]
    return [commands.Cancel(Source.BUTTON)]


def typed_button(context: Context, question: Question) -> Choice | None:
    """A button's label that was typed, "the second one", or a yes to the only offer."""
    text = context.turn.text
    choices = context.conversation.choices
    if has_question_mark(text) or not choices:
        return None
    said = flat(text)
    named = [choice for choice in choices if said and flat(choice.label) == said]
    named = [choice for choice in named if choice.label == text.strip()] or named
    if len(named) == 1:
        return named[0]
    listed = {"journey", "field"}
    if not question.is_open:
        listed.add("passage")
    listing = [choice for choice in choices if choice.action.keys() & listed]
    position = fields.read_ordinal(text, context.locale)
    is_one_digit = said.isdecimal() and len(said) == 1
    if is_one_digit and all("field" not in each.action for each in listing):
        position = int(said)
    # "The second" may be a date, or "one" a number: a field's own reader comes first.
    if position and len(listing) >= max(position, 2) and "field" not in listing[0].action:
        if position < 0:  # "the last one"
            return listing[position]
        return listing[position - 1]
    offers = [choice for choice in choices if choice.action.keys() & {"journey", "person", "passage"}]
    if question.is_open or len(offers) != 1:
        return None
    is_a_plain_yes = fields.read_yes_no(text, context.locale) == fields.YesNo(True, whole=True)
    return offers[0] if is_a_plain_yes else None


class Reader:
    """Reads one message inside a journey."""

    def __init__(self, context: Context, frame: Frame, question: Question) -> None:
        self.context = context
        self.frame = frame
        self.question = question
        self.is_open = context.state(frame).kind == "open"
        self.text = context.turn.text
        self.locale = context.locale
        self.slots = context.slots_in_play()
        self.asked = self.slots.get(question.field)
        self.wants_free_text = bool(self.asked and fields.is_free_text(self.asked))
        journeys = [each.journey for each in context.conversation.stack]
        texts = [text for slug in journeys for text in context.release.journey_texts.get(slug, [])]
        self.familiar, _ = read_examples(*texts)
        self.reading = fields.read_message(
            self.text, list(self.slots.values()), self.locale, question.field, self.familiar
        )

    def whole(self) -> Understanding | None:
        """The commands, if code can account for every word."""
        state_waits = self.frame.phase == "wait" and not (self.frame.needs or self.frame.confirming)
        if state_waits and (example := forks.by_example(self.context, self.frame)):
            return Understanding("rules", "the message is one of the transition's examples", [example])
        if (answer := self._yes_or_no()) and answer.source.verified and not self._may_accept_values():
            return Understanding("rules", "a plain yes or no", [answer])
        if found := self._whole_values():
            return Understanding("matching", "the message holds values and nothing else", found)
        if (request := self._request()) and request.source.verified:
            return Understanding("rules", "a plain request", [request])
        return None

    def _may_accept_values(self) -> bool:
        """Where the journey asked for no yes, one may accept what was just proposed. Only a model can tell what."""
        asks_nothing = not (self.question.yes_or_no or self.question.transitions)
        lacks_values = any(slot.value is None for slot in self.slots.values())
        return asks_nothing and lacks_values and self.context.services.has_model

    def _whole_values(self) -> list[Command]:
        reading = self.reading
        if not reading.whole or self.is_open:  # at an open state, only the model knows what it has asked
            return []
        answers = any(found.name == self.question.field for found in reading.found)
        if not answers and self.verified_free_text():  # "12" may be a house, and no quantity
            return []
        source = Source.READER
        if has_question_mark(self.text) and not fields.is_polite_request(self.text, self.locale):
            if self.question.field or self.question.confirms:
                return []
            source = Source.PARTIAL  # "And Shanghai?"
        return list(values_in(reading, source))

    def _yes_or_no(self) -> Command | None:
        state = self.context.state(self.frame)
        takes_any = self.question.is_open and not self.question.field and not state.spoken
        if not (self.question.yes_or_no or (not self.is_open and (self.question.transitions or takes_any))):
            return None
        answer = fields.read_yes_no(self.text, self.locale, self._words_of_agreement())
        if answer is None:
            return None
        source = Source.READER if answer.whole else Source.PARTIAL
        if self.question.yes_or_no:
            if answer.answer:
                return commands.Agree(source)
            return commands.Decline(source)
        if takes_any and answer.answer:
            index = state.default
        else:
            index = edge_for(state, answer.answer)
        if index is None or (self.wants_free_text and not answer.whole):
            return None
        return commands.TakeTransition(source, self.frame.journey, self.frame.state, index)

    def _last_sentence_asked(self) -> str:
        return SENTENCE_END.split(self.frame.asked.text.strip())[-1]

    def _words_of_agreement(self) -> frozenset[str]:
        """What a yes may repeat: the journey's title, the question itself, and the yes transition's words."""
        state = self.context.state(self.frame)
        texts = [self.context.graph(self.frame).title, self._last_sentence_asked()]
        if not self.frame.confirming and (index := edge_for(state, True)) is not None:
            texts += sayings_of(state.next[index])
        return vocabulary(*texts)

    def _request(self) -> Command | None:
        request = read_request(self.context, self.familiar | vocabulary(self.context.graph(self.frame).title))
        # To "Shall I cancel the order?", "cancel it" may be the yes.
        repeats = vocabulary(self.text) & vocabulary(self._last_sentence_asked())
        is_cancel = isinstance(request, commands.Cancel) and self.question.yes_or_no
        if is_cancel and any(fields.read_request(word, self.locale) for word in repeats):
            if self.question.confirms:
                return commands.Agree(Source.PARTIAL)
            return None
        return request

    def overlooked(self, understanding: Understanding) -> list[str]:
        """Set fields for which code sees another value, and about which these commands say nothing."""
        mentioned = {getattr(command, "name", "") for command in understanding.commands}
        if self.wants_free_text and self.question.field in mentioned and not self.reading.objects:
            return []
        if understanding.has(commands.StartJourney):
            return []
        others = [
            each.name
            for each in self.reading.found
            if self.slots[each.name].value not in (None, *each.values)
        ]
        return [name for name in [*others, *self.reading.wrong] if name not in mentioned]

    def in_part(self, activation: Activation) -> Understanding:
        """With no model to ask: what code can find, none of it verified but a reply that is taken whole."""
        if (free := self._free_text()) and free.source.verified:
            return Understanding("rules", "the reply is taken whole as the answer", [free])
        request = self._request()
        in_hand = {each.journey for each in self.context.conversation.stack}
        transition = self._transition()
        if activation.likely and not in_hand.intersection(activation.likely) and not transition:
            started = opening(self.context, activation)
            examples = self.context.release.journey_texts.get(activation.sure, [])
            if isinstance(request, commands.Cancel) and not any(
                fields.read_request(each, self.locale) for each in examples
            ):
                started.commands.insert(0, request)
            return started
        if isinstance(request, commands.AskForPerson | commands.StartOver | commands.Agree):
            return Understanding("matching", "part of the message is a request", [request])
        if topics.known_answer(self.context) and not (transition or self.reading.found):
            return Understanding(
                "matching", "it is about a term or a capability", [commands.AskQuestion(Source.PARTIAL)]
            )
        if found := self._partial_answer(free, transition):
            return Understanding("matching", "part of the message answers", found)
        if request and not isinstance(request, commands.SmallTalk):
            return Understanding("matching", "part of the message is a request", [request])
        if activation.sure in in_hand and may_start_again(self.context, self.frame, self.question):
            return opening(self.context, activation)
        if fields.is_question(self.text, self.locale):
            return Understanding(
                "matching", "the message is a question", [commands.AskQuestion(Source.PARTIAL)]
            )
        return Understanding("matching", "nothing matched", refused=self._unreadable())

    def verified_free_text(self) -> list[Command]:
        free = self._free_text()
        return [free] if free and free.source.verified else []

    def _free_text(self) -> Command | None:
        if not (self.asked and self.wants_free_text):
            return None
        free = fields.read_free_text(self.asked, self.text, self.locale)
        if free is None or (self.reading.objects and not free.sure):
            return None
        source = Source.READER if free.sure else Source.PARTIAL
        return commands.SetField(source, self.asked.name, free.value)

    def _transition(self) -> Command | None:
        if (
            self.frame.needs
            or self.frame.confirming
            or not self.question.transitions
            or self.question.confirms
        ):
            return None
        return forks.by_similarity(self.context, self.frame)

    def _partial_answer(self, free: Command | None, transition: Command | None) -> list[Command]:
        reading = self.reading
        is_question = fields.is_question(self.text, self.locale) and not fields.is_polite_request(
            self.text, self.locale
        )
        has_acted = self.context.has_acted(self.frame) and not self.question.field
        found = list(values_in(reading, Source.PARTIAL))
        if (has_acted and not reading.objects) or (is_question and self.question.field):
            found = []  # "say hi to Bob" is no new payee, and "is Tokyo cold?" gives no city
        if free and not any(each.name == self.question.field for each in reading.found):
            return [free]
        answer = self._yes_or_no()
        if not found and reading.objects and self.question.confirms:
            return [commands.AskForChange(Source.PARTIAL)]
        if isinstance(answer, commands.Decline) and self.question.confirms:
            answer = None  # a polite or a partial no drops nothing: the question is asked again
        return found + [each for each in [transition or answer or self._follow_up()] if each]

    def _follow_up(self) -> Command | None:
        """Read "And Oslo?" as a value, where a transition is waiting for one field of free text."""
        tested = self.context.graph(self.frame).tests(self.frame.state)
        waiting = [slot for name, slot in self.slots.items() if name in tested and slot.value is None]
        words = self.reading.leftover.strip(" ?？")
        if self.reading.found or self.question.field or not words.istitle():
            return None
        if len(waiting) != 1 or not fields.is_free_text(waiting[0]):
            return None
        return commands.SetField(Source.PARTIAL, waiting[0].name, words)

    def _unreadable(self) -> list[commands.Refusal]:
        slot = self.asked
        if slot is None or self.wants_free_text or self.question.yes_or_no:
            return []
        if fields.read_free_text(replace(slot, field=ANY_TEXT, options=None), self.text, self.locale) is None:
            return []  # "hold on" is no try at a value
        problem = fields.problem_with(slot, self.text.strip(), self.context.today)
        if problem is None or problem.phrase != "not_listed":
            problem = fields.Problem("invalid")
        why = "the reply is not a value that the field takes"
        return [commands.Refusal(f"set {slot.name}", why, problem.phrase, problem.limit)]


def may_start_again(context: Context, frame: Frame, question: Question) -> bool:
    """Whether asking for the journey in hand means a new pass through it."""
    if context.state(frame).waits_for_time:
        return True
    return frame.phase == "stuck" or bool(frame.results and not question.field and not question.confirms)


def read_request(context: Context, familiar: frozenset[str] = frozenset()) -> Command | None:
    request = fields.read_request(context.turn.text, context.locale, familiar)
    if request is None:
        return None
    source = Source.READER if request.whole else Source.PARTIAL
    if request.kind == "thanks":
        is_idle = not context.frame or context.state(context.frame).waits_for_time
        return commands.Thank(source) if request.whole and is_idle else None
    return REQUESTS[request.kind](source)


def opening(context: Context, activation: Activation, values: OpeningValues | None = None) -> Understanding:
    """Start the journey that the message asks for. `values` saves reading the message again."""
    if not activation.sure:
        unclear = commands.UnclearJourney(activation.source, activation.likely)
        return Understanding("matching", "more than one journey is likely", [unclear])
    found = (values or read_opening(context, activation.sure, context.turn.text)).commands
    is_settled = bool(found) and all(command.source.verified for command in found)
    source = activation.source
    if is_settled and not source.verified:
        source = Source.READER
    return Understanding(
        "matching", activation.reason, [commands.StartJourney(source, activation.sure), *found]
    )


def outside_a_journey(context: Context, activation: Activation) -> Understanding:
    if activation.likely:
        return opening(context, activation)
    if request := read_request(context):
        return Understanding("rules", "the message is a request", [request])
    if topics.known_answer(context):
        return Understanding(
            "matching", "it is about a term or a capability", [commands.AskQuestion(Source.PARTIAL)]
        )
    return Understanding("matching", "nothing matched")
