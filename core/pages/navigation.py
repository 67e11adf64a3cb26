"""The sidebar, to which each app adds its links."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of

GROUPS = {
    "home": "",
    "chat": _("Conversations"),
    "teams": _("Teams"),
    "tasks": _("Tasks"),
    "world": _("Village"),
    "activity": _("Activity"),
    "setup": _("Set-up"),
}


@dataclass(frozen=True)
class Link:
    group: str
    title: Any
    icon: str  # a Material Symbols name
    address: str | Promise  # a path, or `reverse_lazy` of a route
    scope: str
    order: int  # in its group; links of one order stay as they were added

    @cached_property
    def url(self) -> str:
        return str(self.address)


LINKS: list[Link] = []


def add(group: str, title: Any, icon: str, url: str | Promise, scope: str = "read", order: int = 0) -> None:
    if group not in GROUPS:
        raise ValueError(f"The sidebar's groups are: {', '.join(GROUPS)}.")
    LINKS.append(Link(group, title, icon, url, scope, order))


def visible(request: HttpRequest) -> list[Link]:
    links = [link for link in LINKS if principal_of(request).can(link.scope)]
    return sorted(links, key=lambda link: (list(GROUPS).index(link.group), link.order))


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    links = visible(request)
    around = [
        link.url
        for link in links
        if request.path.startswith(link.url) and (link.url != "/" or request.path == "/")
    ]
    here = max(around, key=len, default="")
    groups = []
    for group, title in GROUPS.items():
        items = [
            {"title": link.title, "icon": link.icon, "link": link.url, "active": link.url == here}
            for link in links
            if link.group == group
        ]
        if items:
            groups.append({"title": title, "items": items, "collapsible": bool(title)})
    return groups
