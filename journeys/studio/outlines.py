"""From an outline, which even a small model can fill in, to a journey that passes the checks."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from core.matching.lexical import normalise
from journeys.rules.definition import schema
from journeys.rules.definition.graph import BUILT_IN_NAMES, ToolFacts
from journeys.rules.fields import coerce

COMPARISONS = {"more than": ">", "less than": "<", "is": "=="}
RESERVED = {*BUILT_IN_NAMES, "true", "false", "null"}
# The types that a tool takes as text, and the names of fields that are plainly of each.
IMPLIED_TYPES = {
    "phone": r"(\w+_)?(phone|telephone|mobile)(_number)?",
    "email": r"(\w+_)?e_?mail(_address)?",
    "time": r"((start|end|arrival|pickup|booking|appointment|reservation|preferred)_)?time",
    "date": r"(\w+_)?date",
    "name": r"((first|last|full|customer|guest|contact|your)_)?name",
}
LINES = {
    "confirm": {"en": "Shall I go ahead?", "zh": "要继续办理吗？"},
    "yes": {"en": "Yes", "zh": "是"},
    "no": {"en": "No", "zh": "否"},
    "failed": {
        "en": "Sorry, that did not work. I'll get a colleague.",
        "zh": "抱歉，没有办成。我为您转接同事。",
    },
    "stopped": {"en": "All right, I have changed nothing.", "zh": "好的，没有做任何更改。"},
    "done": {"en": "Thank you, that is all I need.", "zh": "谢谢，信息已经齐全。"},
}


class Question(BaseModel):
    name: str = ""
    type: str = "string"
    ask: str = ""


class Rule(BaseModel):
    """A special case, judged as soon as its question has been answered."""

    name: str = ""
    test: str = "is"
    value: str | int | float | bool = ""
    reply: str = ""
    person: bool = False


class Outline(BaseModel):
    title: str = ""
    when: str = ""
    examples: list[str] = []
    questions: list[Question] = []
    rules: list[Rule] = []
    tool: str = ""
    closing: str = ""


def field_name(text: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", normalise(text)))[:40]  # as Python reads a name
    try:
        compile(f"{name} = 1", "", "exec")
    except SyntaxError:
        return f"answer_{name}" if f"answer_{name}".isidentifier() else "answer"
    return f"{name}_value" if name in RESERVED else name


def _spoken(text: str, names: Mapping[str, Any]) -> str:
    """A model's words as a template: `{name}` shows a field, and nothing else is code."""

    def shown(match: re.Match[str]) -> str:
        name = field_name(match[1] or "")
        return f"{{{{ {name} }}}}" if match[1] and name in names else match[1] or ""

    return re.sub(r"\{+([^{}]*)\}+|[{}]", shown, text).strip()


def _condition(rule: Rule, name: str, kind: str) -> str:
    value = str(rule.value).strip()
    if kind == "boolean":
        return f"not {name}" if value.lower() in ("false", "no") else name
    if kind in ("integer", "number"):
        number = re.search(r"-?\d{1,15}(\.\d+)?", value.replace(",", ""))
        return f"{name} {COMPARISONS.get(rule.test, '==')} {float(number[0]):.15g}" if number else ""
    if kind == "time":  # stored as 19:30, which sorts as text
        time = coerce(schema.Field(type="time"), value)
        return f"{name} {COMPARISONS.get(rule.test, '==')} {time!r}" if time else ""
    return f"{name} == {value!r}" if value and rule.test == "is" else ""


def _sharpened(name: str, field: schema.Field, asked_as: str) -> schema.Field:
    """Free text gets the type that the model gave its question, or that its name implies."""
    if not field.is_free_text or field.pattern:
        return field
    implied = next((kind for kind, names in IMPLIED_TYPES.items() if re.fullmatch(names, name)), "string")
    return field.model_copy(update={"type": asked_as if asked_as in IMPLIED_TYPES else implied})


def _questions(outline: Outline, tool: ToolFacts | None) -> dict[str, tuple[schema.Field, str]]:
    """By field name. What a tool requires is asked for, whether or not the model thought of it."""
    wanted = tool.as_fields() if tool else {}
    found: dict[str, tuple[schema.Field, str]] = {}
    for question in outline.questions[:12]:
        name = field_name(question.name)
        name = next((field_name(key) for key in wanted if field_name(key) in (name, *name.split("_"))), name)
        kind: Any = question.type if question.type in schema.FIELD_TYPES else "string"
        found.setdefault(name, (schema.Field(type=kind, description=name.replace("_", " ")), question.ask))
    asked_as = {name: field.type for name, (field, _) in found.items()}
    for key, field in wanted.items():
        if (name := field_name(key)) in found or key in (tool.required if tool else ()):
            found[name] = (field, found[name][1] if name in found else "")
    return {
        name: (_sharpened(name, field, asked_as.get(name, "")), ask) for name, (field, ask) in found.items()
    }


def _asking(outline: Outline, questions: Mapping[str, tuple[schema.Field, str]], last: str) -> Iterator[Any]:
    names = [*(f"ask_{name}" for name in questions), last]
    yield schema.ROOT, {"next": [{"to": names[0]}]}
    known: dict[str, Any] = {}
    for (name, (field, ask)), after in zip(questions.items(), names[1:], strict=True):
        state = {"ask": name, "reply": _spoken(ask, known), "next": [{"to": after}]}
        known[name] = field
        yield f"ask_{name}", state
        for number, rule in enumerate(outline.rules[:8], 1):
            if field_name(rule.name) == name and (condition := _condition(rule, name, field.type)):
                special = f"{'person' if rule.person else 'special_case'}_{number}"
                state["next"].insert(-1, {"to": special, "if": condition})  # type: ignore[attr-defined]
                yield special, {"reply": _spoken(rule.reply, known), "handoff": rule.person}


def _acting(name: str, tool: ToolFacts, fields: Mapping[str, Any]) -> Iterator[Any]:
    if not tool.idempotent:
        answers = [
            {"to": "act", "when": "they agree", "label": LINES["yes"]},
            {"to": "stopped", "when": "they decline", "label": LINES["no"]},
        ]
        # It shows every value, or the customer would be asked again about those that are unverified.
        shown = "".join(f"- {name.replace('_', ' ')}: {{{{ {name} }}}}\n" for name in fields)
        reply = {language: f"{shown}\n{question}".strip() for language, question in LINES["confirm"].items()}
        yield "confirm", {"reply": reply, "next": answers}
        yield "stopped", {"reply": LINES["stopped"]}
    args = {key: f"{{{{ {field_name(key)} }}}}" for key in tool.as_fields() if field_name(key) in fields}
    yield "act", {"tool": name, "args": args, "next": [{"to": "failed", "if": "error"}, {"to": "finish"}]}
    yield "failed", {"reply": LINES["failed"], "handoff": True}


def build(outline: Outline, slug: str, tools: Mapping[str, ToolFacts]) -> schema.Journey:
    tool = tools.get(outline.tool)
    questions = _questions(outline, tool)
    last = "finish"
    if tool is not None:
        last = "act" if tool.idempotent else "confirm"
    states = dict(_asking(outline, questions, last))
    states["finish"] = {"reply": _spoken(outline.closing, questions) or LINES["done"]}
    if tool:
        states |= dict(_acting(outline.tool, tool, questions))
        states["finish"]["say"] = "Tell them what the tool's result means for them."
    return schema.Journey.model_validate(
        {
            "slug": slug,
            "title": outline.title.strip()[:200],
            "when": [text for text in [outline.when.strip()] if text],
            "examples": [text for text in dict.fromkeys(map(str.strip, outline.examples)) if text],
            "fields": {name: field for name, (field, _) in questions.items()},
            "states": states,
        }
    )
