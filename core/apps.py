from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "Repertory"

    def ready(self) -> None:
        from django.utils.module_loading import autodiscover_modules

        # An app's `plugin` module registers its run kinds, tool kinds, bundle sections and pages.
        autodiscover_modules("plugin")
