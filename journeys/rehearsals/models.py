from typing import NotRequired, TypedDict

from django.db import models
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.runs.models import Run
from journeys.models import Agent
from journeys.rehearsals.replies import RehearsedTurn


class StoredOutcome(TypedDict):
    """A rehearsal's `outcome`: a `runner.Outcome`, with when it was run and against what."""

    slug: str
    name: str
    agent: str
    session: str | None
    problems: list[str]
    turns: list[RehearsedTurn]
    covered: list[tuple[str, str, int]]
    seconds: float
    drafts: bool
    at: str
    # Release 1.0.0 stored neither of these.
    called: NotRequired[list[str]]
    refused: NotRequired[list[str]]


class Rehearsal(models.Model):
    slug = models.SlugField(_("slug"), max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="rehearsals", verbose_name=_("agent"))
    model = models.BooleanField(
        _("may use the model"),
        default=True,
        help_text=_("Without it, a rehearsal is free and always goes the same way."),
    )
    today = models.DateField(
        _("today"), null=True, blank=True, help_text=_("The date that the agent believes it is.")
    )
    customer = models.CharField(_("customer"), max_length=200, blank=True)
    variables = Document(_("variables"), default=dict, blank=True)
    stubs = Document(_("stubs"), default=dict, blank=True, help_text=_("Each tool's result, by its name."))
    real_tools = Document(
        _("real tools"),
        default=list,
        blank=True,
        help_text=_("Tools that change things and may really be called."),
    )
    turns = Document(_("turns"), default=list)
    source = models.ForeignKey(Run, models.SET_NULL, null=True, editable=False, related_name="+")
    private = models.BooleanField(default=False, editable=False, help_text="It holds a customer's words.")
    outcome = Document(null=True, editable=False, help_text="Of the last time that it was run.")

    class Meta:
        verbose_name = _("rehearsal")
        verbose_name_plural = _("rehearsals")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name or self.slug
