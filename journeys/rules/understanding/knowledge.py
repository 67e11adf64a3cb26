"""Whether a message that nobody has read for sure is a question for the agent's documents."""

from core.knowledge import verdict
from core.knowledge.words import subject_words
from journeys.rules import commands, fields
from journeys.rules.commands import Source, Understanding
from journeys.rules.context import Context
from journeys.rules.understanding.activation import Activation

# What code only guesses, when it finds a journey's words or a value in a question.
GUESSES = (commands.StartJourney, commands.UnclearJourney, commands.SetField, commands.UnclearValue)


def is_for_the_documents(context: Context, understanding: Understanding, activation: Activation) -> bool:
    if not context.release.agent.knowledge or context.leaves_questions_to_tools:
        return False
    text = context.turn.text
    asks = fields.is_question(text, context.locale)
    found = [each for each in understanding.commands if not isinstance(each, commands.ApplyGuideline)]
    if understanding.rung == "model":  # a weak one calls many a question small talk
        return asks and all(isinstance(each, commands.SmallTalk) for each in found) and _fit(context) > 0
    if found:
        is_a_guess = all(isinstance(each, GUESSES) and not each.source.verified for each in found)
        return asks and is_a_guess and _beats_the_guess(context, understanding, activation)
    if context.frame:
        return False
    subjects = len(subject_words(text))
    if context.services.has_writer and (asks or subjects > 1):
        return True
    return subjects > 0 and (asks or verdict.judge(context.services.library.search()).kind != "nothing")


def _fit(context: Context) -> float:
    """That of the passage which clearly answers the message, or 0."""
    judged = verdict.judge(context.services.library.search())
    return verdict.fit(judged.hits[0]) if judged.kind == "answer" else 0


def _beats_the_guess(context: Context, understanding: Understanding, activation: Activation) -> bool:
    """ "Do you ship to Canada?" is like "Has my parcel shipped?", but more like the page on shipping abroad."""
    if understanding.has(commands.StartJourney, commands.UnclearJourney):
        return _fit(context) > max(activation.scores.values(), default=0)
    return not fields.is_polite_request(context.turn.text, context.locale) and _fit(context) > 0


def as_a_question(understanding: Understanding) -> Understanding:
    kept = understanding.of(commands.ApplyGuideline)
    rung = "model" if understanding.rung == "model" else "matching"
    return Understanding(
        rung, "it is a question for the documents", [commands.AskQuestion(Source.PARTIAL), *kept]
    )
