"""Every route and socket, as every kind of caller, against the tables in access/."""

import re
from pathlib import Path

import pytest
from django.urls import get_resolver
from websockets.exceptions import InvalidStatus

from config.routing import gathered

PEOPLE = {"viewer", "operator", "author"}
AUDIENCES = {
    "everyone": {*PEOPLE, "key", "anonymous"},
    "signed": {*PEOPLE, "key"},
    "people": PEOPLE,
    "read": PEOPLE,
    "chat": {"operator", "author", "key"},
    "run": {"operator", "author"},
    "operate": {"operator"},
    "author": {"author"},
    "admin": set(),
    "-": set(),
}
TABLES = sorted(Path(__file__).with_name("access").glob("*.txt"))
LINES = [line for table in TABLES for line in table.read_text().splitlines()]
TABLE = {words[0]: words[1:] for line in LINES if (words := line.partition("#")[0].split())}
MODEL_PAGE = re.compile(r"(admin/\w+/\w+/)(add/|<path:object_id>/(\w+/)?)")
DJANGOS_OWN = re.compile(
    r"admin/(logout/|autocomplete/|r/|\^?\(\?P<(app_label|url)>)"
)  # they defer to the models
WRITES = ("post", "put", "patch", "delete")
# Names that lead nowhere, so that a permitted write changes nothing and contacts no one.
UNUSED = {"pk": "987654", "version": "1", "tick": "0", "path": "Left.md", "offset": "0"}


def walk(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern)
        yield from (
            walk(each.url_patterns, route) if hasattr(each, "url_patterns") else [(route, each.callback)]
        )


def routes():
    def is_covered(route):
        page = MODEL_PAGE.fullmatch(route)
        standard = page and page[3] in (None, "change/", "delete/", "history/")
        return standard or DJANGOS_OWN.match(route) or route == "^(?:api|v1)/"

    return {route or "/": view for route, view in walk(get_resolver().url_patterns) if not is_covered(route)}


def sockets():
    return [str(each.pattern) for each in gathered("sockets")]


def test_the_table_lists_every_route_and_no_other():
    assert not (different := sorted(TABLE.keys() ^ {*routes(), *sockets()})), "\n".join(different)


def addresses(route, runs):
    """The route filled in: once for each kind of run if it names one."""
    filled = re.sub(r"<(?!uuid)(?:\w+:)?(\w+)>", lambda name: UNUSED.get(name[1], "987654"), route)
    return list({re.sub(r"<uuid:\w+>", run, f"/{filled.lstrip('/')}"): None for run in runs.values()})


class Callers:
    def __init__(self, site):
        self.owner = site.visitor()
        self.all = {name: site.visitor(f"{name.title()}s") for name in PEOPLE}
        self.all |= {"key": site.scoped("chat"), "anonymous": site.client()}
        for client in (self.owner, *self.all.values()):
            client.base_url = site.url
            client.cookies.update({"csrftoken": "t" * 32})
            client.headers.update({"X-CSRFToken": "t" * 32, "Content-Type": "application/json"})

    def status(self, client, method, path):
        response = client.request(method, path, content=None if method == "get" else b"7")
        assert response.status_code < 500, f"{method} {path}: {response.text}"
        sent_to = response.headers.get("Location", "")
        has_no_form = path.endswith("/change/") and sent_to and not sent_to.startswith("/admin/")
        return 401 if "login/?next=" in sent_to else 405 if has_no_form else response.status_code

    def admitted(self, method, paths):
        """Who gets past the door. A 404 is a refusal when the owner finds something there."""
        known = (path for path in paths if self.status(self.owner, method, path) != 404)
        path = next(known, None) if len(paths) > 1 else None
        still_there = path and (method == "get" or self.status(self.owner, method, path) != 404)
        refusals = (401, 403, 405, *([404] if still_there else []))
        return {
            name
            for name, client in self.all.items()
            if self.status(client, method, path or paths[0]) not in refusals
        }


def observe(callers, route, view, paths):
    """What was tried, whether it reads, and who got in."""
    if hasattr(view, "model_admin") and route.count("/") == 3:
        yield "list", True, callers.admitted("get", paths)
        changes = [callers.admitted("post", [paths[0] + page]) for page in ("add/", "0/change/", "0/delete/")]
        yield "add, change or delete", False, set().union(*changes)
    elif kind := getattr(view, "view_class", None) or getattr(view, "cls", None):
        offered = getattr(view, "actions", None) or dir(kind)  # a viewset has actions
        for method in ("get", *WRITES):
            if method in offered:
                yield method, method == "get", callers.admitted(method, paths)
    else:
        read, write = TABLE[route]
        if read != "-":
            yield "get", True, callers.admitted("get", paths)
        if write != "-":
            yield "post", False, callers.admitted("post", paths)


@pytest.mark.timeout(600)
def test_each_route_admits_exactly_those_in_the_table(site, runs):
    callers, wrong = Callers(site), []
    for route, view in routes().items():
        if route in TABLE:
            for what, reads, admitted in observe(callers, route, view, addresses(route, runs)):
                if admitted != AUDIENCES[audience := TABLE[route][0 if reads else 1]]:
                    wrong.append(f"{what} {route} is for '{audience}', and admits {sorted(admitted)}")

    assert not wrong, "\n".join(wrong)


def test_each_socket_admits_exactly_those_in_the_table_and_no_other_site(site, runs):
    def opens(path, client, **options):
        headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
        headers |= {name: value for name, value in client.headers.items() if name == "authorization"}
        try:
            with site.socket(path, additional_headers=headers, max_size=None, max_queue=None, **options):
                return True
        except InvalidStatus:
            return False

    callers = Callers(site)
    for route in sockets():
        path = next(path for path in addresses(route, runs) if opens(path, callers.owner, origin=site.url))
        assert {name for name, client in callers.all.items() if opens(path, client)} == AUDIENCES[
            TABLE[route][0]
        ]
        assert not opens(path, callers.owner, origin="https://other.example")


def test_what_is_served_beside_the_routes_is_closed_except_for_probes_and_static_files(site):
    anyone = site.client()
    paths = ("/healthz", "/readyz", "/static/core/base.css", "/mcp")

    assert [anyone.get(site.url + path).status_code for path in paths] == [200, 200, 200, 401]
    assert site.visitor().post("/mcp", json={}).status_code == 401, "a cookie is not enough"
