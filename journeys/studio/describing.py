"""Turning a paragraph into a draft. The model only fills in an outline; code draws the graph."""

import re
from typing import Any

from core.errors import Refusal
from core.llm.gateway import ModelError, complete
from core.llm.prompts import Prompts
from core.llm.replies import closed_object
from core.llm.targets import NoModel, choose
from core.tools.registry import find_tools
from core.tools.specs import ToolSpec
from journeys import models, publishing
from journeys.rules.definition import schema
from journeys.studio import outlines

PROMPTS = Prompts(__file__)
TOOLS_OFFERED = 5
LEAST_TOOL_SCORE = 0.7
TEXT = {"type": "string"}


class ModelFailed(Refusal):
    status = 502
    code = "model_failed"


def _list(item: Any, most: int) -> dict[str, Any]:
    return {"type": "array", "items": item, "maxItems": most}


def _one_of(*values: str) -> dict[str, Any]:
    return {"type": "string", "enum": list(values)}


def _schema(tools: list[ToolSpec]) -> dict[str, Any]:
    rule = closed_object(
        name=TEXT, test=_one_of(*outlines.COMPARISONS), value=TEXT, person={"type": "boolean"}, reply=TEXT
    )
    return closed_object(
        title=TEXT,
        when=TEXT,
        examples=_list(TEXT, 3),
        questions=_list(closed_object(name=TEXT, type=_one_of(*schema.FIELD_TYPES), ask=TEXT), 8),
        rules=_list(rule, 4),
        tool=_one_of("", *(tool.name for tool in tools)),
        closing=TEXT,
    )


def _stems(text: str) -> set[str]:
    """The first five letters of each longer English word, and each character of other scripts."""
    return {word[:5] for word in re.findall(r"[a-z]{4,}|\w(?<![\x00-\x7f])", text.lower())}


def _mentions(text: str, tool: ToolSpec) -> bool:
    return bool(re.search(rf"\b{re.escape(tool.name)}\b", text, re.ASCII))


def likely_tools(text: str) -> list[ToolSpec]:
    """The tools that the paragraph names or speaks of. A weak model would pick any that it was offered."""
    said = _stems(text)

    def score(tool: ToolSpec) -> float:
        name = _stems(tool.name)
        about = _stems(tool.description)
        shares = len(name & said) / (len(name) or 1) + len(about & said) / (len(about) or 1)
        return shares + 2 * _mentions(text, tool)

    ranked = sorted(find_tools().values(), key=score, reverse=True)
    return [tool for tool in ranked[:TOOLS_OFFERED] if score(tool) > LEAST_TOOL_SCORE]


def _parse_outline(answer: Any) -> outlines.Outline:
    outline = outlines.Outline.model_validate(answer)
    if not (outline.when.strip() and (outline.questions or outline.closing.strip())):
        raise ValueError("'when' and 'closing' are needed")
    return outline


def _grounded(rule: outlines.Rule, text: str) -> bool:
    """A special case must come from the paragraph, not from the model's imagination."""
    value = str(rule.value).strip().lower().replace(",", "")
    found = value and re.search(rf"(?<![a-z\d]){re.escape(value)}(?![a-z\d])", text.lower().replace(",", ""))
    return bool(found) or value in ("yes", "no", "true", "false")


def describe(journey: models.Journey, text: str) -> schema.Journey:
    target = choose("writing", journey.agent.models.get("writing"))
    if target is None:
        raise NoModel("Describing a journey")
    tools = likely_tools(text)
    messages = PROMPTS.messages("describe", text=text, tools=tools)
    try:
        outline = complete(
            None, "", target, messages, purpose="describe", schema=_schema(tools), check=_parse_outline,
            max_tokens=900, retries=1, lenient=True,
        ).data  # fmt: skip
    except ModelError as error:
        raise ModelFailed(f"The model gave no usable outline. {error}") from None
    outline.rules = [rule for rule in outline.rules if _grounded(rule, text)]
    if not outline.tool:  # a name with an underscore is no ordinary word, so the author meant the tool
        named = (tool.name for tool in tools if "_" in tool.name and _mentions(text, tool))
        outline.tool = next(named, "")
    facts = publishing.tool_facts()
    return outlines.build(outline, journey.slug, {tool.name: facts[tool.name] for tool in tools})
