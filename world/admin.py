from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.pages.admin import LogAdmin, ScopedAdmin
from world import definitions, editing, labels, providers, runs
from world.forms import ProfileForm, WorldForm
from world.models import Memory, NpcProfile, World


def _rows(names: Iterable[str], width: int) -> list[tuple[str, ...]]:
    names = list(names)
    return [tuple(names[start : start + width]) for start in range(0, len(names), width)]


@admin.register(World)
class WorldAdmin(ScopedAdmin):
    form = WorldForm
    list_display = ["__str__", "slug", "language", "width", "height", "watch"]
    search_fields = ["slug", "name"]
    main_fields = {"fields": [("name", "slug"), ("language", "seed"), ("width", "height"), "model"]}

    @admin.display(description=_("live"))
    def watch(self, world: World) -> str:
        return format_html('<a class="r-link" href="{}">{}</a>', world.get_absolute_url(), _("Watch"))

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        if not self.has_change_permission(request):
            return [(None, self.main_fields), (_("Rules"), {"fields": ["rules", "settings"]})]
        settings = [name for name in labels.SETTINGS if name not in self._hidden_settings(request)]
        tabs = {
            _("Recipes and prices"): list(labels.GOODS),
            _("Rules"): _rows(labels.RULES, 2),
            _("Settings"): _rows(settings, 2),
            _("Map"): ["terrain"],
        }
        return [
            (None, self.main_fields),
            *((name, {"classes": ["tab"], "fields": rows}) for name, rows in tabs.items()),
        ]

    def _hidden_settings(self, request: HttpRequest) -> tuple[str, ...]:
        if principal_of(request).can("admin"):
            return ()
        return editing.PROVIDER_SETTINGS

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        for name in self._hidden_settings(request):
            form.base_fields.pop(name, None)
        return form

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["slug"] if obj else []

    def save_model(self, request: HttpRequest, obj: World, form: Any, change: bool) -> None:
        if not change:
            return definitions.write(obj, form.item)
        obj.save(update_fields=[*definitions.OWN_FIELDS, "rules", "settings", *providers.ACCESS_FIELDS])
        return runs.refresh(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """A world's history has too many rows to list."""
        return [str(world) for world in objs], {self.opts.verbose_name_plural: len(objs)}, set(), []


@admin.register(NpcProfile)
class NpcProfileAdmin(ScopedAdmin):
    form = ProfileForm
    list_display = ["name", "title", "npc_id", "world", "agent"]
    list_filter = ["world"]
    list_select_related = ["world"]
    search_fields = ["name", "npc_id", "title", "backstory", "personality"]
    ordering = ["world", "position", "id"]
    fieldsets = [
        (None, {"fields": [("world", "npc_id"), ("name", "title"), ("look", "color")]}),
        (_("Character"), {"fields": ["backstory", "personality", "speech_style", "goals", "relationships"]}),
        (_("Habits"), {"fields": ["gathers", "crafts", "sayings", "agent"]}),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return ["world", "npc_id"] if obj else []

    def save_model(self, request: HttpRequest, obj: NpcProfile, form: Any, change: bool) -> None:
        with runs.locked(obj.world) as world:
            obj.save()
            runs.refresh(world)

    def delete_model(self, request: HttpRequest, obj: NpcProfile) -> None:
        editing.remove_characters(obj.world, [obj.npc_id])

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for world in World.objects.filter(pk__in=queryset.values("world")):
            editing.remove_characters(
                world, list(queryset.filter(world=world).values_list("npc_id", flat=True))
            )


@admin.register(Memory)
class MemoryAdmin(LogAdmin):
    list_display = ["text", "npc_id", "kind", "importance", "tick", "world"]
    list_filter = ["world"]
    list_select_related = ["world"]
    search_fields = ["text", "=npc_id"]
    ordering = ["-tick"]
    exclude = ["slot"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return principal_of(request).can("author")
