"""On whose behalf a run calls its tools, where it does not say so itself as a conversation does."""

from dataclasses import asdict, replace
from typing import Any

from core.jsonutil import JsonObject
from core.runs import journal
from core.runs.context import Context
from core.runs.models import Call, Run
from core.tools.gate import Caller
from core.tools.specs import TOOL_KINDS, ToolSpec


def caller_for(context: Context, key: str, tool: ToolSpec, known: dict[str, Any]) -> Caller:
    """What the run inherits, then what its earlier calls have set, then what it gives itself as `known`."""
    caller = Caller()
    if tool.rules or tool.approval or context.run.ancestors or TOOL_KINDS[tool.kind].launch:
        if not context.replaying:
            stored = journal.once(context, f"{key}/caller", lambda: asdict(current_caller(context.run)))
            caller = Caller(**stored)
        elif recorded := journal.find(context, f"{key}/caller"):  # a run of release 1.0.0 recorded none
            caller = Caller(**recorded.response)
    if not known:
        return caller
    given = {name: known[name] for name in ("customer", "customer_variables") if name in known}
    return replace(caller, variables=caller.variables | known.get("variables", {}), **given)


def current_caller(run: Run) -> Caller:
    caller = Caller()
    if run.parent_id:
        inherited = Call.objects.filter(run_id=run.parent_id, key__endswith=f"hands-down/{run.id}").first()
        if inherited:
            caller = Caller(**inherited.response)
    variables = dict(caller.variables)
    assignments = Call.objects.filter(run_id=run.id, kind="value", key__endswith="/assigned")
    for assigned in assignments.order_by("id").values_list("response", flat=True):
        variables |= assigned or {}
    return replace(caller, variables=variables)


def keep_assigned(context: Context, key: str, variables: JsonObject) -> None:
    """Record what a call's `sets` assigned, for the run's later calls."""
    journal.once(context, f"{key}/assigned", lambda: variables)


def hand_down(context: Context, key: str, caller: Caller) -> None:
    """Record the customer and the variables for the child run that is about to start under this key."""
    journal.once(context, f"hands-down/{context.id_for(key)}", lambda: asdict(caller))
