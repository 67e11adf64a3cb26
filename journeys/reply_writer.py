"""One reply for all that a turn has to say: authored words in their place, and the model's around them."""

import itertools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from core.jsonutil import shorten
from core.knowledge import citations
from core.runs.streams import Filtered
from journeys.prompting import PROMPTS, described_variables, guideline_lines, passages
from journeys.rules import history, language
from journeys.rules.context import Context
from journeys.rules.flow import knowledge
from journeys.rules.flow.replies import authored, joined
from journeys.rules.state import Saying
from journeys.rules.understanding import topics

if TYPE_CHECKING:
    from journeys.services import Services

DIVIDER = re.compile(r"\s*^\s*-{3,}\s*$\s*", re.MULTILINE)
UNSETTLED = re.compile(r"\s*\n[\s-]*$|\s+$")  # what may turn out to be a divider
MAX_TOKENS = 400
RECENT_LINES = 4  # for what a state says, which has its own facts; an answer sees the whole history


class Layout:
    """The reply as runs of authored text and gaps, which the model fills in one call with dividers between."""

    def __init__(self, sayings: list[Saying]) -> None:
        # An answer from documents is a gap of its own, as code may have to replace it.
        runs = itertools.groupby(sayings, lambda each: (bool(each.say), each.from_documents))
        self.runs = [(written, list(run)) for (written, _), run in runs]
        self.cites = any(each.from_documents for each in sayings)
        self.gaps = [run for written, run in self.runs if written]

    def draft(self, text: str) -> str:
        """What can be shown while the model is still writing."""
        text = citations.visible_part(text) if self.cites else text
        return self.compose(text, finished=False) if text else ""

    def compose(self, text: str, finished: bool, checked: Callable[[str], str] = str) -> str:
        """`checked` is given what the model answered from documents, and returns what to say."""
        text = text.removeprefix("You: ")  # a small model may copy the label from the history in its prompt
        if text.startswith('"') and '"' not in text.strip()[1:-1]:  # the whole reply is in quotes
            text = text.strip().strip('"')
        pieces = DIVIDER.split(
            text.strip() if finished else UNSETTLED.sub("", text).lstrip(), len(self.gaps) - 1
        )
        pieces = [DIVIDER.sub("\n", piece) for piece in pieces]
        texts = []
        for written, run in self.runs:
            if not (pieces or finished):
                break
            if not written:
                texts += [saying.text for saying in run]
            elif run[0].from_documents:
                texts.append(checked(pieces.pop(0) if pieces else ""))
            elif pieces:
                texts.append(pieces.pop(0))
            else:  # a gap that the model left out gets its authored words, if it has any
                texts += [saying.text for saying in run if not saying.stand_in]
        return joined(texts)


def _to_write(context: Context) -> list[Saying]:
    """A guideline that this message set off needs words of the model's, even among authored replies."""
    turn = context.turn
    guidelines = context.release.guidelines
    standing = context.release.standing
    triggered = [guidelines[n] for n in turn.guidelines if n not in standing or guidelines[n].states]
    needs_words = any(each.action and not each.reply for each in triggered)
    model_speaks = any(each.say or each.is_the_models for each in turn.sayings)
    if needs_words and not model_speaks:
        extra = Saying(say="Follow the guidelines in one or two sentences, and ask no question.")
        return [extra, *turn.sayings]
    return turn.sayings


def _task(saying: Saying) -> str:
    """The authored words go along as an example: without one, a weak model answers the message instead."""
    if not saying.text or saying.stand_in or saying.answers:
        return saying.say
    return f'{saying.say.rstrip(".")}. For example: "{shorten(saying.text, 400)}"'


def _prompt(context: Context, layout: Layout) -> list[dict[str, str]]:
    conversation = context.conversation
    turn = context.turn
    sayings = [saying for gap in layout.gaps for saying in gap]
    is_answer = any(saying.answers for saying in sayings)
    facts = [saying.facts for saying in sayings if saying.facts]
    lines = conversation.history
    if not is_answer:
        lines = [line for line in lines if line.role != "tool"][-RECENT_LINES:]
    return PROMPTS.messages(
        "write",
        agent=context.release.agent,
        language=language.NAMES.get(
            conversation.language or context.release.agent.language, "the customer's language"
        ),
        guidelines=guideline_lines(context),
        room=context.services.model_context // 2,
        terms=topics.terms_in(context, turn.text, *(saying.say for saying in sayings)),
        capabilities=topics.capabilities_for(context) if is_answer else [],
        variables=described_variables(context),
        summary=history.recall(conversation, turn.text),
        history=lines,
        message=turn.text,
        facts=[each for n, each in enumerate(facts) if each not in facts[:n]],
        passages=passages(context) if layout.cites else "",
        tokens=context.history_tokens,
        gaps=[" Then: ".join(map(_task, gap)) for gap in layout.gaps],
    )


def write(services: "Services") -> str:
    context = services.context
    key = f"write{context.turn.replies or ''}"
    layout = Layout(_to_write(context))
    if layout.gaps and services.has_writer:
        stream = Filtered(
            services.step.stream(f"{context.turn.id}/{key}", turn=context.turn.id), layout.draft
        )
        with services.tolerating_model_failure():
            reply = services.model("writing").ask(
                key,
                _prompt(context, layout),
                max_tokens=MAX_TOKENS,
                temperature=0.2,
                stream=stream,
            )
            if not layout.cites:
                return layout.compose(reply.text, finished=True)
            cited = citations.read_reply(reply.text, services.library.search())
            return layout.compose(cited.text, True, lambda answer: knowledge.check(context, cited, answer))
    for saying in context.turn.sayings:
        if saying.from_documents:
            saying.text = knowledge.without_a_model(context)
    return authored(context.turn.sayings)
