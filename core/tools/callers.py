"""On whose behalf a run calls its tools, where it does not say so itself as a conversation does."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from core.runs import journal
from core.runs.context import Context
from core.runs.models import Call, Run
from core.tools.gate import Caller
from core.tools.specs import ToolSpec

# By kind of run: the customer and the variables that such a run hands down to its child runs.
HANDS_DOWN: dict[str, Callable[[Run], Caller]] = {}


def caller_for(context: Context, key: str, tool: ToolSpec, known: dict[str, Any]) -> Caller:
    """What the run inherits, then what its earlier calls have set, then what it gives itself as `known`."""
    caller = Caller()
    if tool.rules or tool.approval or context.run.ancestors:
        found = _journaled(context, f"{key}/caller", lambda: asdict(_current(context.run)))
        caller = Caller(**found)
    given = {name: known[name] for name in ("customer", "customer_variables") if name in known}
    return replace(caller, variables=caller.variables | known.get("variables", {}), **given)


def _journaled(context: Context, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    if not context.replaying:
        return journal.once(context, key, compute)
    found = journal.find(context, key)  # a run of release 1.0.0 recorded none
    return found.response if found else {}


def _current(run: Run) -> Caller:
    caller = Caller()
    family = [run.id]
    for ancestor in Run.objects.filter(id__in=run.ancestors).defer("state", "result"):
        if ancestor.kind in HANDS_DOWN:
            caller = HANDS_DOWN[ancestor.kind](ancestor)
        else:
            family.append(ancestor.id)
    variables = dict(caller.variables)
    assignments = Call.objects.filter(run_id__in=family, kind="value", key__endswith="/assigned")
    for assigned in assignments.order_by("id").values_list("response", flat=True):
        variables |= assigned or {}
    return replace(caller, variables=variables)


def keep_assigned(context: Context, key: str, variables: dict[str, Any]) -> None:
    """Record what a call's `sets` assigned, for the run's later calls."""
    journal.once(context, f"{key}/assigned", lambda: variables)
