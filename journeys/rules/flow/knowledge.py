"""Answering from the agent's documents: the model writes and cites, and code checks what it cited."""

from core.jsonutil import shorten
from core.knowledge import citations, verdict
from core.knowledge.citations import CitedReply
from core.knowledge.hits import Hit, Source
from core.knowledge.words import subject_words
from journeys.rules import commands, fields
from journeys.rules.commands import Understanding
from journeys.rules.context import Context
from journeys.rules.flow import buttons, replies
from journeys.rules.state import Choice, Saying
from journeys.rules.understanding import topics
from journeys.rules.understanding.knowledge import is_worth_asking

ANSWER = "Answer what they just said from the passages, and ask no question."
QUOTED_WHOLE = 1200  # characters; of a longer passage, the part that matches best is quoted
LABEL_CHARACTERS = 80
SUGGESTED_JOURNEYS = 2
SUGGESTED_FROM = 0.5
MENU = 12


def answer(context: Context, understanding: Understanding, is_alone: bool) -> bool:
    """Make room in the reply for an answer from the documents. False if they are not to be asked."""
    if not context.release.agent.knowledge:
        return False
    if not context.services.has_writer and (topics.known_answer(context) or not is_worth_asking(context)):
        return False
    titles = [context.release.graphs[slug].title for slug in list(context.release.journey_texts)[:MENU]]
    facts = {"you can also help with": titles} if titles else {}
    context.turn.sayings.append(Saying(say=ANSWER, facts=facts, answers=True, from_documents=True))
    if is_alone:  # the message may have been a request after all
        near = understanding.journeys_like(SUGGESTED_FROM)[:SUGGESTED_JOURNEYS]
        context.turn.more_choices += buttons.for_journeys(context, near, context.turn.text)
    return True


def check(context: Context, reply: CitedReply, text: str) -> str:
    """What to say for the `text` that a model answered. Words that rest on nothing are not sent."""
    if reply.declined:
        return _not_documented(context)
    if text and (sources := _sources(context, reply, text)):
        context.turn.sources = sources
        return text
    needs_none = reply.is_chat or not (reply.cited or subject_words(context.turn.text))
    if text and needs_none:
        return text
    return without_a_model(context)


def _sources(context: Context, reply: CitedReply, text: str) -> list[Source]:
    """A weak model cites nothing, or the wrong number. Then the passage that has its words is the source."""
    library = context.services.library
    library.drop_deleted()
    hits = library.search()
    cited = [hit for hit in reply.cited if hit in hits]
    if not citations.source_by_wording(text, cited) and (other := citations.source_by_wording(text, hits)):
        if len(cited) <= 1:
            return [other]
        return list(dict.fromkeys([*citations.sources_of(cited), other]))
    return citations.sources_of(cited)


def _asks(context: Context) -> bool:
    text = context.turn.text
    return fields.is_question(text, context.locale) and bool(subject_words(text))


def without_a_model(context: Context) -> str:
    """Quote the passage that clearly fits, or offer the closest titles, or say that there is none."""
    if known := topics.known_answer(context):
        return known
    library = context.services.library
    library.drop_deleted()
    judged = verdict.judge(library.search())
    if judged.kind == "nothing":
        return _not_documented(context)
    if judged.kind == "offer":
        return _offer_titles(context, judged.hits)
    best = judged.hits[0]
    context.turn.sources = [best.source]
    return best.text if len(best.text) <= QUOTED_WHOLE else best.excerpt


def _offer_titles(context: Context, hits: tuple[Hit, ...]) -> str:
    """The question counts as unanswered until one of them is chosen."""
    turn = context.turn
    titles = [
        Choice(
            label=shorten(hit.label, LABEL_CHARACTERS), action={"passage": hit.passage, "asked_in": turn.id}
        )
        for hit in hits
    ]
    turn.more_choices = [*titles, *turn.more_choices, *buttons.for_person(context)]
    if _asks(context):
        context.services.library.note_unanswered()
    return "\n".join([context.phrase("closest"), *(f"- {each.label}" for each in titles)])


def _not_documented(context: Context) -> str:
    context.services.library.note_unanswered()
    return replies.joined([replies.fallback_line(context, "not_documented"), _offer_a_person(context)])


def _offer_a_person(context: Context) -> str:
    """Beside another question or offer it is no question itself, or a yes could mean either."""
    turn = context.turn
    if not context.release.agent.handoff or context.conversation.handoff:
        return ""
    is_alone = not (context.frame or turn.choices or turn.more_choices)
    turn.more_choices += buttons.for_person(context)
    phrase = "offer_person" if is_alone else "person_at_hand"
    return context.phrase(phrase)


def show(context: Context, chosen: commands.ShowPassage) -> None:
    library = context.services.library
    quote = library.quote(chosen.passage)
    if quote is None:
        return context.tell("stale")
    library.note_answered(chosen.asked_in)
    context.turn.sources = [quote.source]
    return context.turn.sayings.append(Saying(text=quote.text))


# Open states, whose model has tools too and is free to use no passage


def is_shown_at_open_states(context: Context) -> bool:
    """Not while a confirmation is being answered: a passage must have no say in what counts as a yes."""
    turn = context.turn
    return bool(context.release.agent.knowledge and turn.text and not (turn.confirmed or turn.dropped))


def settle_open_reply(context: Context, text: str) -> str:
    if not context.release.agent.knowledge:
        return text
    if not is_shown_at_open_states(context):
        return citations.read_reply(text, []).text
    library = context.services.library
    reply = citations.read_reply(text, library.search())
    if reply.declined and reply.text:
        library.note_unanswered()
        context.turn.more_choices += buttons.for_person(context)
        return reply.text
    # With no mark, the words of a reply that tells of a tool's result are no sign of a source.
    sources = []
    if reply.cited or not context.turn.results:
        sources = _sources(context, reply, reply.text)
    if not reply.text or (reply.cited and not sources):
        return _not_documented(context)
    context.turn.sources = list(dict.fromkeys([*context.turn.sources, *sources]))
    return reply.text


def answer_for_the_model(context: Context) -> bool:
    """An open state has no model, or has just lost it. Returns whether the documents answer the message."""
    turn = context.turn
    if turn.sources or any(saying.from_documents for saying in turn.sayings):
        return True
    if not (is_shown_at_open_states(context) and turn.degraded and _asks(context)):
        return False
    if verdict.judge(context.services.library.search()).kind != "answer":
        return False
    turn.sayings.append(Saying(say=ANSWER, answers=True, from_documents=True))
    return True
