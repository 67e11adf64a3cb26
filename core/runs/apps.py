from django.apps import AppConfig
from django.conf import settings
from django.utils.translation import gettext_lazy as _


class RunsConfig(AppConfig):
    name = "core.runs"
    verbose_name = _("Activity")

    def ready(self) -> None:
        from core import templating

        templating.Limits.characters = settings.REPERTORY_MAX_TEMPLATE_CHARACTERS
