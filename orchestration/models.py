"""What authors write (workflows, scenes, lessons, settings), and the rows that show what a task did."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.conf import settings as project
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models, transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core import fast_sql
from core.db import Document
from core.jsonutil import Schema
from core.runs.models import Run
from orchestration.rules import cron
from orchestration.rules.files import parameters_for
from orchestration.rules.options import Options
from orchestration.rules.schema import CONCURRENCY, PlanStep

SHIPPED = Options()


class Workflow(models.Model):
    slug = models.CharField(_("slug"), max_length=100, unique=True)
    description = models.TextField(
        _("description"), blank=True, help_text=_("What it does, for models and people.")
    )
    inputs = Document(
        _("inputs"), default=dict, blank=True,
        help_text=_("A JSON Schema for each name. An input with no default is required."),
    )  # fmt: skip
    steps = Document(
        _("steps"),
        default=list,
        help_text=_("Each has an id, a tool and args, and may come after other steps."),
    )
    tools = Document(
        _("spare tools"), default=list, blank=True,
        help_text=_("Other tools that the model may turn to when a step fails."),
    )  # fmt: skip
    settings = Document(
        _("settings"), default=dict, blank=True, help_text=_("Overrides, such as task_timeout_secs: 60.")
    )
    schedule = Document(
        _("schedule"),
        null=True,
        blank=True,
        help_text=_("When it starts by itself, such as cron: 0 8 * * MON."),
    )

    class Meta:
        verbose_name = _("workflow")
        verbose_name_plural = _("workflows")
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    @transaction.atomic
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        Schedule.follow(self)

    @property
    def parameters(self) -> Schema:
        return parameters_for(self.inputs)

    @property
    def tool_names(self) -> list[str]:
        return list(dict.fromkeys([*(step["tool"] for step in self.steps), *self.tools]))


class Schedule(models.Model):
    """When a workflow is next due. Workers move this on, so it is kept apart from what an author saves."""

    workflow = models.OneToOneField(Workflow, models.CASCADE, primary_key=True, related_name="timer")
    cron = models.CharField(max_length=200)
    timezone = models.CharField(max_length=100, blank=True)
    next_at = models.DateTimeField(null=True, db_index=True)
    last_at = models.DateTimeField(null=True)
    last_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    last_error = models.TextField(blank=True, help_text="Why the last run could not start.")

    def __str__(self) -> str:
        return self.cron

    @classmethod
    def follow(cls, workflow: Workflow) -> None:
        """Saving a workflow leaves its next time alone, unless the timing has changed."""
        if not workflow.schedule:
            cls.objects.filter(workflow=workflow).delete()
            return
        timing = {"cron": workflow.schedule["cron"], "timezone": workflow.schedule.get("timezone", "")}
        if not cls.objects.filter(workflow=workflow, **timing).exists():
            next_at = cls(**timing).time_after(timezone.now())
            cls.objects.update_or_create(workflow=workflow, defaults={**timing, "next_at": next_at})

    @property
    def zone(self) -> str:
        return self.timezone or project.TIME_ZONE

    def time_after(self, moment: datetime) -> datetime | None:
        return next(cron.times_after(self.cron, self.zone, moment), None)


class Scene(models.Model):
    slug = models.CharField(
        _("slug"), max_length=100, unique=True, help_text=_("The task type that it is for.")
    )
    name = models.CharField(_("name"), max_length=200, blank=True)
    keywords = Document(
        _("keywords"),
        default=list,
        blank=True,
        help_text=_("Used when no scene has the task's type as its name."),
    )
    planning = models.TextField(_("planning guidance"), blank=True)
    reflection = models.TextField(_("reflection guidance"), blank=True)

    class Meta:
        verbose_name = _("scene")
        verbose_name_plural = _("scenes")
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name or self.slug


def _switch(name: str, label: Any, help_text: Any = "") -> models.BooleanField:
    return models.BooleanField(label, default=getattr(SHIPPED, name), help_text=help_text)


def _number(name: str, label: Any, least: int, most: int, help_text: Any = "") -> models.IntegerField:
    limits = [MinValueValidator(least), MaxValueValidator(most)]
    return models.IntegerField(
        label, default=int(getattr(SHIPPED, name)), validators=limits, help_text=help_text
    )


class TaskSettings(models.Model):
    """The site's defaults. There is at most one row."""

    model = models.CharField(
        _("model"), max_length=200, blank=True, help_text=_("Leave empty for the default.")
    )
    enable_two_stage_planning = _switch("enable_two_stage_planning", _("select tools before planning"))
    two_stage_tool_threshold = _number("two_stage_tool_threshold", _("with more tools than"), 0, 10_000)
    shortlist_size = _number("shortlist_size", _("tools on the shortlist"), 1, 100)
    tool_selection_threshold = _number("tool_selection_threshold", _("score that a tool needs"), 0, 100)
    enable_builtin_workflows = _switch("enable_builtin_workflows", _("offer saved workflows to the planner"))
    approve_plan = _switch("approve_plan", _("a person approves each plan"), _("They may edit it first."))
    enable_dynamic_parameter_inference = _switch(
        "enable_dynamic_parameter_inference", _("infer arguments from earlier outputs")
    )
    enable_step_level_reflection = _switch("enable_step_level_reflection", _("reflect on a failed step"))
    enable_auto_reflection = _switch("enable_auto_reflection", _("reflect on the task, and replan"))
    enable_post_task_evaluation = _switch("enable_post_task_evaluation", _("evaluate even if no step failed"))
    success_threshold = _number("success_threshold", _("score that an evaluation needs"), 0, 100)
    task_timeout_secs = _number(
        "task_timeout_secs", _("time limit in seconds"), 1, 10**8, _("Waiting for people does not count.")
    )

    class Meta:
        verbose_name = _("task settings")
        verbose_name_plural = _("task settings")

    def __str__(self) -> str:
        return str(_("Task settings"))

    @classmethod
    def current(cls) -> "TaskSettings":
        return cls.objects.first() or cls(pk=1)

    def values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Options.model_fields}


class Task(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, verbose_name=_("run"))
    description = models.TextField(_("description"))
    inputs = Document(_("inputs"), default=dict)
    task_type = models.CharField(_("type"), max_length=200, blank=True)
    scene = models.CharField(_("scene"), max_length=100, blank=True)

    class Meta:
        verbose_name = _("task")
        verbose_name_plural = _("tasks")

    def __str__(self) -> str:
        return self.description[:80]


class InputFile(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="+", db_index=False)
    input = models.CharField(max_length=100)
    name = models.CharField(max_length=255)
    text = models.TextField()
    content = Document(default=dict, help_text="Its rows or data, or the problem with them.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "input"], name="one_file_an_input")]

    def __str__(self) -> str:
        return self.name


class Plan(models.Model):
    class Status(models.TextChoices):
        PROPOSED = "proposed", _("proposed")
        REJECTED = "rejected", _("rejected")
        RUNNING = "running", _("running")
        SUCCEEDED = "succeeded", _("succeeded")
        FAILED = "failed", _("failed")
        CANCELLED = "cancelled", _("cancelled")

    id = models.UUIDField(primary_key=True, editable=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="plans", verbose_name=_("task"))
    version = models.IntegerField(_("version"))
    status = models.CharField(_("status"), max_length=20, choices=Status)
    created_at = models.DateTimeField(_("time"), default=timezone.now)

    class Meta:
        verbose_name = _("plan")
        verbose_name_plural = _("plans")
        ordering = ["version"]

    def __str__(self) -> str:
        return _("Plan %(version)s") % {"version": self.version}


class Step(models.Model):
    class Status(models.TextChoices):
        PENDING = "pending", _("pending")
        RUNNING = "running", _("running")
        REFLECTING = "reflecting", _("reflecting")
        SUCCEEDED = "succeeded", _("succeeded")
        PASSED_OVER = "passed_over", _("passed over")
        KEPT = "kept", _("kept")
        FAILED = "failed", _("failed")
        SKIPPED = "skipped", _("skipped")
        INTERRUPTED = "interrupted", _("interrupted")

    plan = models.ForeignKey(
        Plan, models.CASCADE, related_name="steps", db_index=False, verbose_name=_("plan")
    )
    name = models.CharField(_("id"), max_length=100)
    description = models.TextField(_("description"), blank=True)
    tool = models.CharField(_("tool"), max_length=200)
    args = Document(_("arguments as planned"), default=dict)
    infer = Document(_("inferred arguments"), default=list)
    after = Document(_("dependencies"), default=list)
    for_each = models.TextField(_("for each"), blank=True)
    condition = models.TextField(_("only if"), blank=True)
    concurrency = models.IntegerField(_("items at a time"), default=CONCURRENCY)
    file = models.CharField(_("saved as"), max_length=100, blank=True)
    items_total = models.IntegerField(_("items"), null=True)
    items_done = models.IntegerField(_("items done"), default=0)
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.PENDING)
    attempts = models.IntegerField(_("attempts"), default=0)
    arguments = Document(_("arguments as sent"), null=True)
    output = Document(_("output"), null=True)
    error = models.TextField(_("error"), blank=True)

    class Meta:
        verbose_name = _("step")
        verbose_name_plural = _("steps")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["plan", "name"], name="one_step_a_name")]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, plan: UUID, step: PlanStep, needs: list[str], kept: bool) -> "Step":
        written = step.model_dump(exclude={"id", "after"})
        status = cls.Status.KEPT if kept else cls.Status.PENDING
        return fast_sql.new(cls, plan_id=plan, name=step.id, after=needs, status=status, **written)

    def as_step(self) -> PlanStep:
        written = {field.alias or name: getattr(self, name) for name, field in PlanStep.model_fields.items()}
        return PlanStep.model_validate(written | {"id": self.name})


class Evaluation(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="evaluations", verbose_name=_("task"))
    round = models.IntegerField(_("round"))
    completeness = models.IntegerField(_("completeness"))
    correctness = models.IntegerField(_("correctness"))
    efficiency = models.IntegerField(_("efficiency"))
    score = models.IntegerField(_("score"))
    passed = models.BooleanField(_("passed"))
    summary = models.TextField(_("summary"), blank=True)

    class Meta:
        verbose_name = _("evaluation")
        verbose_name_plural = _("evaluations")
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.score}/100"


class Reflection(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="reflections", verbose_name=_("task"))
    round = models.IntegerField(_("round"))
    step = models.CharField(
        _("step"), max_length=100, blank=True, help_text=_("Empty if it is on the whole task.")
    )
    root_cause = models.TextField(_("root cause"), blank=True)
    category = models.CharField(_("category"), max_length=40, blank=True)
    action = models.CharField(_("action taken"), max_length=40)
    content = Document(_("content"), default=dict)

    class Meta:
        verbose_name = _("reflection")
        verbose_name_plural = _("reflections")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.root_cause[:80] or self.action


class Lesson(models.Model):
    text = models.TextField(_("lesson"), max_length=2000)
    about = models.TextField(
        _("for tasks like"),
        blank=True,
        max_length=2000,
        help_text=_("It is recalled for tasks that resemble this."),
    )
    active = models.BooleanField(_("in use"), default=True)
    # Empty for everyone; otherwise the digest of a customer's name, or the id of a run.
    audience = models.CharField(max_length=64, blank=True, editable=False)
    task = models.ForeignKey(
        Task, models.SET_NULL, null=True, blank=True, editable=False, related_name="lessons",
        verbose_name=_("learnt in"),
    )  # fmt: skip
    created_at = models.DateTimeField(_("time"), default=timezone.now, editable=False)

    class Meta:
        verbose_name = _("lesson")
        verbose_name_plural = _("lessons")

    def __str__(self) -> str:
        return self.text[:80]
