"""The owner, the groups, and one-time sign-in links."""

import secrets

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import Group, User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from core.access.models import GROUPS, SignInLink, fingerprint


def ensure_groups() -> None:
    for name in GROUPS:
        Group.objects.get_or_create(name=name)


def owner() -> User:
    """The first superuser, made if there is none. It has no password until it sets one."""
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("pk").first():
        return user
    name = "owner"
    if User.objects.filter(username=name).exists():
        name = f"owner-{secrets.token_hex(2)}"
    return User.objects.create_superuser(name)


def link_for(user: User, site: str) -> str:
    token = secrets.token_urlsafe(32)
    SignInLink.objects.filter(expires_at__lt=timezone.now()).delete()
    SignInLink.objects.create(
        hashed=fingerprint(token), user=user, expires_at=timezone.now() + SignInLink.LIFETIME
    )
    return f"{site.rstrip('/')}/signin/{token}"


@login_not_required
@require_GET
def sign_in(request: HttpRequest, token: str) -> HttpResponse:
    links = SignInLink.objects.filter(hashed=fingerprint(token), expires_at__gt=timezone.now())
    link = links.filter(user__is_active=True).select_related("user").first()
    if link and links.delete()[0]:  # of two requests at once, only one deletes it
        login(request, link.user, backend="django.contrib.auth.backends.ModelBackend")
    elif not request.user.is_authenticated:
        messages.error(request, _("That link was used or has expired."))
        return redirect("admin:login")
    return redirect("start")
