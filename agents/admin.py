from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline
from unfold.widgets import UnfoldAdminTextareaWidget, UnfoldAdminTextInputWidget

from agents import forms
from agents.bundles import team_diagram
from agents.models import Action, Artifact, Member, Role, Team
from core.pages.admin import LogAdmin, Scoped, ScopedAdmin, ScopedInline, pretty


class CompactFields:
    """Makes each text box as tall as what usually goes in it."""

    ROWS = {"goal": 2, "constraints": 2, "description": 2, "prompt": 7}

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name in self.ROWS:
            kwargs["widget"] = UnfoldAdminTextareaWidget({"rows": self.ROWS[db_field.name]})
        elif db_field.name == "profile":
            kwargs["widget"] = UnfoldAdminTextInputWidget
        return super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[misc]


class ActionInline(CompactFields, ScopedInline):
    model = Action
    form = forms.ActionForm
    formset = forms.ActionForms
    ordering_field = "position"
    hide_ordering_field = True
    fieldsets = [
        (None, {"fields": ["name", "prompt", "file", "files", "position"]}),
        (_("Routing"), {"fields": ["send_to", "decides", "send_back_to", "routes"], "classes": ["collapse"]}),
        (_("Tools"), {"fields": ["tools", "tool", "args"], "classes": ["collapse"]}),
        (_("Running code"), {"fields": ["run", "seconds"], "classes": ["collapse"]}),
        (
            _("More"),
            {
                "fields": ["description", "for_each", "output", "max_tokens", "temperature"],
                "classes": ["collapse"],
            },
        ),
    ]

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj else 1


@admin.register(Role)
class RoleAdmin(CompactFields, ScopedAdmin):
    form = forms.RoleForm
    inlines = [ActionInline]
    save_as = True
    list_display = ["__str__", "profile", "watches", "does", "human"]
    search_fields = ["slug", "name", "profile", "goal", "actions__name"]
    fieldsets = [
        (None, {"fields": [("name", "slug"), "profile", "goal", "constraints", "human"]}),
        (_("How it works"), {"fields": ["watch", "wait_for", "mode", "max_steps", "model"]}),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Role]:
        return super().get_queryset(request).prefetch_related("actions")

    @admin.display(description=_("watches"))
    def watches(self, role: Role) -> Any:
        return ", ".join(role.watch) or _("everything")

    @admin.display(description=_("actions"))
    def does(self, role: Role) -> str:
        return ", ".join(action.name for action in role.actions.all())

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        teams = Team.objects.filter(members__role=form.instance)
        for team in teams:
            _warn(self, request, team)
        if form.instance.human and not teams:
            self.message_user(
                request, _("This person is not asked until the role is added to a team."), "warning"
            )


class MemberInline(Scoped, TabularInline):
    model = Member
    formset = forms.MemberForms
    fields = ["role", "position"]
    ordering_field = "position"
    hide_ordering_field = True
    hide_title = True

    def get_extra(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> int:
        return 0 if obj else 3


@admin.register(Team)
class TeamAdmin(CompactFields, ScopedAdmin):
    form = forms.TeamForm
    inlines = [MemberInline]
    save_as = True
    list_display = ["__str__", "slug", "role_names", "rounds", "start"]
    search_fields = ["slug", "name", "description"]
    fields = [("name", "slug"), "description", "rounds", ("budget_tokens", "budget_cost"), "result"]
    change_form_before_template = "agents/admin_diagram.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Team]:
        return super().get_queryset(request).prefetch_related("members__role")

    def view_on_site(self, team: Team) -> str:
        return reverse("teams-page", query={"team": team.slug})

    @admin.display(description=_("roles"))
    def role_names(self, team: Team) -> str:
        return ", ".join(member.role.name or member.role.slug for member in team.members.all())

    @admin.display(description="")
    def start(self, team: Team) -> str:
        return format_html(
            '<a class="r-link" href="{}">{}</a>', self.view_on_site(team), _("Give it an idea")
        )

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        if team := kwargs.get("obj"):
            context["diagram"] = team_diagram(team).model_dump(by_alias=True)
        return super().render_change_form(request, context, **kwargs)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        _warn(self, request, form.instance)


def _warn(screen: ScopedAdmin, request: HttpRequest, team: Team) -> None:
    for warning in team_diagram(team).warnings:
        screen.message_user(request, f"{team}: {warning}", "warning")


@admin.register(Artifact)
class ArtifactAdmin(LogAdmin):
    list_display = ["path", "version", "run", "role", "action", "created_at"]
    list_select_related = ["run"]
    search_fields = ["path", "content"]
    ordering = ["-created_at"]
    fields = ["run", "path", "version", "role", "action", "round", "created_at", "text"]

    @admin.display(description=_("content"))
    def text(self, artifact: Artifact) -> str:
        return pretty(artifact.content)
