"""Starting a team, by a person or as a tool, and speaking to one that has started."""

from typing import Any
from uuid import UUID

from django.db import transaction

from agents.bundles import definition_of
from agents.models import Team
from agents.rules import schema
from agents.rules.messages import PostedMessage
from core import sandbox
from core.api.params import Message
from core.errors import Conflict, NotFound, Refusal
from core.llm.targets import NoModel, choose
from core.runs import control, status
from core.runs.kinds import Budget, Launch, Offer
from core.runs.models import Definition, Run, Status
from core.schema import Shape, parse, suggest
from core.templating import as_text
from core.tools.specs import ToolContext, ToolSpec

KIND = "team"
PARAMETERS = {
    "type": "object",
    "properties": {"idea": {"type": "string", "description": "What the team should work on"}},
    "required": ["idea"],
}


class Start(Shape):
    idea: Message
    rounds: schema.Rounds | None = None
    budget: Budget | None = None


class Post(Shape):
    text: Message
    send_to: schema.Addressees = []
    cause_by: schema.Cause | None = None


def find_team(slug: str) -> Team:
    if team := Team.objects.filter(slug=slug).first():
        return team
    raise NotFound(f"There is no team '{slug}'{_nearest(slug) or '.'}")


def unknown_team(slug: str) -> str | None:
    if Team.objects.filter(slug=slug).exists():
        return None
    return f"there is no team '{slug}'{_nearest(slug)}"


def _nearest(slug: str) -> str:
    return suggest(slug, Team.objects.values_list("slug", flat=True))


def context_sizes(definition: schema.TeamDefinition) -> dict[str, int]:
    """The context size of each model that the roles need. Zero stands for one that is not set up."""
    names = sorted({role.model for role in definition.roles if role.needs_model})
    targets = {name: choose("writing", name) for name in names}
    return {name: target.context_tokens if target else 0 for name, target in targets.items()}


def _require_sandbox(definition: schema.TeamDefinition) -> None:
    if definition.runs_code and not sandbox.is_on():
        raise sandbox.SandboxOff("This team")


def _checked_context_sizes(definition: schema.TeamDefinition) -> dict[str, int]:
    """The models' context sizes, if the installation has all that the team needs."""
    _require_sandbox(definition)
    sizes = context_sizes(definition)
    if not all(sizes.values()):
        raise NoModel("This team")
    return sizes


def launch(slug: str, arguments: dict[str, Any]) -> Launch:
    team = find_team(slug)
    start = parse(Start, arguments)
    definition = definition_of(team)
    if not definition.roles:
        raise Conflict(f"The team '{slug}' has no roles.")
    given = start.budget.model_dump(exclude_unset=True) if start.budget else {}
    request = PostedMessage(
        text=start.idea,
        request=True,
        rounds=start.rounds or team.rounds,
        windows=_checked_context_sizes(definition),
    )
    return Launch(
        KIND,
        subject=slug,
        title=start.idea,
        definition=definition.plain(),
        budget=Budget(**{"tokens": team.budget_tokens, "cost": team.budget_cost} | given),
        created=lambda run: control.submit(run.id, "message", dict(request)),
    )


def offers() -> list[Offer]:
    return [Offer(team.slug, team.description or str(team), PARAMETERS) for team in Team.objects.all()]


def launch_as_tool(tool: ToolSpec, arguments: dict[str, Any], context: ToolContext) -> Launch:
    """The idea is the argument `idea`, followed by a line for each other argument."""
    lines = [f"{name}: {as_text(value)}" for name, value in arguments.items() if name != "idea"]
    opening = as_text(arguments.get("idea")) or tool.description
    return launch(tool.config, {"idea": "\n".join([opening, *lines]).strip()})


def definition_of_run(run: Run) -> schema.TeamDefinition:
    return schema.TeamDefinition.model_validate(Definition.load(run.definition_id))


def begin_fork(source: Run, fork: Run) -> None:
    _require_sandbox(definition_of_run(fork))


def forked_state(source: Run, fork: Run, state: dict[str, Any]) -> dict[str, Any]:
    """The state with which a fork goes on. Its team may have been edited, and given other models."""
    return state | {"just_forked": True, "windows": context_sizes(definition_of_run(fork))}


@transaction.atomic
def post(run_id: UUID, message: Post, by: str = "") -> None:
    """Put a person's message on the bus. To a run that has ended it is a follow-up, with fresh rounds."""
    run = status.lock(run_id)
    definition = definition_of_run(run)
    for name in message.send_to:
        if not any(role.answers_to([name]) for role in definition.roles):
            nearest = suggest(name, [role.slug for role in definition.roles])
            raise Refusal(f"This team has no role '{name}'{nearest or '.'}")
    _require_resumable(run)
    default_cause = schema.REMARK if message.send_to else schema.REQUIREMENT
    cause_by = message.cause_by or default_cause
    data = PostedMessage(text=message.text, cause_by=cause_by, send_to=message.send_to, by=by)
    if run.finished:
        data |= {"request": True, "windows": _checked_context_sizes(definition)}
    control.submit(run.id, "message", dict(data), reopen=True)


@transaction.atomic
def retry(run_id: UUID) -> None:
    """Have a failed run try again the actions that failed, and no others."""
    run = status.lock(run_id)
    if run.status != Status.FAILED:
        raise Conflict(f"Only a failed run can be retried, and this one is {run.status}.")
    _require_resumable(run)
    control.submit(run.id, "retry", {"windows": _checked_context_sizes(definition_of_run(run))}, reopen=True)


def _require_resumable(run: Run) -> None:
    if run.status == Status.CANCELLED:
        raise Conflict("This run was cancelled. Start a new one.")
    if run.finished and run.parent_id:
        raise Conflict("This run has given its result to the run that started it, so it cannot go on.")
