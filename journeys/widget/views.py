"""The page where an agent's widget is published."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.utils.html import escape
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from core.access.models import Secret
from core.access.principals import principal_of
from core.errors import NotFound
from core.models import Setting
from core.pages.forms import LinesField
from core.pages.shell import page, render_page
from journeys.models import Agent
from journeys.rules.definition.origins import origin_of
from journeys.rules.definition.schema import Widget
from journeys.widget import budget


class WidgetForm(forms.Form):
    origins = LinesField(
        label=_("Sites"),
        widget=forms.Textarea({"rows": 3, "placeholder": "https://shop.example", "spellcheck": "false"}),
        help_text=_("One on each line. https://*.shop.example stands for every name under it."),
    )
    identity = forms.ChoiceField(
        label=_("Secret that your site signs its visitors in with"),
        required=False,
        help_text=_("Add it under Set-up → Secrets. Without one, every visitor is anonymous."),
    )
    require_identity = forms.BooleanField(label=_("Only for visitors who are signed in"), required=False)
    messages_per_minute = forms.IntegerField(
        label=_("Messages a minute, for each visitor"), min_value=1, max_value=10**6
    )
    session_tokens = forms.IntegerField(
        label=_("Tokens for each conversation"),
        required=False,
        min_value=0,
        max_value=10**15,
        help_text=_("Leave it empty for 20,000, or 500,000 if the model has tools."),
    )
    daily_tokens = forms.IntegerField(
        label=_("Tokens a day, for all visitors"),
        required=False,
        min_value=0,
        max_value=10**15,
        help_text=_(
            "Leave it empty for a million, or ten million if the model has tools. "
            "Past either budget the agent goes on without the model, with buttons and authored replies."
        ),
    )

    def offer_secrets(self, names: Iterable[str]) -> None:
        """The one that is chosen stays on offer, even if it is not stored yet."""
        listed = sorted({*names, self.initial["identity"]} - {""})
        choices = [("", _("None")), *((name, name) for name in listed)]
        cast(forms.ChoiceField, self.fields["identity"]).choices = choices

    def clean_require_identity(self) -> bool:
        if self.cleaned_data["require_identity"] and not self.cleaned_data.get("identity"):
            raise forms.ValidationError(_("Choose a secret too, or nobody could sign in."))
        return self.cleaned_data["require_identity"]

    def clean_origins(self) -> list[str]:
        try:
            return list(dict.fromkeys(map(origin_of, self.cleaned_data["origins"])))
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None


def _withdrawn_key(agent: Agent) -> str:
    """An agent is published by having a `widget`, so a withdrawn one's sites and limits are kept beside it."""
    return f"withdrawn-widget/{agent.pk}"


def _store(request: HttpRequest, agent: Agent, widget: dict[str, Any] | None) -> HttpResponse:
    if widget is None and agent.widget is not None:
        Setting.put(_withdrawn_key(agent), agent.widget)
    agent.widget = widget
    agent.save(update_fields=["widget"])
    messages.success(
        request, _("The widget is withdrawn.") if widget is None else _("The widget is published.")
    )
    return redirect(f"{request.path}?{urlencode({'agent': agent.slug})}")


@page("read")
def widget_page(request: HttpRequest) -> HttpResponse:
    agents = list(Agent.objects.all())
    slug = request.GET.get("agent")
    agent = next((each for each in agents if slug in (None, each.slug)), None)
    if agent is None:
        if slug:
            raise NotFound(str(_("There is no such agent.")))
        return render_page(request, "widget/page.html", _("Widget"))
    last = Setting.get(_withdrawn_key(agent), {}) if agent.widget is None else agent.widget
    form = WidgetForm(request.POST or None, initial=Widget().model_dump() | last)
    form.offer_secrets(
        Secret.objects.values_list("name", flat=True) if principal_of(request).can("author") else ()
    )
    if request.method == "POST":
        principal_of(request).require("author")
        if "withdraw" in request.POST:
            return _store(request, agent, None)
        if form.is_valid():
            return _store(request, agent, Widget(**form.cleaned_data).plain())
    source = (settings.REPERTORY_PUBLIC_URL or request.build_absolute_uri("/")[:-1]) + static(
        "widget/widget.js"
    )
    return render_page(
        request,
        "widget/page.html",
        _("Widget"),
        agents=agents,
        agent=agent,
        form=form,
        published=agent.widget is not None,
        snippet=f'<script src="{escape(source)}" data-agent="{escape(agent.slug)}" async></script>',
        local=not settings.REPERTORY_PUBLIC_URL,
        spent=f"{budget.spent_today(agent.slug):,}",
    )
