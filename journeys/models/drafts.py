"""A journey's rows are its draft. Sessions use a published `Version`, which never changes."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.jsonutil import JsonObject
from journeys.models.agents import Agent
from journeys.rules.definition.schema import FIELD_TYPES


class Journey(models.Model):
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="journeys", verbose_name=_("agent"))
    slug = models.SlugField(_("slug"), max_length=100, allow_unicode=True)
    title = models.CharField(_("title"), max_length=200, blank=True)
    description = models.TextField(_("description"), blank=True)
    when = Document(_("starts when"), default=list, blank=True, help_text=_("Any one of them starts it."))
    examples = Document(_("examples"), default=list, blank=True, help_text=_("Things that customers say."))
    private = Document(_("customers' own words"), default=list, blank=True)
    priority = models.IntegerField(_("priority"), default=0, help_text=_("The higher one wins a tie."))
    position = models.IntegerField(default=10**6, editable=False)
    revision = models.IntegerField(default=0, editable=False, help_text="Raised by each change to the draft.")
    published = models.ForeignKey("Version", models.SET_NULL, null=True, editable=False, related_name="+")
    waiting = Document(
        null=True, editable=False, help_text="A bundle's fields and states, until they have been made rows."
    )
    draft_parts: JsonObject | None = None  # its fields and states, if `documents.with_drafts` has read them

    class Meta:
        verbose_name = _("journey")
        verbose_name_plural = _("journeys")
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["agent", "slug"], name="one_journey_a_slug")]

    def __str__(self) -> str:
        return self.title or self.slug


class Field(models.Model):
    journey = models.ForeignKey(Journey, models.CASCADE, related_name="fields", verbose_name=_("journey"))
    name = models.CharField(_("name"), max_length=100)
    type = models.CharField(
        _("type"), max_length=10, default="string", choices=[(each, each) for each in FIELD_TYPES]
    )
    description = models.TextField(_("description"), blank=True)
    choices = Document(_("choices"), default=list, blank=True, help_text=_("Only these are accepted."))
    suggestions = Document(
        _("suggestions"), default=list, blank=True, help_text=_("These are recognised at once.")
    )
    pattern = models.TextField(_("pattern"), blank=True)
    min = Document(_("least"), null=True, blank=True)
    max = Document(_("most"), null=True, blank=True)
    many = models.BooleanField(_("takes a list"), default=False)
    options = models.TextField(
        _("options"), blank=True, help_text=_("An expression, such as results.orders.")
    )
    value = models.TextField(
        _("an option's value"), blank=True, help_text=_("An expression, such as item.id.")
    )
    label = Document(_("an option's label"), default=str, blank=True)
    sensitive = models.BooleanField(
        _("sensitive"),
        default=False,
        help_text=_("Only code reads it, and only a tool that reveals it gets it."),
    )

    class Meta:
        verbose_name = _("field")
        verbose_name_plural = _("fields")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["journey", "name"], name="one_field_a_name")]

    def __str__(self) -> str:
        return self.name


class State(models.Model):
    journey = models.ForeignKey(Journey, models.CASCADE, related_name="states", verbose_name=_("journey"))
    name = models.CharField(_("name"), max_length=100)
    ask = models.TextField(_("ask for the field"), blank=True)
    say = models.TextField(_("say"), blank=True, help_text=_("An instruction to the model."))
    reply = Document(_("reply"), default=str, blank=True, help_text=_("Exact words."))
    tool = models.TextField(_("tool"), blank=True)
    subjourney = models.TextField(_("run the journey"), blank=True)
    args = Document(_("arguments"), null=True, blank=True)
    for_each = models.TextField(
        _("for each"), blank=True, help_text=_("An expression for a list: the state runs once for each item.")
    )
    handoff = Document(
        _("hand off"), default=bool, blank=True, help_text=_("true, or a note for the operator.")
    )
    goal = models.TextField(
        _("goal"), blank=True, help_text=_("Makes it an open state, in which the model leads.")
    )
    instructions = models.TextField(_("instructions"), blank=True)
    tools = Document(_("tools"), default=list, blank=True)
    fills = Document(_("fields to settle"), default=list, blank=True)
    max_steps = models.PositiveIntegerField(_("most steps in a turn"), null=True, blank=True)
    wait = models.BooleanField(_("wait for the customer"), default=True)
    forget = Document(_("forget"), default=list, blank=True)
    assign = Document(_("set"), default=dict, blank=True)

    class Meta:
        verbose_name = _("state")
        verbose_name_plural = _("states")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["journey", "name"], name="one_state_a_name")]

    def __str__(self) -> str:
        return self.name


class Transition(models.Model):
    source = models.ForeignKey(State, models.CASCADE, related_name="transitions", verbose_name=_("from"))
    position = models.IntegerField(_("order"), default=0)
    to = models.CharField(_("to"), max_length=100, help_text=_("A state's name, or end."))
    expression = models.TextField(_("if"), blank=True)
    when = models.TextField(_("when"), blank=True)
    label = Document(_("button"), default=str, blank=True)
    examples = Document(_("examples"), default=list, blank=True)
    after = models.TextField(_("after a silence of"), blank=True, help_text=_("Such as 30s, 10m, 2h or 1d."))

    class Meta:
        verbose_name = _("transition")
        verbose_name_plural = _("transitions")
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return f"{self.source} → {self.to}"


class Version(models.Model):
    journey = models.ForeignKey(Journey, models.CASCADE, related_name="versions", verbose_name=_("journey"))
    number = models.IntegerField(_("version"))
    content = Document()
    author = models.CharField(_("published by"), max_length=200, blank=True)
    created_at = models.DateTimeField(_("published"), default=timezone.now)

    class Meta:
        verbose_name = _("version")
        verbose_name_plural = _("versions")
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["journey", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.journey} v{self.number}"
