from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from agents import artifacts, runs, step
from agents.bundles import RoleSection, TeamSection, definition_of
from agents.parts import acting, choosing
from agents.parts.workspace import as_part
from agents.rules.schema import TeamDefinition
from core.bundles import sections
from core.pages import navigation
from core.runs import kinds
from core.runs.redaction import redacted
from core.schema import Slug
from core.tools.specs import ToolKind, register_kind

kinds.register(
    kinds.Kind(
        runs.KIND,
        _("Team"),
        step.step,
        parts={
            "act": as_part(acting.act),
            "choose": as_part(choosing.choose),
            step.MORE_ROUNDS: step.ask_for_rounds,
        },
        launch=runs.launch,
        offers=runs.offers,
        needs_model=True,
        pause_reasons={"rounds": _("Its rounds ran out.")},
        forking=kinds.Forking(
            current=lambda run: definition_of(runs.find_team(run.subject)).plain(),
            check=lambda run, definition: TeamDefinition.model_validate(definition),
            begin=runs.begin_fork,
            adapt=runs.forked_state,
        ),
        url=lambda run: reverse("team-run-page", args=[run.id]),
    )
)
register_kind(
    ToolKind(
        "team",
        _("Team"),
        Slug,
        launch=runs.launch_as_tool,
        parameters=lambda slug: runs.PARAMETERS,
        problem=runs.unknown_team,
    )
)
redacted.connect(artifacts.redact)
sections.register(RoleSection())
sections.register(TeamSection())
sections.register_examples(__file__)

navigation.add_group(
    "teams",
    _("Teams"),
    order=20,
    card=navigation.Card(
        _("Give a team an idea"),
        _("Roles pass work to one another and leave files behind."),
        needs_model=True,
    ),
)
navigation.add("teams", _("Run a team"), "rocket_launch", reverse_lazy("teams-page"))
navigation.add("teams", _("Teams"), "groups", reverse_lazy("admin:agents_team_changelist"))
navigation.add("teams", _("Roles"), "badge", reverse_lazy("admin:agents_role_changelist"))
navigation.add("activity", _("Artifacts"), "description", reverse_lazy("admin:agents_artifact_changelist"))
