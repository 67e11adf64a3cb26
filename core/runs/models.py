import functools
import uuid
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.jsonutil import digest


class Status(models.TextChoices):
    QUEUED = "queued", _("queued")
    RUNNING = "running", _("running")
    WAITING = "waiting", _("waiting")
    PAUSED = "paused", _("paused")
    SUCCEEDED = "succeeded", _("succeeded")
    FAILED = "failed", _("failed")
    CANCELLED = "cancelled", _("cancelled")


ACTIVE = (Status.QUEUED, Status.RUNNING, Status.WAITING)
UNFINISHED = (*ACTIVE, Status.PAUSED)
FINISHED = (Status.SUCCEEDED, Status.FAILED, Status.CANCELLED)
COPYING = "copying"  # the `reason` of a fork that is still being given its past


class Definition(models.Model):
    """What an author had written when a run began. Named by its content, so it never changes."""

    digest = models.CharField(max_length=64, primary_key=True)
    content = Document()

    def __str__(self) -> str:
        return self.digest[:12]

    @classmethod
    def store(cls, content: dict[str, Any]) -> str:
        row = cls(digest=digest(content), content=content)
        Definition.objects.bulk_create([row], ignore_conflicts=True)
        return row.digest

    @staticmethod
    @functools.lru_cache(maxsize=128)
    def load(name: str) -> dict[str, Any]:
        """The content, shared between callers: do not change it."""
        return Definition.objects.get(digest=name).content


class Leased(models.Model):
    """A row that one worker at a time may work on."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    queue = models.CharField(max_length=20, default="work")
    generation = models.BigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True, blank=True, db_index=True)
    wake_at = models.DateTimeField(null=True, blank=True, db_index=True)
    attempts = models.IntegerField(default=0, help_text="Claims since the last commit.")

    class Meta:
        abstract = True


class Run(Leased):
    kind = models.CharField(_("kind"), max_length=40)
    subject = models.CharField(_("subject"), max_length=100, blank=True)
    title = models.CharField(_("title"), max_length=200, blank=True)
    owner = models.CharField(_("started by"), max_length=200, blank=True)
    status = models.CharField(_("status"), max_length=20, choices=Status, default=Status.QUEUED)
    reason = models.CharField(_("reason"), max_length=40, blank=True, help_text=_("Why it is paused."))
    busy = models.BooleanField(default=True, help_text="Its own step has more to do.")
    fans_out = models.BooleanField(default=False, help_text="It has had parts or child runs.")
    definition = models.ForeignKey(Definition, models.PROTECT, null=True, blank=True, related_name="runs")
    result = Document(_("result"), null=True, blank=True)
    error = models.TextField(_("error"), blank=True)

    parent = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="children", db_index=False
    )
    parent_part = models.UUIDField(null=True, blank=True)
    ancestors = Document(default=list, blank=True, help_text="Ids, the parent first.")

    budget_tokens = models.BigIntegerField(_("token budget"), null=True, blank=True)
    budget_cost = models.FloatField(_("cost budget"), null=True, blank=True)
    llm_calls = models.BigIntegerField(_("model calls"), default=0)
    tool_calls = models.BigIntegerField(_("tool calls"), default=0)
    total_tokens = models.BigIntegerField(_("tokens"), default=0)
    priced_cost = models.FloatField(default=0)
    unpriced_tokens = models.BigIntegerField(default=0)

    cautious = models.BooleanField(default=False, help_text="In a fork, tools that change things ask first.")

    step_count = models.BigIntegerField(default=0)
    event_count = models.BigIntegerField(default=0)
    input_count = models.BigIntegerField(default=0)
    consumed = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(_("started"), default=timezone.now, db_index=True)
    updated_at = models.DateTimeField(_("last active"), default=timezone.now)
    state = Document(default=dict, blank=True)

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        indexes = [
            models.Index(fields=["kind", "subject", "-created_at"]),
            models.Index(fields=["kind", "-created_at"], name="runs_newest_of_a_kind"),
            models.Index(fields=["status", "-updated_at"]),
            # Without the roots, or SQLite would use it to answer "has no parent" by reading every run.
            models.Index(fields=["parent"], name="runs_children", condition=models.Q(parent__isnull=False)),
        ]

    def __str__(self) -> str:
        return self.title or f"{self.kind} {str(self.id)[:8]}"

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    @property
    def cost(self) -> float | None:
        """None once any tokens came from a model that has no prices."""
        return None if self.unpriced_tokens else round(self.priced_cost, 8)

    @property
    def budget_spent(self) -> bool:
        pairs = ((self.budget_tokens, self.total_tokens), (self.budget_cost, self.priced_cost))
        return any(budget is not None and used >= budget for budget, used in pairs)

    @property
    def topic(self) -> str:
        return f"run.{self.id}"


class Opening(models.Model):
    """Where a run's replay begins. A run that began with an empty state needs none."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    state = Document(default=dict)
    parts = Document(default=list, help_text="The parts that a fork began with.")
    source = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="forks")
    offset = models.BigIntegerField(default=0, help_text="A fork's events before this one are copies.")
    independent = models.BooleanField(
        default=False, help_text="The fork is someone else's, so it is not erased with its source."
    )

    def __str__(self) -> str:
        return f"opening of {self.run_id}"


class DerivedRow(models.Model):
    """A row that came of a customer's run and has outlived it. Erasing the customer finds it here."""

    customer = models.CharField(max_length=200, db_index=True)
    table = models.CharField(max_length=200)
    row = models.CharField(max_length=200)

    def __str__(self) -> str:
        return f"{self.table} {self.row}"


class Commit(models.Model):
    """What a step was given, and where its events went. A step with no inputs and no events has none."""

    SEEN = ("consumed", "input_count", "event_count", "llm_calls", "tool_calls", "total_tokens", "priced_cost",
            "unpriced_tokens", "budget_tokens", "budget_cost")  # fmt: skip

    pk = models.CompositePrimaryKey("run", "number")
    run = models.ForeignKey(Run, models.CASCADE, related_name="commits", db_index=False)
    number = models.BigIntegerField()
    inputs = models.IntegerField()
    offset = models.BigIntegerField()
    events = models.IntegerField()
    seen = Document(help_text="The run's counters as the step saw them, in the order of SEEN.")
    observed = Document(default=dict)

    def __str__(self) -> str:
        return f"step #{self.number}"

    @property
    def consumed(self) -> int:
        return self.seen[0]


class Part(Leased):
    """Independent work inside a run. Its outcome reaches the run as an input, and the row goes."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts")
    key = models.CharField(max_length=300)
    name = models.CharField(max_length=40)
    payload = Document(default=dict)
    parked = models.BooleanField(default=False, help_text="It waits for a person, a child run or a resume.")

    def __str__(self) -> str:
        return self.key


class Event(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="events", db_index=False, verbose_name=_("run"))
    offset = models.BigIntegerField(_("offset"))
    kind = models.CharField(_("kind"), max_length=40)
    source = models.CharField(_("source"), max_length=100)
    data = Document(_("data"), default=dict)
    correlation_id = models.CharField(max_length=100, blank=True)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)

    class Meta:
        verbose_name = _("event")
        verbose_name_plural = _("events")
        constraints = [models.UniqueConstraint(fields=["run", "offset"], name="one_event_an_offset")]

    def __str__(self) -> str:
        return f"{self.kind} #{self.offset}"


class Input(models.Model):
    """Something from outside a run, stored before it is acknowledged."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="inputs", db_index=False)
    number = models.BigIntegerField()
    kind = models.CharField(max_length=40)
    outside = models.BooleanField(
        default=False, help_text="Not from the run's own parts, children or questions."
    )
    data = Document(default=dict)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_input_a_number")]

    def __str__(self) -> str:
        return f"{self.kind} #{self.number}"


class Question(models.Model):
    class Kind(models.TextChoices):
        INPUT = "input"
        APPROVAL = "approval"
        UNKNOWN_OUTCOME = "unknown_outcome"

    id = models.UUIDField(primary_key=True, editable=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="questions")
    part = models.UUIDField(null=True, blank=True)
    kind = models.CharField(max_length=20, choices=Kind)
    prompt = models.TextField()
    data = Document(default=dict)
    open = models.BooleanField(default=True, db_index=True)
    answer = Document(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.prompt[:80]


class Call(models.Model):
    """The journal: one attempt at a model or tool call, under a key that a redone step finds again."""

    class Outcome(models.TextChoices):
        STARTED = "started", _("started")
        SUCCEEDED = "succeeded", _("succeeded")
        FAILED = "failed", _("failed")

    run = models.ForeignKey(
        Run,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="calls",
        db_index=False,
        verbose_name=_("run"),
    )
    key = models.CharField(_("key"), max_length=500, blank=True)
    kind = models.CharField(_("kind"), max_length=10, help_text="model, tool or value")
    name = models.CharField(_("name"), max_length=200, blank=True)
    purpose = models.CharField(_("purpose"), max_length=40, blank=True)
    status = models.CharField(_("status"), max_length=20, choices=Outcome, default=Outcome.STARTED)
    fault = models.CharField(_("fault"), max_length=40, blank=True)
    prompt_tokens = models.IntegerField(_("prompt tokens"), default=0)
    completion_tokens = models.IntegerField(_("completion tokens"), default=0)
    cost = models.FloatField(_("cost"), null=True, blank=True)
    seconds = models.FloatField(_("seconds"), default=0)
    created_at = models.DateTimeField(_("time"), default=timezone.now, db_index=True)
    error = models.TextField(_("error"), blank=True)
    request = Document(_("request"), null=True, blank=True)
    response = Document(_("response"), null=True, blank=True)

    class Meta:
        verbose_name = _("call")
        verbose_name_plural = _("calls")
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="one_call_a_key")]

    def __str__(self) -> str:
        return f"{self.name} ({self.purpose or self.kind})"

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Presence(models.Model):
    """A worker's sign of life."""

    name = models.CharField(max_length=200, primary_key=True)
    queues = Document(default=list)
    threads = models.IntegerField()
    busy = models.IntegerField(default=0)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


class Tally(models.Model):
    """How often something happened in an hour."""

    hour = models.DateTimeField()
    name = models.CharField(max_length=60)
    subject = models.CharField(max_length=100, blank=True)
    count = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["hour", "name", "subject"], name="one_tally_an_hour")]

    def __str__(self) -> str:
        return f"{self.name} {self.subject}"
