import importlib

from django.apps import AppConfig
from django.conf import settings


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Repertory"

    def ready(self) -> None:
        from django.utils.module_loading import autodiscover_modules

        # An app's `plugin` module registers its run kinds, tool kinds, bundle sections and pages.
        autodiscover_modules("plugin")
        for module in settings.REPERTORY_TOOL_MODULES:  # last, so that their tools replace the shipped ones
            importlib.import_module(module)
