from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from core.pages.shell import page, render_page
from world import definitions, editing, labels, runs
from world.models import DEFAULT, LOOKS, World
from world.rules.inputs import SPEEDS
from world.rules.schema import Rules

TABS = [
    ("people", "groups", _("People")),
    ("pack", "backpack", _("Pack")),
    ("market", "storefront", _("Market")),
    ("ties", "hub", _("Ties")),
    ("log", "history_edu", _("Log")),
    ("god", "bolt", _("God")),
    ("saves", "bookmark", _("Saves")),
    ("settings", "tune", _("Settings")),
]


@page("read")
def village(request: HttpRequest, slug: str = DEFAULT) -> HttpResponse:
    world = runs.find(slug)
    rules = Rules.model_validate(world.rules)
    settings = definitions.settings_of(world)
    return render_page(
        request,
        "world/village.html",
        str(world),
        world=world,
        worlds=World.objects.only("slug", "name"),
        rules=rules,
        day_ticks=str(round(24 / rules.hours_per_tick)),
        speeds=[str(speed) for speed in SPEEDS],
        tabs=TABS,
        looks=LOOKS,
        agents=editing.agent_slugs(),
        labels=labels.SETTINGS,
        numbers=[
            (name, label) for name, label in labels.SETTINGS.items() if type(settings[name]) in (int, float)
        ],
    )
