from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core.access.principals import principal_of
from core.pages.shell import page, render_page
from journeys.models import Agent


@page("read")
def inbox_page(request: HttpRequest) -> HttpResponse:
    me = principal_of(request)
    setup = {"me": me.label, "operate": me.can("operate"), "author": me.can("author")}
    return render_page(request, "inbox/inbox.html", _("Inbox"), setup=setup, agents=Agent.objects.all())


@page("read")
def insights_page(request: HttpRequest) -> HttpResponse:
    return render_page(request, "inbox/insights.html", _("Insights"), agents=Agent.objects.all())
