from django.db import models
from django.utils.translation import gettext_lazy as _

from core.db import Document
from core.tools.specs import TOOL_KINDS, ToolSpec


class Tool(models.Model):
    name = models.CharField(_("name"), max_length=100, unique=True)
    description = models.TextField(
        _("description"), blank=True, help_text=_("What it does, for models and people.")
    )
    parameters = Document(
        _("parameters"), default=dict, blank=True, help_text=_("A JSON Schema, in YAML or JSON.")
    )
    kind = models.CharField(_("kind"), max_length=40, default="http")
    config = Document(_("configuration"), default=dict, blank=True)
    idempotent = models.BooleanField(
        _("safe to repeat"), null=True, blank=True,
        help_text=_("Unless you say, a GET is and anything else is not. Only such a tool is retried without asking."),
    )  # fmt: skip
    approval = models.BooleanField(
        _("needs approval"), default=False, help_text=_("An operator approves each call.")
    )
    approval_if = models.TextField(
        _("needs approval if"), blank=True, help_text=_("An expression, such as args.amount > 200.")
    )
    rules = Document(_("rules"), default=dict, blank=True)

    class Meta:
        verbose_name = _("tool")
        verbose_name_plural = _("tools")
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def spec(self) -> ToolSpec:
        kind = TOOL_KINDS.get(self.kind)
        idempotent = self.idempotent
        if idempotent is None:
            idempotent = bool(kind and kind.idempotent(self.config))
        parameters = (
            self.parameters or (kind and kind.parameters(self.config)) or {"type": "object", "properties": {}}
        )
        approval = self.approval or self.approval_if or False
        return ToolSpec(
            self.name, self.description, parameters, self.kind, self.config, idempotent, approval, self.rules
        )
