from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from core.pages import navigation
from core.pages.shell import page, render_page


@page(None)
def start(request: HttpRequest) -> HttpResponse:
    """Where a sign-in link leads: the first thing that this person can use."""
    urls = [link.url for card, link in navigation.cards(request)]
    return redirect(urls[0] if urls else "home")


@page(None)
def password(request: HttpRequest) -> HttpResponse:
    """People who came by a link have no old password to give."""
    user: Any = request.user
    form_class = PasswordChangeForm if user.has_usable_password() else SetPasswordForm
    form = form_class(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(
            request, _("The password is set. Your user name is %s.") % request.user.get_username()
        )
        return redirect("home")
    return render_page(request, "core/password.html", _("Set a password"), form=form)
