"""An agent and what it knows. Columns are named as the keys of a bundle; a change applies to new sessions."""

from django.db import models
from django.db.models import CASCADE, SET_NULL, Model
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.runs.models import Definition


class Agent(Model):
    slug = models.SlugField(_("slug"), max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(_("name"), max_length=200, blank=True)
    description = models.TextField(
        _("description"), blank=True, help_text=_("Who it is and what it helps with.")
    )
    instructions = models.TextField(
        _("instructions"),
        blank=True,
        help_text=_("Your policy, as long as it is. The model reads it in every turn."),
    )
    tools = Document(
        _("tools"), default=list, blank=True, help_text=_("They serve whatever no journey claims.")
    )
    knowledge = Document(
        _("knowledge bases"), default=list, blank=True, help_text=_("It answers questions from these.")
    )
    max_steps = models.PositiveIntegerField(
        _("most steps in a turn"),
        default=12,
        help_text=_("How often the model may call tools before it must answer."),
    )
    language = models.CharField(
        _("language"), max_length=20, default="en", help_text=_("Used until the customer's own is clear.")
    )
    replies = models.CharField(
        _("replies"),
        max_length=10,
        default="fluid",
        choices=[("fluid", _("The model may write")), ("strict", _("Authored replies only"))],
    )
    greeting = Document(
        _("greeting"), default=str, blank=True, help_text=_("Shown before the first message.")
    )
    fallback = Document(
        _("fallback line"), default=str, blank=True, help_text=_("Said when nothing else fits.")
    )
    phrases = Document(
        _("phrases"), default=dict, blank=True, help_text=_("Your words for the built-in lines.")
    )
    handoff = models.BooleanField(_("customers may ask for a person"), default=True)
    handoff_wait = models.TextField(
        _("ask for an address after"),
        default="5m",
        blank=True,
        help_text=_("How long a customer waits for a person first, such as 5m. Leave it empty to never ask."),
    )
    consent = models.CharField(
        _("what counts as a yes"),
        max_length=10,
        default="plain",
        choices=[
            ("plain", _("A button, or a yes that code can read")),
            ("understood", _("Also what the model takes for a yes")),
        ],
    )
    read_back = models.BooleanField(
        _("read back what is unverified"),
        default=True,
        help_text=_("Before a tool that changes things, say what is about to be done and ask."),
    )
    region = models.CharField(
        _("region"),
        max_length=10,
        blank=True,
        help_text=_(
            "A country's code, such as US. It gives phone numbers their country, and dates their order."
        ),
    )
    mask = Document(
        _("mask"),
        default=list,
        blank=True,
        help_text=_(
            "In every message, these become placeholders. Only a tool that reveals them gets the values."
        ),
    )
    context_tokens = models.PositiveIntegerField(
        _("tokens of history"),
        null=True,
        blank=True,
        help_text=_(
            "How much of the conversation the model sees. "
            "Leave it empty for 1,500, or half its context where it has tools."
        ),
    )
    budget = Document(_("budget of a session"), default=dict, blank=True)
    widget = Document(_("widget"), null=True, blank=True)
    revision = models.IntegerField(default=0, editable=False)
    release = models.ForeignKey(Definition, SET_NULL, null=True, editable=False, related_name="+")
    models = Document(_("models"), default=dict, blank=True)

    class Meta:
        verbose_name = _("agent")
        verbose_name_plural = _("agents")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name or self.slug


class Guideline(Model):
    agent = models.ForeignKey(Agent, CASCADE, related_name="guidelines", verbose_name=_("agent"))
    slug = models.SlugField(
        _("slug"),
        max_length=100,
        blank=True,
        allow_unicode=True,
        help_text=_("Lets other guidelines name it."),
    )
    condition = models.TextField(
        _("condition"), blank=True, help_text=_("Leave it empty to apply it always.")
    )
    action = models.TextField(_("action"), blank=True, help_text=_("What the model is told to do."))
    expression = models.TextField(_("if"), blank=True, help_text=_("An expression that must hold too."))
    examples = Document(_("examples"), default=list, blank=True)
    reply = Document(_("reply"), default=str, blank=True, help_text=_("Exact words, used with no model."))
    journey = models.CharField(_("only in the journey"), max_length=200, blank=True)
    states = Document(_("only at the states"), default=list, blank=True)
    tools = Document(_("tools"), default=list, blank=True)
    once = models.BooleanField(_("once in a session"), default=False)
    outranks = Document(_("outranks"), default=list, blank=True)
    depends_on = Document(_("depends on"), default=list, blank=True)
    entails = Document(_("entails"), default=list, blank=True)

    class Meta:
        verbose_name = _("guideline")
        verbose_name_plural = _("guidelines")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.slug or (self.condition or self.action)[:80]


class Term(Model):
    agent = models.ForeignKey(Agent, CASCADE, related_name="glossary", verbose_name=_("agent"))
    name = models.CharField(_("term"), max_length=200)
    description = models.TextField(_("description"), blank=True)
    synonyms = Document(_("synonyms"), default=list, blank=True)

    class Meta:
        verbose_name = _("term")
        verbose_name_plural = _("glossary")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class Capability(Model):
    agent = models.ForeignKey(Agent, CASCADE, related_name="capabilities", verbose_name=_("agent"))
    title = models.CharField(_("title"), max_length=200)
    description = models.TextField(
        _("description"), blank=True, help_text=_("With no model, this is the answer.")
    )
    examples = Document(_("examples"), default=list, blank=True)

    class Meta:
        verbose_name = _("capability")
        verbose_name_plural = _("capabilities")
        ordering = ["id"]

    def __str__(self) -> str:
        return self.title


class Variable(Model):
    agent = models.ForeignKey(Agent, CASCADE, related_name="variables", verbose_name=_("agent"))
    name = models.SlugField(_("name"), max_length=100, allow_unicode=True)
    description = models.TextField(_("description"), blank=True)
    scope = models.CharField(
        _("belongs to"),
        max_length=10,
        default="session",
        choices=[("session", _("session")), ("customer", _("customer"))],
    )
    default = Document(_("default"), null=True, blank=True)
    tool = models.CharField(
        _("tool"), max_length=200, blank=True, help_text=_("Its result becomes the value.")
    )
    args = Document(_("arguments"), default=dict, blank=True)
    once = models.BooleanField(
        _("set once"),
        default=False,
        help_text=_("A call that would change it fails, and its result is withheld."),
    )
    fresh_seconds = models.PositiveIntegerField(
        _("fresh for"),
        null=True,
        blank=True,
        help_text=_("Seconds. Leave it empty to fetch it once a session."),
    )

    class Meta:
        verbose_name = _("variable")
        verbose_name_plural = _("variables")
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["agent", "name"], name="one_variable_a_name")]

    def __str__(self) -> str:
        return self.name
