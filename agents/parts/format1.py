"""Taking up an action whose tool calls release 1.0.0 began, so that none of them is made twice.

That release journaled each of the model's choices as JSON under `tool/N/choice`, and the call under `tool/N`.
"""

from collections.abc import Mapping

from agents.parts.workspace import Workspace
from core.llm.json_reading import read_json
from core.runs.models import Call
from core.tools.arguments import prepare_arguments
from core.tools.calls import Outcome
from core.tools.specs import ToolSpec


def recorded_calls(workspace: Workspace, tools: Mapping[str, ToolSpec]) -> tuple[list[Outcome], bool]:
    """The outcomes of the calls that the model had chosen, and whether it had finished choosing."""
    context = workspace.context
    usable = Call.objects.filter(run_id=context.journal_id, status=Call.Outcome.SUCCEEDED, fault="")
    outcomes: list[Outcome] = []
    for number in range(workspace.role.max_steps):
        choices = usable.filter(key__startswith=context.journal_key(f"tool/{number}/choice."))
        choice = choices.order_by("id").last()
        if choice is None:
            return outcomes, False
        try:
            answer = read_json(choice.response["text"])
            tool = tools[answer["tool"]]
        except (ValueError, LookupError, TypeError):  # the answer was "none"
            break
        arguments, _ = prepare_arguments(tool, answer.get("arguments", {}))
        if any((made.tool, made.arguments) == (tool.name, arguments) for made in outcomes):
            break
        # That release asked no customer, and the call may be in the journal already.
        outcomes.append(workspace.call(f"tool/{number}", tool, arguments, by_model=False))
    return outcomes, True
