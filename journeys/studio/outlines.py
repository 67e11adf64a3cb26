"""From an outline, which even a small model can fill in, to a journey that passes the checks."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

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


class AskedField(NamedTuple):
    field: schema.Field
    question: str


def field_name(text: str) -> str:
    """A name that expressions and templates can use."""
    name = "_".join(re.findall(r"[^\W_]+", normalise(text)))[:40]  # as Python reads a name
    try:
        compile(f"{name} = 1", "", "exec")
    except SyntaxError:
        prefixed = f"answer_{name}"
        return prefixed if prefixed.isidentifier() else "answer"
    if name in RESERVED:
        return f"{name}_value"
    return name


def _as_template(text: str, names: Mapping[str, Any]) -> str:
    """A model's words as a template: `{name}` shows a field, and nothing else is code."""

    def shown(match: re.Match[str]) -> str:
        inside = match[1] or ""
        if inside and field_name(inside) in names:
            return "{{ " + field_name(inside) + " }}"
        return inside

    return re.sub(r"\{+([^{}]*)\}+|[{}]", shown, text).strip()


def _condition(rule: Rule, name: str, kind: str) -> str:
    """A rule as an expression about a field of this type. Empty if it makes no sense for the type."""
    value = str(rule.value).strip()
    operator = COMPARISONS.get(rule.test, "==")
    if kind == "boolean":
        is_negative = value.lower() in ("false", "no")
        return f"not {name}" if is_negative else name
    if kind in ("integer", "number"):
        if number := re.search(r"-?\d{1,15}(\.\d+)?", value.replace(",", "")):
            return f"{name} {operator} {float(number[0]):.15g}"
    elif kind == "time":
        if time := coerce(schema.Field(type="time"), value):  # stored as 19:30, which sorts as text
            return f"{name} {operator} {time!r}"
    elif value and rule.test == "is":
        return f"{name} == {value!r}"
    return ""


def _with_specific_type(name: str, field: schema.Field, asked_as: str) -> schema.Field:
    """Free text gets the type that the model gave its question, or that its name implies."""
    if not field.is_free_text or field.pattern:
        return field
    if asked_as in IMPLIED_TYPES:
        return field.model_copy(update={"type": asked_as})
    implied = next((kind for kind, names in IMPLIED_TYPES.items() if re.fullmatch(names, name)), "string")
    return field.model_copy(update={"type": implied})


def _questions(outline: Outline, tool: ToolFacts) -> dict[str, AskedField]:
    """By field name. What a tool requires is asked for, whether or not the model thought of it."""
    parameters = tool.as_fields()
    found: dict[str, AskedField] = {}
    for question in outline.questions[:12]:
        name = _parameter_name(field_name(question.name), parameters)
        kind: Any = question.type if question.type in schema.FIELD_TYPES else "string"
        field = schema.Field(type=kind, description=name.replace("_", " "))
        found.setdefault(name, AskedField(field, question.ask))
    asked_as = {name: asked.field.type for name, asked in found.items()}
    for parameter, field in parameters.items():
        name = field_name(parameter)
        if name in found:
            found[name] = AskedField(field, found[name].question)
        elif parameter in tool.required:
            found[name] = AskedField(field, "")
    return {
        name: AskedField(_with_specific_type(name, field, asked_as.get(name, "")), question)
        for name, (field, question) in found.items()
    }


def _parameter_name(name: str, parameters: Iterable[str]) -> str:
    """The model's `customer_email` becomes `email`, if the tool has a parameter of that name."""
    words = (name, *name.split("_"))
    return next((each for each in map(field_name, parameters) if each in words), name)


def _asking_states(outline: Outline, questions: Mapping[str, AskedField], last: str) -> dict[str, Any]:
    """A state for each question, and one for each of its special cases. They lead on to `last`."""
    names = [*(f"ask_{name}" for name in questions), last]
    states: dict[str, Any] = {schema.ROOT: {"next": [{"to": names[0]}]}}
    known: dict[str, schema.Field] = {}
    for (name, (field, question)), after in zip(questions.items(), names[1:], strict=True):
        transitions: list[dict[str, str]] = []
        states[f"ask_{name}"] = {"ask": name, "reply": _as_template(question, known), "next": transitions}
        known[name] = field
        for number, rule in enumerate(outline.rules[:8], 1):
            if field_name(rule.name) == name and (condition := _condition(rule, name, field.type)):
                special = f"person_{number}" if rule.person else f"special_case_{number}"
                transitions.append({"to": special, "if": condition})
                states[special] = {"reply": _as_template(rule.reply, known), "handoff": rule.person}
        transitions.append({"to": after})
    return states


def _tool_states(name: str, tool: ToolFacts, fields: Mapping[str, AskedField]) -> dict[str, Any]:
    """The call and its failure, after a confirmation if the tool changes things."""
    states: dict[str, Any] = {}
    if not tool.idempotent:
        answers = [
            {"to": "act", "when": "they agree", "label": LINES["yes"]},
            {"to": "stopped", "when": "they decline", "label": LINES["no"]},
        ]
        # It shows every value, or the customer would be asked again about those that are unverified.
        shown = "".join(f"- {name.replace('_', ' ')}: {{{{ {name} }}}}\n" for name in fields)
        reply = {language: f"{shown}\n{question}".strip() for language, question in LINES["confirm"].items()}
        states["confirm"] = {"reply": reply, "next": answers}
        states["stopped"] = {"reply": LINES["stopped"]}
    args = {key: f"{{{{ {field_name(key)} }}}}" for key in tool.as_fields() if field_name(key) in fields}
    states["act"] = {"tool": name, "args": args, "next": [{"to": "failed", "if": "error"}, {"to": "finish"}]}
    states["failed"] = {"reply": LINES["failed"], "handoff": True}
    return states


def build(outline: Outline, slug: str, tools: Mapping[str, ToolFacts]) -> schema.Journey:
    tool = tools.get(outline.tool)
    questions = _questions(outline, tool or ToolFacts())
    last = "finish"
    if tool is not None:
        last = "act" if tool.idempotent else "confirm"
    states = _asking_states(outline, questions, last)
    states["finish"] = {"reply": _as_template(outline.closing, questions) or LINES["done"]}
    if tool:
        states |= _tool_states(outline.tool, tool, questions)
        states["finish"]["say"] = "Tell them what the tool's result means for them."
    return schema.Journey.model_validate(
        {
            "slug": slug,
            "title": outline.title.strip()[:200],
            "when": [text for text in [outline.when.strip()] if text],
            "examples": [text for text in dict.fromkeys(map(str.strip, outline.examples)) if text],
            "fields": {name: asked.field for name, asked in questions.items()},
            "states": states,
        }
    )
