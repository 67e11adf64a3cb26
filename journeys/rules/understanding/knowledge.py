"""Whether a message that nobody has read for sure is a question for the agent's documents."""

from core.knowledge import verdict
from core.knowledge.words import subject_words
from journeys.rules import commands, fields
from journeys.rules.commands import Rung, Source, Understanding
from journeys.rules.context import Context
from journeys.rules.questions import Question
from journeys.rules.understanding.activation import Activation
from journeys.rules.understanding.checks import why_illegal

# What code only guesses, when it finds a journey's words, a value or the word "cancel" in a question.
STARTS = (commands.StartJourney, commands.UnclearJourney)
STOPS = (commands.Cancel, commands.StartOver, commands.Undo, commands.Repeat)
GUESSES = (*STARTS, *STOPS, commands.SetField, commands.UnclearValue, commands.AskForPerson)


def is_for_the_documents(
    context: Context, question: Question, understanding: Understanding, activation: Activation
) -> bool:
    if not context.release.agent.knowledge or context.leaves_questions_to_tools:
        return False
    text = context.turn.text
    asks = fields.is_question(text, context.locale)
    found = [
        each
        for each in understanding.commands
        if not (isinstance(each, commands.ApplyGuideline) or why_illegal(context, question, type(each)))
    ]
    if understanding.rung == "model":  # a weak one calls many a question small talk
        return asks and all(isinstance(each, commands.SmallTalk) for each in found) and _fit(context) > 0
    if found:
        is_a_guess = all(isinstance(each, GUESSES) and not each.source.verified for each in found)
        return asks and is_a_guess and _beats_the_guess(context, understanding, activation)
    if context.frame:
        return False
    subjects = len(subject_words(text))
    if asks:
        return context.services.has_writer or is_worth_asking(context)
    return (context.services.has_writer and subjects > 1) or (subjects > 0 and _is_related(context))


def is_worth_asking(context: Context) -> bool:
    """With no model. "How much?" may follow from what came before; "What can you do?" is for no document."""
    return bool(subject_words(context.turn.text)) or _is_related(context)


def _is_related(context: Context) -> bool:
    return verdict.judge(context.services.library.search()).kind != "nothing"


def _fit(context: Context) -> float:
    """How well the best passage fits the message, or 0 if none clearly answers it."""
    judged = verdict.judge(context.services.library.search())
    return verdict.fit(judged.hits[0]) if judged.kind == "answer" else 0


def _beats_the_guess(context: Context, understanding: Understanding, activation: Activation) -> bool:
    """ "Do you ship to Canada?" is like "Has my parcel shipped?", but more like the page on shipping abroad."""
    if understanding.has(*STARTS):
        is_closer = _fit(context) > max(activation.scores.values(), default=0)
        return is_closer or _shares_only_values(context, understanding, activation)
    is_meant = fields.is_polite_request(context.turn.text, context.locale) and not understanding.has(*STOPS)
    return not is_meant and _fit(context) > 0


def _shares_only_values(context: Context, understanding: Understanding, activation: Activation) -> bool:
    """In "Can I return a hoodie?" the hoodie is all that speaks for an order, and the rest is in a heading."""
    given = [str(each.value) for each in understanding.of(commands.SetField)]
    rest = set(subject_words(context.turn.text)) - set(subject_words(" ".join(given)))
    examples = [text for slug in activation.likely for text in context.release.journey_texts[slug]]
    if not given or rest.intersection(subject_words(" ".join(examples))):
        return False
    close = verdict.judge(context.services.library.search()).hits
    return any(rest.intersection(subject_words(hit.label)) for hit in close)


def as_a_question(understanding: Understanding) -> Understanding:
    kept = understanding.of(commands.ApplyGuideline)
    rung: Rung = "model" if understanding.rung == "model" else "matching"
    return Understanding(
        rung, "it is a question for the documents", [commands.AskQuestion(Source.PARTIAL), *kept]
    )
