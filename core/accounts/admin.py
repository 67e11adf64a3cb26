from collections.abc import Iterable
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin
from unfold.forms import AdminPasswordChangeForm, UserChangeForm, UserCreationForm
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget as Checkboxes

from core.access.models import GROUPS, SCOPES, ApiKey, Secret
from core.pages.admin import ScopedAdmin
from core.runs.kinds import KINDS

admin.site.unregister([User, Group])


LAST_OWNER = _("This would leave no owner. Make someone else an owner (superuser) first.")


def _leaves_no_owner(going: Iterable[User]) -> bool:
    owners = User.objects.filter(is_superuser=True, is_active=True)
    return not owners.exclude(pk__in=[user.pk for user in going]).exists()


class PersonForm(UserChangeForm):
    def clean(self) -> dict[str, Any]:
        data = super().clean()
        for name in ("is_active", "is_superuser"):
            if name in self.changed_data and not data.get(name) and _leaves_no_owner([self.instance]):
                self.add_error(name, LAST_OWNER)
        return data


@admin.register(User)
class PeopleAdmin(UserAdmin, ModelAdmin):
    form = PersonForm
    add_form = UserCreationForm
    change_password_form = AdminPasswordChangeForm
    list_display = ["username", "email", "is_superuser", "last_login"]
    list_filter = ["groups"]
    filter_horizontal = ()
    fieldsets = [
        (None, {"fields": ["username", "password", "email"]}),
        (_("Access"), {"fields": ["is_active", "groups", "is_superuser"]}),
    ]
    add_fieldsets = [(None, {"fields": ["username", "usable_password", "password1", "password2", "groups"]})]

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        return forms.ModelMultipleChoiceField(
            Group.objects.all(), required=False, widget=Checkboxes, label=_("Groups")
        )

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.is_staff = True  # groups decide what a person may do; this only lets them sign in to admin
        super().save_model(request, obj, form, change)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *rest, protected = super().get_deleted_objects(objs, request)
        if _leaves_no_owner(objs):
            protected = [str(LAST_OWNER)]
        return *rest, protected


@admin.register(Group)
class GroupsAdmin(GroupAdmin, ModelAdmin):
    """A group gives its scopes by its name, so a built-in one cannot be renamed or deleted."""

    fields = ["name", "scopes"]
    list_display = ["name", "scopes"]

    @admin.display(description=_("scopes"))
    def scopes(self, group: Group) -> str:
        return ", ".join(name for name in SCOPES if name in GROUPS.get(group.name, ())) or "-"

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        return self.fields if obj and obj.name in GROUPS else ["scopes"]

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        *rest, protected = super().get_deleted_objects(objs, request)
        text = _("%(group)s is built in: its members would lose their access.")
        return *rest, [*protected, *(text % {"group": group} for group in objs if group.name in GROUPS)]


def _described(scope: str) -> str:
    """With the kinds of run that it can start."""
    kinds = ", ".join(str(kind.label) for kind in KINDS.values() if kind.launch and kind.scope == scope)
    text = f"{scope}: {SCOPES[scope]}"
    return f"{text} ({kinds})" if kinds else text


class ApiKeyForm(forms.ModelForm):
    scopes = forms.MultipleChoiceField(
        label=_("Scopes"),
        widget=Checkboxes,
        choices=lambda: [(scope, _described(scope)) for scope in SCOPES],
    )


@admin.register(ApiKey)
class ApiKeyAdmin(ScopedAdmin):
    read_scope = write_scope = "admin"
    form = ApiKeyForm
    fields = ["name", "scopes", "revoked"]
    list_display = ["name", "prefix", "scope_names", "revoked", "created_at"]
    search_fields = ["name", "prefix"]

    @admin.display(description=_("scopes"))
    def scope_names(self, key: ApiKey) -> str:
        return ", ".join(key.scopes)

    def save_model(self, request: HttpRequest, obj: ApiKey, form: Any, change: bool) -> None:
        if not change:
            notice = format_html(
                "{} <code>{}</code>", _("Copy the key now; it is not shown again:"), obj.generate()
            )
            self.message_user(request, notice, "warning")
        super().save_model(request, obj, form, change)


@admin.register(Secret)
class SecretAdmin(ScopedAdmin):
    read_scope = write_scope = "admin"
    search_fields = ["name"]

    def names_of(self, row: Secret) -> set[str]:
        return {f"secrets/{row.name}"}
