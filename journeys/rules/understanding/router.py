"""Who reads a message: a button needs nobody, code takes what it can read whole, and the model takes the rest."""

from dataclasses import replace

from journeys.rules import commands
from journeys.rules.commands import Command, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.definition.release import guideline_journey_slug
from journeys.rules.questions import Question
from journeys.rules.state import Choice
from journeys.rules.understanding import grounding, guidelines, knowledge, llm, local
from journeys.rules.understanding.activation import Activation, activate
from journeys.rules.understanding.offer import Offer, make_offer
from journeys.rules.understanding.opening_values import read_opening

# If the model answers with one of these, a message that is only like a journey's examples does not start it.
SAYS_OTHERWISE = (
    commands.AskQuestion,
    commands.AskForPerson,
    commands.UnclearJourney,
    commands.SmallTalk,
    commands.Undo,
)


def understand_buttons(context: Context, question: Question, choices: list[Choice]) -> Understanding:
    pressed = [command for choice in choices for command in local.for_button(context, choice)]
    slug = choices[0].action.get("journey", "")
    text = choices[0].action.get("text")
    if not text:
        return Understanding("rules", "a button", pressed)
    # The button was offered for an earlier message, whose values the journey gets.
    earlier = replace(context, turn=context.turn.model_copy(update={"text": text}))
    values = read_opening(earlier, slug, text)
    found = values.commands
    offer = Offer(words=["chat"], slots={slug: context.opening_slots(slug)})
    has_more = not values.whole and offer.slots[slug] and context.services.has_model
    if has_more and (answer := llm.ask_model(earlier, question, offer)):
        found = [each for each in answer.commands if getattr(each, "journey", "") == slug]
    return Understanding("rules", "a button", pressed + found)


def understand(context: Context, question: Question) -> Understanding:
    if choice := local.typed_button(context, question):
        return understand_buttons(context, question, [choice])
    frame = context.frame
    reader = local.Reader(context, frame, question) if frame else None
    whole = reader.whole() if reader else None
    # Once a journey has changed something, "a small pizza" may be a new order rather than a correction.
    may_be_new = (
        frame and context.has_acted(frame) and whole and whole.has(commands.SetField) and not question.field
    )
    activation = Activation.none()
    if may_be_new or not whole:
        activation = activate(context, context.turn.text)
    if whole and frame and activation.sure == frame.journey and reader and not reader.reading.objects:
        whole = local.opening(context, activation)
    whole = whole or _whole_opening(context, question, activation)

    starting = [(slug, "") for slug in activation.likely[:1]]
    matches = guidelines.match(context, guidelines.places_now(context) + starting)
    by_model = None
    has_tools = any(guideline_journey_slug(number) in context.release.graphs for number in matches.sure)
    if context.services.has_model and (not whole or matches.worth_a_call or has_tools):
        offer = make_offer(context, question, activation, matches.sure, matches.doubtful)
        if not offer.is_empty:
            by_model = llm.ask_model(context, question, offer)

    if whole:
        understanding = whole
        if by_model:
            understanding.commands += filter(_is_for_a_guideline, by_model.commands)
    elif by_model:
        understanding = _completed(context, question, by_model, activation, reader)
    elif context.leaves_questions_to_tools and (not reader or reader.is_open):
        understanding = Understanding(
            "model", "the model with the tools reads it", [commands.AskQuestion(Source.MODEL)]
        )
    else:
        if reader:
            understanding = reader.in_part(activation)
        else:
            understanding = local.outside_a_journey(context, activation)
        _leave_to_guidelines(context, understanding, matches.sure)
    if not whole and knowledge.is_for_the_documents(context, question, understanding, activation):
        understanding = knowledge.as_a_question(understanding)
    understanding.commands += [commands.ApplyGuideline(Source.SIMILARITY, number) for number in matches.sure]
    understanding.candidates = activation.scores
    return understanding


def _whole_opening(context: Context, question: Question, activation: Activation) -> Understanding | None:
    """An example starts its journey anywhere; similarity does so only while no question is open."""
    frame = context.frame
    if not frame and (request := local.read_request(context)) and request.source.verified:
        if activation.source.verified:  # an author's example comes before the built-in meaning of its words
            return None
        return Understanding("rules", "a plain request", [request])
    if not activation.likely or (question.is_open and not activation.source.verified):
        return None
    in_hand = any(each.journey in activation.likely for each in context.conversation.stack)
    if frame and in_hand and not local.may_start_again(context, frame, question):
        return None
    if activation.values:
        return local.opening(context, activation, activation.values)
    readings = [read_opening(context, slug, context.turn.text) for slug in activation.likely]
    if not all(each.whole for each in readings):
        return None
    return local.opening(context, activation, readings[0])


def _is_for_a_guideline(command: Command) -> bool:
    journey = getattr(command, "journey", "")
    return isinstance(command, commands.ApplyGuideline) or journey.startswith("guideline:")


def _completed(
    context: Context,
    question: Question,
    answer: Understanding,
    activation: Activation,
    reader: local.Reader | None,
) -> Understanding:
    """The model's commands, verified where code has read the same."""
    started = [command.journey for command in answer.of(commands.StartJourney)]
    if not started and activation.sure and (activation.source.verified or not question.is_open):
        gave_details = any(getattr(each, "journey", "") == activation.sure for each in answer.commands)
        if activation.source.verified or gave_details or not answer.has(*SAYS_OTHERWISE):
            started = [activation.sure]
            answer.commands.insert(0, commands.StartJourney(activation.source, activation.sure))
    if activation.source.verified:
        example = commands.StartJourney(Source.MODEL, activation.sure)
        answer.commands = [
            replace(each, source=Source.EXAMPLE) if each == example else each for each in answer.commands
        ]
    if len(started) == 1:
        found = read_opening(context, started[0], context.turn.text).commands
        answer.commands = grounding.corroborate(answer.commands, found)
    elif reader and not started:
        answer.commands = grounding.corroborate(answer.commands, reader.verified_free_text())
        answer.overlooked = reader.overlooked(answer)
    return answer


def _leave_to_guidelines(context: Context, understanding: Understanding, numbers: list[int]) -> None:
    """With no model: a guideline that answers the message keeps it from being a guess at anything else."""
    chosen = [context.release.guidelines[number] for number in numbers]
    if any(each.reply or each.tools for each in chosen):
        understanding.refused = []
        understanding.commands = [each for each in understanding.commands if not _is_free_text(context, each)]
    for slug in map(guideline_journey_slug, numbers):
        if slug in context.release.graphs:
            understanding.commands += read_opening(context, slug, context.turn.text).commands


def _is_free_text(context: Context, command: Command) -> bool:
    return isinstance(command, commands.SetField) and command.value == context.turn.text.strip()
