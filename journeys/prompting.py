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
    """Each variable's value, by its description if it has one, and otherwise by its name."""
    described = {}
    for name, value in context.variables.items():
        variable = context.release.variables.get(name)
        if variable and variable.description:
            described[variable.description] = value
        else:
            described[name] = value
    return described


def passages(context: Context) -> str:
    room = min(PASSAGE_TOKENS, context.services.model_context // 3)
    return passages_prompt(context.services.library.search(), room)


def guideline_lines(context: Context) -> list[tuple[str, str]]:
    """The actions that a writer is to follow, each with its condition if the writer must judge that."""
    turn = context.turn
    lines = []
    for number in [*turn.guidelines, *turn.conditional]:
        guideline = context.release.guidelines[number]
        if not guideline.action:
            continue
        if number in turn.conditional:
            lines.append((guideline.condition, context.words(guideline.action, context.frame)))
        elif not (guideline.reply or guideline.tools):
            lines.append(("", context.words(guideline.action, context.frame)))
    return lines
