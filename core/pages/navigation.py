"""The sidebar, to which each app adds its groups and links."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from django.http import HttpRequest
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from core.access.principals import principal_of


@dataclass(frozen=True)
class Card:
    """A group's card on the dashboard. It leads to the group's first link."""

    title: Any
    text: Any
    needs_model: bool = False


@dataclass(frozen=True)
class Group:
    name: str
    title: Any
    order: int  # the lowest comes first
    card: Card | None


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


GROUPS: dict[str, Group] = {}
LINKS: list[Link] = []


def add_group(name: str, title: Any, order: int = 50, card: Card | None = None) -> None:
    GROUPS[name] = Group(name, title, order, card)


add_group("home", "", order=0)
add_group("activity", _("Activity"), order=90)
add_group("setup", _("Set-up"), order=100)


def add(group: str, title: Any, icon: str, url: str | Promise, scope: str = "read", order: int = 0) -> None:
    if group not in GROUPS:
        raise ValueError(
            f"The sidebar's groups are: {', '.join(GROUPS)}. Add '{group}' with add_group first."
        )
    LINKS.append(Link(group, title, icon, url, scope, order))


def visible(request: HttpRequest) -> list[tuple[Group, list[Link]]]:
    """The links that this person may follow, in order. A group that has none is left out."""
    principal = principal_of(request)
    allowed = sorted((link for link in LINKS if principal.can(link.scope)), key=attrgetter("order"))
    groups = []
    for group in sorted(GROUPS.values(), key=attrgetter("order")):
        if links := [link for link in allowed if link.group == group.name]:
            groups.append((group, links))
    return groups


def cards(request: HttpRequest) -> list[tuple[Card, Link]]:
    return [(group.card, links[0]) for group, links in visible(request) if group.card]


def _contains(link: Link, path: str) -> bool:
    if link.url == "/":
        return path == "/"
    return path.startswith(link.url)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    """In the form that the admin theme takes."""
    groups = visible(request)
    containing = [link.url for group, links in groups for link in links if _contains(link, request.path)]
    active = max(containing, key=len, default="")
    return [
        {
            "title": group.title,
            "collapsible": bool(group.title),
            "items": [
                {"title": link.title, "icon": link.icon, "link": link.url, "active": link.url == active}
                for link in links
            ],
        }
        for group, links in groups
    ]
