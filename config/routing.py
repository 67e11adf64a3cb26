"""Gathering what each app's `routes` module offers."""

import importlib
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule


def gathered(name: str) -> list[Any]:
    modules = [
        f"{app.name}.routes" for app in apps.get_app_configs() if module_has_submodule(app.module, "routes")
    ]
    return [route for module in modules for route in getattr(importlib.import_module(module), name, [])]
