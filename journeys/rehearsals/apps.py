from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RehearsalsConfig(AppConfig):
    name = "journeys.rehearsals"
    verbose_name = _("Rehearsals")
