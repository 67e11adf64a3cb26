"""Gathering what each app's `routes` module offers."""

import importlib
from typing import Any

from django.apps import apps
from django.utils.module_loading import module_has_submodule


def gathered(name: str) -> list[Any]:
    """The items of every app's list of this name, such as `pages`, in the order of the apps."""
    items: list[Any] = []
    for app in apps.get_app_configs():
        if module_has_submodule(app.module, "routes"):
            routes = importlib.import_module(f"{app.name}.routes")
            items += getattr(routes, name, [])
    return items
