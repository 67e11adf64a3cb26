from django.utils.translation import gettext_lazy as _

from agents import acting, artifacts, launching, rounds, thinking
from agents.sections import RoleSection, TeamSection, cast_of
from agents.shapes import Cast
from core.bundles import sections
from core.pages import navigation
from core.runs import kinds
from core.runs.redaction import redacted
from core.schema import Slug
from core.tools.specs import ToolKind, register_kind

kinds.register(
    kinds.Kind(
        launching.KIND,
        _("Team"),
        rounds.step,
        parts={"act": acting.act, "choose": thinking.choose, rounds.MORE_ROUNDS: rounds.ask_for_rounds},
        launch=launching.launch,
        offers=launching.offers,
        forking=kinds.Forking(
            current=lambda run: cast_of(launching.find_team(run.subject)).plain(),
            check=lambda run, definition: Cast.model_validate(definition),
        ),
        url=lambda run: f"/teams/runs/{run.id}/",
    )
)
register_kind(
    ToolKind(
        "team",
        _("Team"),
        Slug,
        launch=launching.launch_as_tool,
        parameters=lambda slug: launching.PARAMETERS,
        problem=launching.unknown_team,
    )
)
redacted.connect(artifacts.redact)
sections.register(RoleSection())
sections.register(TeamSection())
sections.register_examples(__file__)
navigation.add("teams", _("Run a team"), "rocket_launch", "/teams/")
navigation.add("teams", _("Teams"), "groups", "/admin/agents/team/")
navigation.add("teams", _("Roles"), "badge", "/admin/agents/role/")
navigation.add("activity", _("Artifacts"), "description", "/admin/agents/artifact/")
