"""The glossary's terms and the capabilities that a message is about."""

import re

from core.matching.lexical import IS_UNSPACED, content_words
from journeys.rules.context import Context
from journeys.rules.definition.schema import Capability, Term
from journeys.rules.fields import asks_for_meaning, flat

RELEVANT = 0.2
MAX_TERMS = 6
OTHER_WORDS = 2  # a question with more than these beside the term asks something else about it


def terms_in(context: Context, *texts: str) -> list[Term]:
    glossary = context.release.agent.glossary
    said = flat(" ".join(text[:2000] for text in texts)) if glossary else ""

    def occurs(spelling: str) -> bool:
        plain = flat(spelling)
        if not plain or plain not in said:
            return False
        return bool(IS_UNSPACED.match(plain) or re.search(rf"(?<!\w){re.escape(plain)}s?(?!\w)", said))

    return [term for term in glossary if any(map(occurs, [term.name, *term.synonyms]))][:MAX_TERMS]


def capabilities_for(context: Context, limit: int = 3) -> list[Capability]:
    ranking = context.services.rank(
        "capabilities", context.release.capability_texts, context.turn.text, limit
    )
    return [
        context.release.agent.capabilities[int(each.key)]
        for each in ranking.matches
        if each.score >= RELEVANT
    ]


def known_answer(context: Context) -> str:
    """What the glossary or a capability says to this message, if it is plainly about one."""
    text = context.turn.text
    for term in terms_in(context, text):
        others = set(content_words(text)) - set(content_words(" ".join([term.name, *term.synonyms])))
        if term.description and len(others) <= OTHER_WORDS and asks_for_meaning(text, context.locale):
            return f"{term.name}: {term.description}"
    best = context.services.rank("capabilities", context.release.capability_texts, text).sure
    if best is None:
        return ""
    capability = context.release.agent.capabilities[int(best.key)]
    return capability.description or capability.title
