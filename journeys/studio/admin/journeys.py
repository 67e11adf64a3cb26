from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.errors import Refusal
from core.formats.writing import to_yaml
from core.pages.admin import LogAdmin, ScopedInline, pretty, status_badge
from core.pages.shell import render_page
from journeys import documents, models
from journeys.studio import drafts
from journeys.studio.admin import parts
from journeys.studio.admin.base import SHORT_TEXTS, StudioAdmin

MOST_SHOWN = 5  # of a journey's findings, as messages


def editor_url(journey: models.Journey) -> str:
    return reverse("admin:journeys_journey_change", args=[journey.pk])


@admin.register(models.Journey)
class JourneyAdmin(StudioAdmin):
    form = parts.JourneyForm
    intro = _("A journey takes a customer through one job, step by step. Open one to draw it and try it.")
    fixed = ("agent", "slug")
    list_display = ["__str__", "agent", "publication", "starts_when", "state_count"]
    list_filter = ["agent"]
    search_fields = ["slug", "title", "description", "when", "examples"]
    fields = ["agent", "title", "when", "examples", "description", "slug", "priority"]
    actions = ["publish", "withdraw"]
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> Any:
        rows = super().get_queryset(request).select_related("agent", "published")
        return rows.annotate(state_total=Count("states"))

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        listing = super().get_changelist_instance(request)
        documents.with_drafts(listing.result_list)
        return listing

    @admin.display(description=_("status"))
    def publication(self, journey: models.Journey) -> str:
        if not journey.published:
            return status_badge("draft", _("Not published"))
        badges = [status_badge("success", _("Version %(number)s") % {"number": journey.published.number})]
        if not drafts.is_published(journey, drafts.item_of(journey)):
            badges.append(status_badge("warning", _("Unpublished changes")))
        return format_html_join(" ", "{}", zip(badges))

    @admin.display(description=_("starts when"))
    def starts_when(self, journey: models.Journey) -> str:
        return next(iter([*journey.when, *journey.examples]), "-")

    @admin.display(description=_("states"), ordering="state_total")
    def state_count(self, journey: Any) -> int:
        return journey.state_total

    @admin.action(description=_("Publish the selected journeys"), permissions=["change"])
    def publish(self, request: HttpRequest, rows: Any) -> None:
        author = principal_of(request).label

        def publish(row: models.Journey) -> None:
            drafts.publish(row, author)
            for found in drafts.findings(row, drafts.item_of(row))[:MOST_SHOWN]:
                messages.warning(request, format_html("{}: {}", row, found.problem))

        self._apply_to_each(request, rows, publish, _("%s is published."))

    @admin.action(description=_("Withdraw the selected journeys"), permissions=["change"])
    def withdraw(self, request: HttpRequest, rows: Any) -> None:
        self._apply_to_each(request, rows, drafts.withdraw, _("%s is withdrawn."))

    def _apply_to_each(self, request: HttpRequest, rows: Any, work: Callable[[Any], None], done: Any) -> None:
        for row in rows:
            try:
                work(row)
                messages.success(request, format_html("{}", done % row))
            except Refusal as refusal:
                messages.error(request, format_html("{}: {}", row, refusal.message))

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        """The graph editor takes the place of admin's form, which `?form` still shows."""
        journey = self.get_object(request, object_id)
        if request.method != "GET" or journey is None or {"form", "_popup"} & request.GET.keys():
            return super().change_view(request, object_id, *args, **kwargs)
        principal_of(request).require("read")
        setup = {
            "agent": journey.agent.slug,
            "slug": journey.slug,
            "greeting": journey.agent.greeting,
            "language": journey.agent.language,
            "author": self.has_change_permission(request),
        }
        context = {"opts": self.opts, "original": journey, "setup": setup, "is_fullwidth": "1"}
        return render_page(request, "studio/editor.html", str(journey), **context)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        if "_save" in request.POST and "_popup" not in request.POST:
            return redirect(editor_url(obj))
        return super().response_add(request, obj, post_url_continue)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:  # only the form's columns, so that a publication made meanwhile is kept
            obj.save(update_fields=[name for name in form.fields if name in self.fields])
        else:
            obj.save()
        drafts.touch(obj.pk)

    def users_of(self, row: models.Journey) -> Iterable[Any]:
        return [*drafts.callers(row), *row.agent.guidelines.filter(journey=row.slug)]


class DraftRowAdmin(StudioAdmin):
    """A row of a draft: changing it raises the draft's revision."""

    intro = _("These are parts of drafts. A change reaches customers when you publish its journey.")

    def journey_of(self, row: Any) -> models.Journey:
        return row.journey

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        journey = self.journey_of(form.instance)
        drafts.touch(journey.pk)
        errors = [found for found in drafts.findings(journey, drafts.item_of(journey)) if found.error]
        for found in errors[:MOST_SHOWN]:
            messages.warning(request, format_html(gettext("To mend before publishing: {}"), found.problem))

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        drafts.touch(self.journey_of(obj).pk)
        obj.delete()

    def delete_queryset(self, request: HttpRequest, queryset: Any) -> None:
        for row in queryset:
            self.delete_model(request, row)

    @admin.display(description=_("journey"))
    def in_editor(self, row: Any) -> str:
        journey = self.journey_of(row)
        return format_html('<a class="r-link" href="{}">{}</a>', editor_url(journey), journey)


@admin.register(models.Field)
class FieldAdmin(DraftRowAdmin):
    form = parts.FieldForm
    fixed = ("journey",)
    list_display = ["name", "type", "description", "in_editor"]
    list_filter = ["journey__agent", "journey", "type"]
    list_select_related = ["journey"]
    search_fields = ["name", "description", "choices", "suggestions"]
    fieldsets = [
        (None, {"fields": ["journey", "name", "type", "description", "many", "sensitive"]}),
        (
            _("Accepted values"),
            {"classes": ["tab"], "fields": ["choices", "suggestions", "pattern", "min", "max"]},
        ),
        (_("From a tool's result"), {"classes": ["tab"], "fields": ["options", "value", "label"]}),
    ]


class TransitionInline(ScopedInline):
    model = models.Transition
    form = parts.TransitionForm
    formfield_overrides = SHORT_TEXTS
    fields = ["to", "when", "expression", "after", "label", "examples", "position"]


@admin.register(models.State)
class StateAdmin(DraftRowAdmin):
    form = parts.StateForm
    fixed = ("journey",)
    inlines = [TransitionInline]
    list_display = ["name", "ask", "tool", "say", "in_editor"]
    list_filter = ["journey__agent", "journey"]
    list_select_related = ["journey"]
    search_fields = ["name", "ask", "say", "reply", "tool"]
    fieldsets = [
        (None, {"fields": ["journey", "name"]}),
        (_("Talk"), {"classes": ["tab"], "fields": ["reply", "say", "ask", "wait"]}),
        (_("Act"), {"classes": ["tab"], "fields": ["tool", "subjourney", "args", "for_each", "handoff"]}),
        (_("Open"), {"classes": ["tab"], "fields": ["goal", "instructions", "tools", "fills", "max_steps"]}),
        (_("Values"), {"classes": ["tab"], "fields": ["forget", "assign"]}),
    ]


@admin.register(models.Transition)
class TransitionAdmin(DraftRowAdmin):
    form = parts.TransitionForm
    fixed = ("source",)
    list_display = ["__str__", "when", "expression", "in_editor"]
    list_filter = ["source__journey"]
    list_select_related = ["source__journey"]
    search_fields = ["source__name", "to", "when", "expression", "label", "examples"]
    fields = ["source", *TransitionInline.fields]

    def journey_of(self, row: Any) -> models.Journey:
        return row.source.journey

    def formfield_for_foreignkey(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        states = models.State.objects.select_related("journey__agent")
        field = super().formfield_for_foreignkey(db_field, request, queryset=states, **kwargs)
        field.label_from_instance = lambda state: f"{state.journey.agent} › {state.journey} › {state}"
        return field


@admin.register(models.Version)
class VersionAdmin(LogAdmin, StudioAdmin):
    intro = _("What was published, and when. Compare versions and roll back in a journey's editor.")
    list_display = ["__str__", "author", "created_at"]
    list_filter = ["journey"]
    list_select_related = ["journey"]
    ordering = ["-created_at"]
    search_fields = ["journey__slug", "journey__title", "author"]
    fields = ["journey", "number", "author", "created_at", "document"]

    @admin.display(description=_("content"))
    def document(self, version: models.Version) -> str:
        return pretty(to_yaml(version.content))
