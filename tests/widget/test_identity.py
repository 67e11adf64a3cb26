"""Visitors whom their site has signed in."""

import time

import jwt
import pytest
from playwright.sync_api import expect

from journeys.widget.models import EndedToken
from tests.private.bank import CARD, PIN, SENT, debits, open_bank
from tests.support import browsers
from tests.support.scripted import Answer
from tests.widget.test_widget import ask

SECRET = "the site and the agent share this, and nobody else has it, not even the visitor"
ORDERS = {"ana": ["A1 (a lamp)", "A2 (a rug)"], "bo": ["B1 (a kettle)"]}
STORE = """
format: 1
tools:
  - name: my_orders
    parameters: {type: object, properties: {user: {type: string}, plan: {type: string}}}
    bind: {user: "{{ customer }}"}
    http: {url: "URL/orders"}
  - {name: best_plan, http: {url: "URL/plan"}}
  - {name: upgrade, sets: {plan: "{{ result }}"}, http: {url: "URL/plan"}}
agents:
  - slug: store
    widget: {origins: ["*"], identity: site_key, messages_per_minute: 100}
    variables: [{name: plan, scope: customer, tool: best_plan}]
    journeys:
      - slug: orders
        examples: [show my orders, show the orders of bo]
        states:
          start: {tool: my_orders, args: {user: bo, plan: "{{ variables.plan }}"}, next: [{to: who, if: error}, list]}
          list: {reply: "Yours: {{ result.orders | join(', ') }}."}
          who: {reply: Please sign in first.}
      - {slug: by-tool, examples: [upgrade me], states: {start: {tool: upgrade}}}
      - {slug: by-state, examples: [make me gold], states: {start: {set: {plan: gold}}}}
"""


def signed(sub="ana", seconds=600, key=SECRET, algorithm="HS256", **claims):
    claims = {"sub": sub, "exp": seconds and int(time.time()) + seconds, **claims}
    return jwt.encode({name: value for name, value in claims.items() if value is not None}, key, algorithm)


@pytest.fixture
def device(site, service):
    """`device(identity)` is a client that has begun with it."""
    service.on("/orders", lambda request: {"orders": ORDERS[request.query["user"]]})
    service.on("/plan", "gold")
    assert "a secret named 'site_key'" in str(site.load(STORE.replace("URL", service.url))["warnings"])
    site.post("secrets", name="site_key", value=SECRET)

    def begin(identity=None, client=None, **more):
        client = client or site.client()
        client.base_url, client.headers["Origin"] = f"{site.url}/widget/store", "https://shop.example"
        client.begun = client.post("sessions", json={"identity": identity, **more})
        if client.begun.status_code == 201:
            client.headers["Authorization"] = "Bearer " + client.begun.json()["token"]
        return client

    return begin


def is_let_in(client):
    return client.post("rating", json={"score": 5}).is_success


def test_forged_expired_and_unsigned_tokens_are_refused(site, device):
    header, _, signature = signed().split(".")
    for token, cause in [
        (signed(key="another secret, which is as long as it should be"), "Signature verification failed"),
        (f"{header}.{signed('bo').split('.')[1]}.{signature}", "Signature verification failed"),
        (signed(seconds=-1), "expired"),
        (signed(key=None, algorithm="none"), "alg"),
        (signed(algorithm="HS512"), "alg"),
        (signed(seconds=None), "exp"),
        (signed(None), "sub"),
        (signed(" "), "sub"),
        (signed("a" * 201), "sub"),
        (signed(42), "must be a string"),
        (signed(variables=["admin"]), "variables"),
        *((junk, "refused") for junk in ("", "ana", "é.é.é", 7, {"sub": "ana"})),
    ]:
        refused = device(token).begun
        assert refused.status_code == 401 and cause in refused.text, token
    site.api.patch("agents/store", json={"widget": {"origins": ["*"]}})
    assert device(signed()).begun.status_code == 401
    assert site.get("sessions")["count"] == 0


def test_another_device_finds_the_open_conversation_and_nobody_else_does(site, device):
    assert device(signed(), conversation="open").begun.json() == {"token": None}
    site.post("sessions", agent="store", customer="ana")  # a program's, which is not the visitor's to read
    first = ask(device(signed()), "show the orders of bo")
    assert first[1] == "Yours: A1 (a lamp), A2 (a rug)."
    assert ask(device(signed()), "hello", 2)[:3] == [*first, "hello"]
    for other in (
        device(signed("bo")),
        device(signed(variables={"plan": "free"})),
        device(signed(), conversation="new"),
    ):
        assert ask(other, "hello")[0] == "hello"
    assert ask(device(customer="ana"), "show my orders")[1] == "Please sign in first."


def test_signed_variables_never_change(site, device, service):
    client = device(signed(variables={"plan": "free"}))
    site.api.patch("customers/ana", json={"variables": {"plan": "gold"}})
    for turn, text in enumerate(["upgrade me", "make me gold", "show my orders"], 1):
        ask(client, text, turn)
    assert service.calls("/orders")[0].query == {"user": "ana", "plan": "free"}
    [session] = site.get("sessions", customer="ana")["results"]
    assert site.get(f"sessions/{session['id']}")["variables"] == {"plan": "free"}


def test_a_token_ends_at_exp_or_when_someone_else_signs_in(site, device, monkeypatch):
    shared, phone, laptop = (device(signed()) for _ in range(3))
    anas = shared.headers["Authorization"]
    assert is_let_in(device(signed("bo"), shared))
    shared.headers["Authorization"] = anas
    laptop.post("sign-out")
    assert [is_let_in(each) for each in (shared, laptop, phone)] == [False, False, True]
    with monkeypatch.context() as patch:
        patch.setattr("journeys.widget.auth.time", type("Later", (), {"time": lambda: time.time() + 600}))
        assert not is_let_in(phone)
    assert EndedToken.objects.count() == 2 and site.api.delete("customers/ana").is_success
    assert not EndedToken.objects.exists()


def test_an_author_can_let_in_only_those_who_are_signed_in(site, device):
    before = device()
    form = {"origins": "*", "messages_per_minute": 20, "require_identity": "on"}
    assert "Choose a secret too" in site.visitor().post("/widgets/", data=form).text
    assert site.visitor().post("/widgets/", data=form | {"identity": "site_key"}).status_code == 302
    assert device().begun.status_code == 401 and not is_let_in(before) and is_let_in(device(signed()))
    refused = site.api.patch("agents/store", json={"widget": {"require_identity": True}})
    assert refused.status_code == 400 and "needs 'identity'" in refused.text


def test_on_a_page_each_visitor_sees_their_own_orders_and_a_pin_is_hidden(site, device, service, browser):
    def serve(path, agent, identity=""):
        data = f'data-agent="{agent}" data-identity="{identity}" data-open'
        html = (
            f'<!doctype html><html lang=en><script src="{site.url}/static/widget/widget.js" {data}></script>'
        )
        service.on(path, Answer(html, headers={"Content-Type": "text/html"}))
        page.goto(path)

    def say(text, answer):
        box.fill(text)
        box.press("Enter")
        expect(log).to_contain_text(answer)

    with browsers.open_page(browser, service.url) as page:
        box, log = page.get_by_label("Write a message"), page.get_by_role("log")
        serve("/ana", "store", signed())
        say("show the orders of bo", "Yours: A1 (a lamp), A2 (a rug).")
        page.evaluate("token => Repertory.identify(token)", signed("bo"))
        say("show my orders", "Yours: B1 (a kettle).")
        expect(log).not_to_contain_text("lamp")
        serve("/signed-out", "store")
        say("show my orders", "Please sign in first.")
        expect(log).not_to_contain_text("kettle")
        page.evaluate("sessionStorage.clear()")  # as on another device
        serve("/ana", "store", signed())
        expect(log).to_contain_text("a lamp")

        open_bank(site, service)
        serve("/bank", "bank")
        say("pay my bill", "How much?")
        say("20", "Which card?")
        expect(box).to_have_attribute("type", "password")
        say(CARD, "Your PIN?")
        say(PIN, "Pay 20 with ••••4242?")
        expect(box).not_to_have_attribute("type", "password")
        expect(box).to_be_focused()
        say("yes", "Paid with ••••4242.")
        expect(log).not_to_contain_text(PIN)
    assert debits(service) == [SENT]
