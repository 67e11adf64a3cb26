"""The set-up page: connect a model, test it, and make it the default."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of
from core.access.vault import Sealed
from core.llm import wire
from core.llm.models import Model, Provider
from core.llm.presets import PRESETS
from core.llm.probe import check_model, explain, list_models
from core.llm.targets import Target, choose
from core.pages.shell import page, render_page
from core.runs.kinds import KINDS


class SetupForm(forms.Form):
    preset = forms.ChoiceField(label=_("Provider"), choices=[(name, p.label) for name, p in PRESETS.items()])
    base_url = Provider._meta.get_field("base_url").formfield(label=_("Address"), required=True, help_text="")
    api_key = forms.CharField(
        label=_("API key"), required=False, widget=forms.PasswordInput(render_value=False)
    )
    model = forms.CharField(label=_("Model"), max_length=200, required=False)

    def target(self) -> Target:
        data = self.cleaned_data
        return Target(
            data["model"], data["base_url"].rstrip("/"), data["model"], data["api_key"], data["preset"]
        )


@transaction.atomic
def _keep(target: Target) -> None:
    same = (p for p in Provider.objects.filter(preset=target.preset) if p.address == target.base_url)
    name = PRESETS[target.preset].label
    if Provider.objects.filter(name=name).exists():
        name = f"{name} at {target.base_url}"[:100]
    provider = next(same, None) or Provider(name=name, preset=target.preset, base_url=target.base_url)
    provider.api_key = Sealed.of(target.api_key)
    provider.save()
    Model.objects.update_or_create(
        name=target.name, defaults={"provider": provider, "model": "", "default_for": "chat"}
    )


def _connect(form: SetupForm) -> dict[str, Any]:
    target = form.target()
    if not target.model:
        try:
            offered = list_models(target)
        except wire.Fault as fault:
            return explain(target, fault).model_dump()
        return {"ok": False, "message": _("Choose a model, or type its name."), "models": offered}
    verdict = check_model(target)
    if verdict.ok:
        _keep(target)
    return verdict.model_dump()


@page("read")
def setup(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        principal_of(request).require("admin")
        form = SetupForm(request.POST)
        if not form.is_valid():
            problems = " ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items())
            return JsonResponse({"ok": False, "message": problems})
        outcome = _connect(form)
        if outcome["ok"]:
            messages.success(request, outcome["message"])
        return JsonResponse(outcome)
    presets = {
        name: {
            "label": preset.label,
            "url": preset.base_url,
            "key": preset.needs_key,
            "example": preset.example_url,
        }
        for name, preset in PRESETS.items()
    }
    needing = [kind.label for kind in KINDS.values() if kind.needs_model]
    return render_page(
        request, "core/setup.html", _("Connect a model"), presets=presets, current=choose(), needing=needing
    )
