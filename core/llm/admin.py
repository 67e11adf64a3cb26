from collections.abc import Iterable

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.llm.models import Model, Provider
from core.llm.probe import try_model
from core.llm.targets import target_of
from core.pages.admin import ScopedAdmin


def _warn_of_unnamed_uses(request: HttpRequest, going: Iterable[Model]) -> None:
    """A default or a fallback serves those who never name it."""
    models = list(going)
    for model in models:
        if model.default_for:
            text = gettext("{model} is the default for {use}.")
            messages.warning(
                request, format_html(str(text), model=model, use=model.get_default_for_display())
            )
    for other in Model.objects.filter(fallback__in=models).exclude(pk__in=[each.pk for each in models]):
        text = gettext("{model} is the fallback of {other}.")
        messages.warning(request, format_html(str(text), model=other.fallback, other=other))


@admin.register(Provider)
class ProviderAdmin(ScopedAdmin):
    write_scope = "admin"
    list_display = ["name", "preset", "address", "has_key"]
    search_fields = ["name"]

    @admin.display(boolean=True, description=_("key stored"))
    def has_key(self, provider: Provider) -> bool:
        return bool(provider.api_key)

    def names_of(self, row: Provider) -> set[str]:
        return {f"models/{model.name}" for model in row.models.all()}

    def warn_of_deleting(self, request: HttpRequest, rows: list[Provider]) -> None:
        super().warn_of_deleting(request, rows)
        _warn_of_unnamed_uses(request, Model.objects.filter(provider__in=rows))


@admin.register(Model)
class ModelAdmin(ScopedAdmin):
    write_scope = "admin"
    list_display = ["name", "provider", "default_for", "fallback", "test_button"]
    search_fields = ["name", "model"]
    fieldsets = [
        (None, {"fields": ["name", "provider", "model", "default_for", "fallback"]}),
        (_("Prices"), {"fields": [("input_price", "output_price")]}),
        (_("Limits"), {"fields": [("context_tokens", "thinking_tokens"), ("concurrency", "timeout")]}),
    ]

    def names_of(self, row: Model) -> set[str]:
        return {f"models/{row.name}"}

    def warn_of_deleting(self, request: HttpRequest, rows: list[Model]) -> None:
        super().warn_of_deleting(request, rows)
        _warn_of_unnamed_uses(request, rows)

    @admin.display(description=_("test"))
    def test_button(self, model: Model) -> str:
        return format_html(
            '<button class="r-button small" name="_test" value="{}">{}</button>', model.pk, _("Test")
        )

    def changelist_view(self, request: HttpRequest, extra_context: dict | None = None) -> HttpResponse:
        if request.POST.get("_test", "").isdigit() and self.has_change_permission(request):
            model = get_object_or_404(Model, pk=request.POST["_test"])
            works, message = try_model(target_of(model), model.default_for == Model.Use.EMBEDDING)
            self.message_user(request, message, "success" if works else "error")
            return redirect(request.get_full_path())
        return super().changelist_view(request, extra_context)
