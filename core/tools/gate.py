"""The gate before every tool: it fills bound arguments, looks things up and checks the author's rules.

It fails closed: whatever cannot be worked out stops the call. It is plain Python; `core.tools.clearance`
adds the waits for a customer's consent and an operator's approval.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.expressions import ExpressionError, evaluate
from core.jsonutil import JsonObject, dumps
from core.languages import pick
from core.templating import TemplateError, render, render_value
from core.tools.arguments import prepare_arguments
from core.tools.outcomes import Outcome, Proposal
from core.tools.rules import Lookup, Requirement, rules_of
from core.tools.specs import ToolSpec

MAX_LOOKUP_ITEMS = 100

# Given a key that is unique within this check, a tool's name and its arguments.
LookUp = Callable[[str, str, JsonObject], Outcome]
# Evaluates a condition, as `evaluate` does.
Evaluator = Callable[..., Any]


class Stopped(Exception):
    """The call may not go on. The text is the caller's error."""

    def __init__(self, message: str, fault: str = "refused") -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Consent:
    """What a conversation knows of its customer's consent to one call."""

    wanted: bool = False  # ask, even if the tool has no `confirm`
    shown: bool = False  # they agreed to an author's question that showed the arguments
    by_model: bool = False  # so a write is confirmed, unless the tool says otherwise
    agreed: Proposal | None = None  # what they have just said yes to

    def covers(self, tool: ToolSpec, proposal: Proposal) -> bool:
        if self.agreed:
            return self.agreed == proposal
        confirm = rules_of(tool).confirm
        if confirm is None:
            confirm = self.by_model and not tool.idempotent
        return not self.wanted and (self.shown or not confirm)


@dataclass(frozen=True)
class Caller:
    """On whose behalf a tool is called."""

    variables: JsonObject = field(default_factory=dict)
    customer_variables: JsonObject = field(default_factory=dict)
    customer: str = ""
    languages: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()  # variables that cannot change once they have a value
    now: str = ""  # in place of the clock, in a rehearsal
    has_customer: bool = False  # there is somebody to put a `confirm` to
    private_session: str = ""  # the session that keeps the values of placeholders, if there may be any

    def would_change(self, changes: Mapping[str, Any]) -> str:
        """The first fixed variable that these changes would alter, if any."""
        for name in self.fixed:
            if name in changes and self.variables.get(name) not in (None, changes[name]):
                return name
        return ""


@dataclass(frozen=True)
class Verdict:
    rule: str
    passed: bool
    message: str = ""


class Gate:
    """One pass through a tool's rules. `before` and `after` raise `Stopped`."""

    def __init__(self, tool: ToolSpec, caller: Caller, now: str = "", judge: Evaluator = evaluate) -> None:
        self.tool = tool
        self.rules = rules_of(tool)
        self.caller = caller
        self.now = now
        self.judge = judge
        self.arguments: JsonObject = {}
        self.lookups: JsonObject = {}
        self.verdicts: list[Verdict] = []

    def before(self, arguments: JsonObject, look_up: LookUp) -> Proposal:
        """The exact call that the rules allow, and the author's question about it."""
        self._bind(arguments)
        for name, lookup in self.rules.lookups.items():
            self.lookups[name] = self._look_up(name, lookup, look_up)
        for requirement in self.rules.requires:
            if not requirement.reads_result:
                self._require(requirement)
        question = ""
        if isinstance(self.rules.confirm, str | dict):
            question = self._evaluate("confirm", render, pick(self.rules.confirm, *self.caller.languages))
        return Proposal(self.tool.name, self.arguments, question.strip())

    def after(self, result: Any, changes: Mapping[str, Any]) -> JsonObject:
        """The variables that the rules set. `changes` are those that the tool set itself."""
        for requirement in self.rules.requires:
            if requirement.reads_result:
                self._require(requirement, result=result)
        assigned = self._evaluate("sets", render_value, self.rules.sets, result=result)
        if name := self.caller.would_change({**changes, **assigned}):
            raise self._stop("sets", f"'{name}' is already set in this conversation, and cannot be changed.")
        return assigned

    def needs_approval(self) -> bool:
        if not isinstance(self.tool.approval, str):
            return self.tool.approval
        try:
            return bool(self.judge(self.tool.approval, self._names(), strict=True))
        except ExpressionError:
            return True

    def _names(self, **more: Any) -> JsonObject:
        """A variable or a customer that is not set is left out, so that reading it is an error."""
        names = {
            "args": self.arguments,
            "variables": {name: value for name, value in self.caller.variables.items() if value is not None},
            "now": self.now,
            "today": self.now[:10],
        }
        if self.caller.customer:
            names["customer"] = self.caller.customer
        return names | self.lookups | more

    def _stop(self, rule: str, message: str) -> Stopped:
        self.verdicts.append(Verdict(rule, False, message))
        return Stopped(message)

    def _evaluate(self, rule: str, function: Callable[..., Any], source: Any, **more: Any) -> Any:
        try:
            return function(source, self._names(**more), strict=True)
        except (ExpressionError, TemplateError) as error:
            raise self._stop(
                rule, f"The call was stopped, since '{rule}' cannot be worked out: {error}"
            ) from None

    def _bind(self, given: JsonObject) -> None:
        self.arguments, problems = prepare_arguments(self.tool, given)
        if problems:
            raise Stopped(f"Invalid arguments: {'; '.join(problems)}", "arguments")
        if not self.rules.bind:
            return
        bound = {}
        for name, template in self.rules.bind.items():
            bound[name] = self._evaluate(f"bind {name}", render_value, template)
            if bound[name] in (None, "", [], {}):
                raise self._stop(f"bind {name}", f"The call was stopped, since '{name}' is not known yet.")
        self.arguments, problems = prepare_arguments(self.tool.unbound(), self.arguments | bound)
        if problems:
            raise self._stop("bind", f"The call was stopped, since a bound value does not fit: {problems[0]}")

    def _look_up(self, name: str, lookup: Lookup, look_up: LookUp) -> Any:
        rule = f"look-up {name}"

        def wanted(**item: Any) -> bool:
            return not lookup.if_ or bool(self._evaluate(rule, self.judge, lookup.if_, **item))

        def fetch(key: str, **item: Any) -> Any:
            outcome = look_up(key, lookup.tool, self._evaluate(rule, render_value, lookup.args, **item))
            if not outcome.ok:
                raise self._stop(rule, str(outcome.error))
            return outcome.result

        if not lookup.for_each:
            return fetch(name) if wanted() else None
        if not lookup.filters_items and not wanted():
            return []
        items = self._evaluate(rule, evaluate, lookup.for_each)
        if isinstance(items, dict):
            items = list(items.values())
        if not isinstance(items, list) or len(items) > MAX_LOOKUP_ITEMS:
            raise self._stop(rule, f"The {rule} needs a list of at most {MAX_LOOKUP_ITEMS} items.")
        return [fetch(f"{name}.{n}", item=item) for n, item in enumerate(items) if wanted(item=item)]

    def _require(self, requirement: Requirement, **result: Any) -> None:
        rule = requirement.if_
        try:
            holds = self.judge(rule, self._names(**result), strict=True)
        except ExpressionError as error:
            cause = "." if result else f": {error}"  # the cause could quote a result that is being withheld
            message = f"{self._otherwise(requirement, **result)} (The rule could not be checked{cause})"
            raise self._stop(rule, message) from None
        if not holds:
            raise self._stop(rule, self._otherwise(requirement, **result))
        self.verdicts.append(Verdict(rule, True))

    def _otherwise(self, requirement: Requirement, **result: Any) -> str:
        try:
            text = render(requirement.otherwise, self._names(**result)).strip()
        except TemplateError:
            text = ""
        return text or f"The rule {dumps(requirement.if_)} does not allow this call."
