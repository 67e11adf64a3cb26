"""The conversation's prompts, and what more than one of them is told."""

from typing import Any

from core.jsonutil import dumps
from core.knowledge.citations import PASSAGE_TOKENS, passages_prompt
from core.llm.prompts import Prompts
from core.llm.truncation import fit
from journeys.rules.context import Context


def _fitted(value: Any, tokens: int) -> str:
    return fit(value if isinstance(value, str) else dumps(value), tokens)[0]


PROMPTS = Prompts(__file__)
PROMPTS.environment.filters["fitted"] = _fitted


def described_variables(context: Context) -> dict[str, Any]:
    declared = context.release.variables
    return {
        (declared[name].description if name in declared else "") or name: value
        for name, value in context.variables.items()
    }


def passages(context: Context) -> str:
    room = min(PASSAGE_TOKENS, context.services.model_context // 3)
    return passages_prompt(context.services.library.search(), room)


def guideline_lines(context: Context) -> list[tuple[str, str]]:
    """The actions that a writer is to follow, each with its condition if the writer must judge that."""
    turn = context.turn
    lines = []
    for number in [*turn.guidelines, *turn.conditional]:
        guideline = context.release.guidelines[number]
        unsettled = number in turn.conditional
        if guideline.action and (unsettled or not (guideline.reply or guideline.tools)):
            lines.append(
                (guideline.condition if unsettled else "", context.words(guideline.action, context.frame))
            )
    return lines
