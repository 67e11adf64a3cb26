"""One reply for all that a turn has to say: authored words in their place, and the model's around them."""

import itertools
import re

from core.jsonutil import shorten
from core.runs.streams import Stream
from journeys.rules import guidance, language, memory
from journeys.rules.conversation import Saying
from journeys.rules.scene import Scene
from journeys.services import PROMPTS, Services

DIVIDER = re.compile(r"\s*^\s*-{3,}\s*$\s*", re.MULTILINE)
UNSETTLED = re.compile(r"\s*\n[\s-]*$|\s+$")  # what may turn out to be a divider
MAX_TOKENS = 400


def joined(texts: list[str]) -> str:
    """Sentences run on, with a space unless their script has none; a text of several lines stands apart."""
    whole = ""
    for text in filter(None, texts):
        gap = "\n\n" if "\n" in text or "\n" in whole else "" if whole[-1:] in "。！？" else " "
        whole += (gap if whole else "") + text
    return whole


def authored(sayings: list[Saying]) -> str:
    """With no model. Of the lines that only fill a gap, the last is enough."""
    last = max((n for n, saying in enumerate(sayings) if saying.stand_in), default=None)
    return joined([saying.text for n, saying in enumerate(sayings) if not saying.stand_in or n == last])


class Layout:
    """The reply as runs of authored text and gaps, which the model fills in one call with dividers between."""

    def __init__(self, sayings: list[Saying]) -> None:
        self.runs = [
            (written, list(run)) for written, run in itertools.groupby(sayings, lambda each: bool(each.say))
        ]
        self.gaps = [run for written, run in self.runs if written]

    def compose(self, text: str, finished: bool) -> str:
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
            else:  # a gap that the model left out gets its authored words, if it has any
                texts += [pieces.pop(0)] if pieces else [saying.text for saying in run if not saying.stand_in]
        return joined(texts)


class Woven(Stream):
    """Takes the model's text, and shows the reply that it makes."""

    def __init__(self, shown: Stream, layout: Layout) -> None:
        self.shown, self.layout, self.text = shown, layout, ""

    def write(self, piece: str) -> None:
        self.text += piece
        self._show()

    def rewind(self, length: int = 0) -> None:
        self.text = self.text[:length]
        self._show()

    def _show(self) -> None:
        whole = self.layout.compose(self.text, finished=False) if self.text else ""
        if not whole.startswith(self.shown.text):
            self.shown.rewind()
        if fresh := whole[len(self.shown.text) :]:
            self.shown.write(fresh)


def _to_write(scene: Scene) -> list[Saying]:
    """A guideline that this message set off needs words of the model's, even among authored replies."""
    turn, guidelines = scene.turn, scene.script.guidelines
    set_off = [
        guidelines[n] for n in turn.guidelines if n not in scene.script.standing or guidelines[n].states
    ]
    if any(each.action and not each.reply for each in set_off) and not any(each.say for each in turn.sayings):
        return [
            Saying(say="Follow the guidelines in one or two sentences, and ask no question."),
            *turn.sayings,
        ]
    return turn.sayings


def _task(saying: Saying) -> str:
    """The authored words go along as an example: without one, a weak model answers the message instead."""
    has_example = saying.text and not (saying.stand_in or saying.answers)
    return (
        f'{saying.say.rstrip(".")}. For example: "{shorten(saying.text, 400)}"' if has_example else saying.say
    )


def _prompt(scene: Scene, layout: Layout) -> list[dict[str, str]]:
    talk, turn, script = scene.talk, scene.turn, scene.script
    sayings = [saying for gap in layout.gaps for saying in gap]
    guidelines = [
        (script.guidelines[n], n in turn.conditional) for n in [*turn.guidelines, *turn.conditional]
    ]
    is_answer = any(saying.answers for saying in sayings)
    described = {each.name: each.description for each in script.agent.variables}
    facts = [saying.facts for saying in sayings if saying.facts]
    return PROMPTS.messages(
        "write",
        agent=script.agent,
        language=language.NAMES.get(talk.language or script.agent.language, "the customer's language"),
        guidelines=[
            (each.condition if unsettled else "", scene.words(each.action, talk.frame))
            for each, unsettled in guidelines
            if each.action and (unsettled or not (each.reply or each.tools))
        ],
        terms=guidance.terms_in(scene, turn.text, *(saying.say for saying in sayings)),
        capabilities=guidance.capabilities_for(scene) if is_answer else [],
        variables={described.get(name) or name: value for name, value in scene.variables.items()},
        summary=memory.summary(talk, turn.text),
        history=talk.history if is_answer else talk.history[-2:],
        message=turn.text,
        facts=[each for n, each in enumerate(facts) if each not in facts[:n]],
        gaps=[" Then: ".join(map(_task, gap)) for gap in layout.gaps],
    )


def write(services: Services, key: str) -> str:
    scene = services.scene
    layout = Layout(_to_write(scene))
    if (
        layout.gaps
        and scene.script.agent.replies != "strict"
        and services.targets["writing"]
        and not scene.turn.degraded
    ):
        stream = Woven(services.step.stream(f"{scene.turn.id}/{key}", turn=scene.turn.id), layout)
        with services.forgiving():
            reply = services.complete(
                key, "writing", _prompt(scene, layout), max_tokens=MAX_TOKENS, temperature=0.2, stream=stream
            )
            return layout.compose(reply.text, finished=True)
    return authored(scene.turn.sayings)
