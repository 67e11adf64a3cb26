"""How conversations ended, for each agent and each version of it."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from typing import Any, TypedDict
from uuid import UUID

from django.db.models import Case, Count, F, Max, Min, Q, QuerySet, Sum, Value, When
from django.db.models.functions import TruncDate
from django.utils import timezone
from pydantic import BaseModel, Field, computed_field

from core.runs.models import FINISHED, Definition
from journeys.models import Agent, Session

QUIET = timedelta(minutes=30)  # a customer who has said nothing for this long has left
MOST_VERSIONS = 20  # the newest; an agent's own figures count all
MOST_COMMENTS = 10


class Group(TypedDict):
    """Totals of the sessions that have the same agent, outcome, rating, version and day."""

    agent: str
    outcome: str  # one of the fields of `Outcomes`
    rating: int | None
    digest: str
    day: date
    count: int
    cost: float
    tokens: int
    unpriced: int
    first_at: datetime
    last_at: datetime


class Outcomes(BaseModel):
    resolved: int = Field(0, description="Without a person.")
    handed_off: int = 0
    abandoned: int = 0
    ongoing: int = 0


class Figures(Outcomes):
    conversations: int = 0
    ratings: list[int] = Field([0] * 5, description="How many gave each score, from 1 to 5.")
    cost: float = Field(0, description="Of the tokens that have a price.")
    tokens: int = 0
    unpriced_tokens: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def rating(self) -> float | None:
        """The mean."""
        total = sum(score * count for score, count in enumerate(self.ratings, 1))
        return round(total / sum(self.ratings), 2) if total else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost_per_conversation(self) -> float | None:
        """Null if a model without a price was used."""
        if self.unpriced_tokens or not self.conversations:
            return None
        return self.cost / self.conversations

    def add(self, group: Group) -> None:
        setattr(self, group["outcome"], getattr(self, group["outcome"]) + group["count"])
        self.conversations += group["count"]
        self.cost += group["cost"]
        self.tokens += group["tokens"]
        self.unpriced_tokens += group["unpriced"]
        if group["rating"]:
            self.ratings[group["rating"] - 1] += group["count"]


class VersionFigures(Figures):
    version: str = Field(description="The beginning of its definition's digest, as in traces.")
    first_at: datetime
    last_at: datetime
    changed: list[str] = Field([], description="The journeys that differ from the version before it here.")


class Day(Outcomes):
    day: date


class Comment(BaseModel):
    session: UUID
    score: int
    comment: str


class AgentFigures(Figures):
    agent: str
    name: str
    versions: list[VersionFigures] = Field([], description="The newest first.")
    days: list[Day] = []
    comments: list[Comment] = []


class Insights(BaseModel):
    days: int
    agents: list[AgentFigures]


def _with_outcomes(sessions: QuerySet[Session]) -> QuerySet[Any]:
    may_go_on = Q(run__updated_at__gte=timezone.now() - QUIET) | Q(run__wake_at__isnull=False)
    outcome = Case(
        When(Q(had_operator=True) | ~Q(mode=Session.Mode.AGENT, address=""), then=Value("handed_off")),
        When(unfinished=False, then=Value("resolved")),
        When(may_go_on & ~Q(run__status__in=FINISHED), then=Value("ongoing")),
        default=Value("abandoned"),
    )
    return sessions.order_by().annotate(outcome=outcome)


def insights(days: int, agent: str = "") -> Insights:
    """Figures for the conversations that began in the last `days`. A session with no message is not counted."""
    calendar = [timezone.localdate() - timedelta(days=back) for back in reversed(range(days))]
    since = timezone.make_aware(datetime.combine(calendar[0], time()))
    sessions = Session.objects.filter(trial=False, created_at__gte=since, run__consumed__gt=0)
    if agent:
        sessions = sessions.filter(agent=agent)
    groups = (
        _with_outcomes(sessions)
        .values("agent", "outcome", "rating", digest=F("run__definition"), day=TruncDate("created_at"))
        .annotate(
            count=Count("pk"),
            cost=Sum("run__priced_cost"),
            tokens=Sum("run__total_tokens"),
            unpriced=Sum("run__unpriced_tokens"),
            first_at=Min("created_at"),
            last_at=Max("created_at"),
        )
    )
    by_agent: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        by_agent[group["agent"]].append(group)
    names = dict(Agent.objects.values_list("slug", "name"))
    found = []
    for slug, own in by_agent.items():
        figures = AgentFigures(agent=slug, name=names.get(slug) or slug)
        for group in own:
            figures.add(group)
        figures.versions = _versions(own)
        figures.days = _days(own, calendar)
        figures.comments = _comments(sessions.filter(agent=slug))
        found.append(figures)
    return Insights(days=days, agents=sorted(found, key=lambda each: (-each.conversations, each.agent)))


def _versions(groups: list[Group]) -> list[VersionFigures]:
    versions: dict[str, VersionFigures] = {}
    for group in sorted(groups, key=lambda each: each["first_at"]):
        digest = group["digest"]
        if digest not in versions:
            versions[digest] = VersionFigures(
                version=digest[:12], first_at=group["first_at"], last_at=group["last_at"]
            )
        versions[digest].add(group)
        versions[digest].last_at = max(versions[digest].last_at, group["last_at"])
    for before, digest in pairwise(list(versions)[-MOST_VERSIONS - 1 :]):
        old = _journeys_of(before)
        new = _journeys_of(digest)
        versions[digest].changed = [slug for slug in new | old if old.get(slug) != new.get(slug)]
    return list(reversed(versions.values()))[:MOST_VERSIONS]


def _journeys_of(digest: str) -> dict[str, Any]:
    return {each["slug"]: each for each in Definition.load(digest)["agent"].get("journeys", [])}


def _days(groups: list[Group], calendar: list[date]) -> list[Day]:
    counts: dict[date, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for group in groups:
        counts[group["day"]][group["outcome"]] += group["count"]
    return [Day(day=day, **counts[day]) for day in calendar]


def _comments(sessions: QuerySet[Session]) -> list[Comment]:
    newest = sessions.exclude(comment="").values_list("pk", "rating", "comment")[:MOST_COMMENTS]
    return [Comment(session=id, score=score or 0, comment=comment) for id, score, comment in newest]
