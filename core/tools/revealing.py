"""The one place where a private value leaves: on its way into a call, which is scrubbed of it on the way back."""

from dataclasses import replace
from typing import Any

from core.jsonutil import JsonObject, clean
from core.private import placeholders, store
from core.private.placeholders import Values
from core.tools.arguments import prepare_arguments
from core.tools.specs import ToolContext, ToolError, ToolSpec


class Revealing:
    """For one call. `reveal` names the parameters that get values, and `session` is where those are kept."""

    def __init__(self, reveal: list[str], session: str) -> None:
        self.reveal = reveal
        self.values = store.values_of(session)
        self.given: set[str] = set()

    def arguments(self, tool: ToolSpec, arguments: JsonObject, context: ToolContext) -> JsonObject:
        """What the tool gets. Raises `ToolError`, before anything is sent, if a value is gone or does not fit."""
        if not self.reveal:
            return arguments
        listed = {name: value for name, value in arguments.items() if name in self.reveal}
        self.given = placeholders.found_in(listed)
        if not self.given:
            return arguments
        if gone := self.given - self.values.keys():
            raise ToolError(f"The value of {min(gone)} is not kept. The customer must give it again.")
        values = {name: self.values[name] for name in self.given}
        compact = {name: placeholders.compact(value) for name, value in values.items()}
        # An error's text is cut short before it comes back here, and half a value would not be recognised.
        texts = map(str, [*values.values(), *compact.values()])
        context.hide += [text for text in texts if len(text) >= placeholders.LONG]
        revealed = {name: _fitting(tool, name, listed[name], values, compact) for name in listed}
        # A security code of 100 beside an amount of 100 is no reason to hide the amount.
        others = {str(value) for name, value in arguments.items() if name not in listed}
        self.given = {name for name in self.given if str(values[name]) not in others}
        return arguments | revealed

    def scrub(self, data: Any) -> Any:
        try:
            return placeholders.scrub(clean(data), self.values, self.given) if self.values else data
        except (RecursionError, ValueError):
            return "The reply is nested too deeply, or holds a number too long to store."


def _fitting(tool: ToolSpec, name: str, argument: Any, *spellings: Values) -> Any:
    """The gate could not check a placeholder against the schema, so its value is checked here."""
    own = {
        key: tool.parameters[key] for key in ("properties", "$defs", "definitions") if key in tool.parameters
    }
    alone = replace(tool, parameters=own)
    for values in spellings:
        mended, problems = prepare_arguments(alone, {name: placeholders.fill(argument, values)})
        if not problems:
            return mended.get(name)
    raise ToolError(f"Invalid arguments: the private value of '{name}' does not fit the parameter.")
