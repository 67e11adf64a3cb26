from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from agents.rules import paths
from core.db import Document
from core.runs.models import Run


class Role(models.Model):
    class Mode(models.TextChoices):
        FIRST = "first", _("Take the first action")
        BY_ORDER = "by_order", _("Take all actions in order")
        REACT = "react", _("Let the model choose, step by step")

    class WaitFor(models.TextChoices):
        ANY = "any", _("Any of them")
        ALL = "all", _("All of them")

    slug = models.CharField(_("slug"), max_length=100, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    profile = models.TextField(_("profile"), blank=True, help_text=_("Its job, such as Product manager."))
    goal = models.TextField(_("goal"), blank=True)
    constraints = models.TextField(_("constraints"), blank=True)
    watch = Document(_("watches"), default=list, blank=True)
    wait_for = models.CharField(_("waits for"), max_length=10, choices=WaitFor, default=WaitFor.ANY)
    mode = models.CharField(_("mode"), max_length=10, choices=Mode, default=Mode.FIRST)
    max_steps = models.PositiveSmallIntegerField(
        _("step limit"), default=5,
        help_text=_("The most actions that the model may choose in a turn, and tool calls in an action."),
    )  # fmt: skip
    human = models.BooleanField(
        _("played by a person"),
        default=False,
        help_text=_("The run waits, at no cost, until someone answers."),
    )
    model = models.CharField(_("model"), max_length=200, blank=True)

    class Meta:
        verbose_name = _("role")
        verbose_name_plural = _("roles")
        ordering = ["slug"]

    def __str__(self) -> str:
        return f"{self.name} ({self.slug})" if self.name else self.slug


class Action(models.Model):
    role = models.ForeignKey(Role, models.CASCADE, related_name="actions")
    position = models.PositiveIntegerField(_("position"), default=0)
    name = models.CharField(
        _("name"),
        max_length=100,
        help_text=_("Such as WritePRD. Other roles watch this name to hear its output."),
    )
    description = models.TextField(
        _("description"), blank=True, help_text=_("Shown to the model when it chooses among actions.")
    )
    prompt = models.TextField(
        _("prompt"), blank=True,
        help_text=_("It can use {{ context }} (the news), {{ idea }} and {{ latest.ACTION }}."),
    )  # fmt: skip
    for_each = models.CharField(
        _("repeat for each of"), max_length=300, blank=True,
        help_text=_("A list in an earlier output, such as latest.Plan.files. Templates get each as {{ item }}."),
    )  # fmt: skip
    output = Document(
        _("output"), default=dict, blank=True, help_text=_("A JSON Schema that the reply must fit.")
    )
    tools = Document(_("tools"), default=list, blank=True)
    tool = models.CharField(_("tool"), max_length=100, blank=True)
    args = Document(_("arguments"), default=dict, blank=True, help_text=_('Such as query: "{{ idea }}"'))
    run = Document(_("command"), default=list, blank=True)
    seconds = models.FloatField(
        _("time limit, in seconds"), null=True, blank=True, help_text=_("For the command. The default is 60.")
    )
    file = models.CharField(
        _("save as"),
        max_length=300,
        blank=True,
        help_text=_("Keep the output as an artifact, such as docs/prd.md."),
    )
    files = models.BooleanField(_("let the model name several files"), default=False)
    send_to = Document(_("send to"), default=list, blank=True)
    routes = Document(_("routes"), default=list, blank=True)
    max_tokens = models.PositiveIntegerField(_("longest reply, in tokens"), null=True, blank=True)
    temperature = models.FloatField(_("temperature"), null=True, blank=True)

    class Meta:
        verbose_name = _("action")
        verbose_name_plural = _("actions")
        ordering = ["position", "id"]

    def __str__(self) -> str:
        causes = ", ".join(str(route.get("cause_by")) for route in self.routes if isinstance(route, dict))
        return f"{self.name} → {causes}" if causes else self.name


class Team(models.Model):
    slug = models.CharField(_("slug"), max_length=100, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    description = models.TextField(_("description"), blank=True)
    rounds = models.PositiveIntegerField(
        _("rounds"), default=5, help_text=_("A run pauses after this many, and can be given more.")
    )
    budget_tokens = models.PositiveBigIntegerField(_("token budget"), null=True, blank=True)
    budget_cost = models.FloatField(_("cost budget"), null=True, blank=True)
    result = models.CharField(
        _("result"), max_length=100, blank=True,
        help_text=_("The action whose newest message is the run's result. Leave empty for the last message."),
    )  # fmt: skip

    class Meta:
        verbose_name = _("team")
        verbose_name_plural = _("teams")
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name or self.slug


class Member(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members")
    role = models.ForeignKey(Role, models.PROTECT, related_name="memberships", verbose_name=_("role"))
    position = models.PositiveIntegerField(_("position"), default=0)

    class Meta:
        verbose_name = _("role")
        verbose_name_plural = _("roles")
        ordering = ["position", "id"]

    def __str__(self) -> str:
        return f"{self.role} · {self.team}"


class Artifact(models.Model):
    """One version of a file that a run produced. It never touches the server's disk."""

    id = models.UUIDField(primary_key=True, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="artifacts", verbose_name=_("run"))
    path = models.CharField(_("path"), max_length=paths.MAX_LENGTH)
    version = models.PositiveIntegerField(_("version"))
    role = models.CharField(_("role"), max_length=100)
    action = models.CharField(_("action"), max_length=100)
    round = models.PositiveIntegerField(_("round"))
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    content = models.TextField(_("content"))

    class Meta:
        verbose_name = _("artifact")
        verbose_name_plural = _("artifacts")

    def __str__(self) -> str:
        return f"{self.path} (v{self.version})"
