from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.access.vault import SealedField
from core.db import Document
from core.runs.models import Definition, Run

DEFAULT = "default"
LOOKS = [
    ("plain", _("plain")),
    ("long_hair", _("long hair")),
    ("child", _("child")),
    ("elder", _("elder")),
    ("hat", _("hat")),
    ("hood", _("hood")),
]


class World(models.Model):
    """What an author has written. Edits reach the running village through `runs.refresh`."""

    slug = models.CharField(_("slug"), max_length=100, unique=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    language = models.CharField(
        _("language"), max_length=2, default="en", choices=[("en", "English"), ("zh", "中文")]
    )
    seed = models.PositiveIntegerField(_("seed"), default=1)
    width = models.PositiveIntegerField(_("width"), default=20)
    height = models.PositiveIntegerField(_("height"), default=20)
    terrain = Document(
        _("painted map"),
        default=list,
        blank=True,
        help_text=_(
            "A list of rows of g (grass), f (forest), r (rock) and o (town). Empty: grown from the seed."
        ),
    )
    rules = Document(_("rules"), default=dict, blank=True)
    settings = Document(_("settings"), default=dict, blank=True)
    model = models.CharField(
        _("platform model"), max_length=200, blank=True, help_text=_("Leave it empty to use the default.")
    )
    api_key = SealedField(blank=True, editable=False)
    key_address = models.CharField(max_length=200, blank=True, editable=False)  # the key goes nowhere else
    # Authors can load bundles, so a local server is used only once someone who manages models has named it.
    approved_address = models.CharField(max_length=200, blank=True, editable=False)
    timeline = models.OneToOneField("Timeline", models.RESTRICT, null=True, editable=False, related_name="+")

    class Meta:
        verbose_name = _("world")
        verbose_name_plural = _("worlds")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name or self.slug

    def get_absolute_url(self) -> str:
        return reverse("world", args=[self.slug])


class NpcProfile(models.Model):
    world = models.ForeignKey(World, models.CASCADE, related_name="profiles", verbose_name=_("world"))
    npc_id = models.CharField(_("id"), max_length=50)
    position = models.IntegerField(default=2**30, editable=False)
    name = models.CharField(_("name"), max_length=80)
    title = models.CharField(_("title"), max_length=200, blank=True)
    backstory = models.TextField(_("backstory"), blank=True)
    personality = models.TextField(_("personality"), blank=True)
    goals = Document(_("goals"), default=list, blank=True)
    speech_style = models.TextField(_("speech style"), blank=True)
    relationships = Document(
        _("relationships"), default=dict, blank=True, help_text=_("Such as npc_sui: My daughter.")
    )
    color = models.CharField(_("colour"), max_length=7, default="#6c8ebf")
    gathers = Document(
        _("gathers"), default=list, blank=True, help_text=_("A list of wood, stone, ore, food or herb.")
    )
    crafts = Document(_("crafts"), default=list, blank=True, help_text=_("A list of items with recipes."))
    sayings = Document(_("sayings"), default=list, blank=True, help_text=_("Small talk that needs no model."))
    look = models.CharField(_("look"), max_length=20, default="plain", choices=LOOKS)
    agent = models.CharField(
        _("chat agent"), max_length=200, blank=True, help_text=_("If set, this agent answers the player.")
    )

    class Meta:
        verbose_name = _("NPC profile")
        verbose_name_plural = _("NPC profiles")
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(fields=["world", "npc_id"], name="one_profile_an_id")]

    def __str__(self) -> str:
        return self.name


class Memory(models.Model):
    """Each character has a fixed number of slots, which the rules reuse."""

    world = models.ForeignKey(
        World, models.CASCADE, related_name="memories", db_index=False, verbose_name=_("world")
    )
    npc_id = models.CharField(_("character"), max_length=50)
    slot = models.IntegerField()
    tick = models.BigIntegerField(_("tick"))
    kind = models.CharField(_("kind"), max_length=20)
    text = models.TextField(_("text"))
    importance = models.IntegerField(_("importance"))

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        constraints = [models.UniqueConstraint(fields=["world", "npc_id", "slot"], name="one_memory_a_slot")]

    def __str__(self) -> str:
        return self.text[:80]


class Stored(models.Model):
    """The whole state of a world after a step, compressed."""

    step = models.BigIntegerField()
    tick = models.BigIntegerField(_("tick"))
    definition = models.ForeignKey(Definition, models.PROTECT, related_name="+")
    state = models.BinaryField()

    class Meta:
        abstract = True


class Timeline(Stored):
    """One run of a world, with its present state. Rewinding or restoring ends it and begins another."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    world = models.ForeignKey(World, models.CASCADE, related_name="timelines")
    first_step = models.BigIntegerField(help_text="History before this was copied from an earlier timeline.")
    running = models.BooleanField(default=False)
    played = models.BooleanField(default=False)  # anything has happened since day 1 began

    def __str__(self) -> str:
        return f"tick {self.tick}"


class Snapshot(Stored):
    timeline = models.ForeignKey(Timeline, models.CASCADE, related_name="snapshots")
    memories = models.BinaryField(null=True)  # none in a crowded world, and from release 1.0.0
    events = Document(default=list)  # the log before it, if it begins a timeline from a save

    def __str__(self) -> str:
        return f"tick {self.tick}"


class Entry(models.Model):
    """The inputs that one step applied, and the tick at which it did."""

    timeline = models.ForeignKey(Timeline, models.CASCADE, related_name="entries", db_index=False)
    step = models.BigIntegerField()
    tick = models.BigIntegerField()
    inputs = Document()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["timeline", "step"], name="one_entry_a_step")]

    def __str__(self) -> str:
        return f"step {self.step}"


class Save(Stored):
    world = models.ForeignKey(World, models.CASCADE, related_name="saves")
    name = models.CharField(max_length=100)
    memories = Document(default=list)
    events = Document(default=list)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["world", "name"], name="one_save_a_name")]

    def __str__(self) -> str:
        return self.name
