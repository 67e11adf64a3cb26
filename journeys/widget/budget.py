"""What visitors may spend. Past it, their sessions go on without the model."""

from django.db.models import Sum
from django.utils import timezone

from core.runs.models import Run
from journeys.models import Agent
from journeys.publishing import load_release
from journeys.rules.definition.schema import Widget
from journeys.widget.auth import OWNER, TOKEN_LIFE

# Tokens for a session and for a day. With tools, each step sends the policy and the results again.
DEFAULTS = (20_000, 1_000_000)
WITH_TOOLS = (500_000, 10_000_000)


def spent_today(slug: str) -> int:
    """A session that was active today counts in full, so one that crosses midnight counts on both days."""
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    runs = Run.objects.filter(
        kind="session",
        subject=slug,
        owner=OWNER,
        created_at__gte=midnight - TOKEN_LIFE,
        updated_at__gte=midnight,
    )
    return runs.aggregate(tokens=Sum("total_tokens"))["tokens"] or 0


def allow(run: Run, agent: Agent, widget: Widget) -> None:
    """Set a session's budget for its next message: its own limit, or what is left of the day's."""
    session, daily = WITH_TOOLS if load_release(run.definition_id).has_open_states else DEFAULTS
    if widget.session_tokens is not None:
        session = widget.session_tokens
    if widget.daily_tokens is not None:
        daily = widget.daily_tokens
    limits = [session, agent.budget.get("tokens")]
    left = max(0, daily - spent_today(agent.slug))
    tokens = min(run.total_tokens + left, *(limit for limit in limits if limit is not None))
    if tokens != run.budget_tokens:
        Run.objects.filter(id=run.id).update(budget_tokens=tokens)
