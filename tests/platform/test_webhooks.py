import base64
import hashlib
import hmac

from core.runs import status
from core.webhooks import sending, signing
from tests.support.scripted import Answer
from tests.support.waiting import eventually


def received(service, count):
    return eventually(lambda: len(service.requests) >= count and service.requests)


def settled(site, hook):
    def newest():
        return [
            each for each in site.get(f"webhooks/{hook['id']}/deliveries")["results"] if not each["due_at"]
        ]

    return eventually(newest)[0]


def test_a_run_that_ends_is_announced_with_a_signature(site, service, start):
    hook = site.post("webhooks", url=service.on("/hook", {}))
    run = start(lambda step: step.succeed("完成"))
    (request,) = received(service, 1)
    signed = f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode() + request.raw
    key = base64.b64decode(hook["secret"].removeprefix("whsec_"))
    expected = base64.b64encode(hmac.new(key, signed, hashlib.sha256).digest()).decode()
    assert request.headers["webhook-signature"] == f"v1,{expected}"
    assert request.body["type"] == "run.succeeded" and request.body["data"]["run"] == site.run(run)
    assert hook["secret"] not in site.api.get("webhooks").text


def test_questions_pauses_and_calls_for_help_reach_those_who_chose_them(site, service, start):
    def step(step):
        step.ask("name", "input", "Who is it?")
        step.write(lambda: status.needs_person.send(None, run=step.run, reason="asked for a person"))
        step.pause("rounds")

    site.post("webhooks", url=service.on("/all", {}))
    ends = site.post("webhooks", url=service.on("/ends", {}), events=["run.failed"])
    run = start(step)
    question = received(service, 1)[0].body["data"]["question"]
    site.post(f"runs/{run}/answer", question=question["id"], text="Ada")
    assert {each.body["type"] for each in received(service, 3)} == {
        "run.waiting",
        "run.attention",
        "run.paused",
    }
    assert site.get(f"webhooks/{ends['id']}/deliveries")["count"] == 0


def test_a_delivery_is_retried_under_one_id_and_can_be_sent_again(site, service, start, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", (0, 0))
    answers = [Answer("", 500), Answer(finish=None), Answer("", 302, {"Location": "/elsewhere"}), {}]
    hook = site.post("webhooks", url=service.on("/hook", lambda request: answers.pop(0)))
    start(lambda step: step.fail("No."))
    delivery = settled(site, hook)
    assert (delivery["status"], delivery["attempts"], delivery["error"]) == ("failed", 3, "HTTP 302")
    site.post(f"webhooks/{hook['id']}/deliveries/{delivery['id']}/retry")
    assert settled(site, hook)["status"] == "succeeded"
    assert [each.headers["webhook-id"] for each in service.requests] == [delivery["id"]] * 4


def test_a_private_address_gets_nothing(site, service, start, private_host, monkeypatch):
    monkeypatch.setattr(sending, "RETRY_SECONDS", ())
    hook = site.post("webhooks", url=f"http://{private_host}:{service.server_port}/")
    start(lambda step: step.succeed())
    assert "REPERTORY_TOOL_HOSTS" in settled(site, hook)["error"] and not service.requests


def test_bad_webhooks_are_refused(site):
    for wrong in [
        {"url": "ftp://x"},
        {"events": ["run.exploded"]},
        {"secret": "short"},
        {"secret": "whsec_!"},
    ]:
        assert site.api.post("webhooks", json={"url": "https://hooks.example/", **wrong}).status_code == 400
    assert site.scoped("read", "author").get("webhooks").status_code == 403


def test_admin_shows_a_new_secret_once(site):
    owner = site.visitor()
    shown = owner.post(
        "/admin/webhooks/webhook/add/", data={"url": "https://hooks.example/"}, follow_redirects=True
    )
    assert signing.PREFIX in shown.text
    assert signing.PREFIX not in owner.get("/admin/webhooks/webhook/").text
    assert owner.get("/admin/webhooks/delivery/?webhook=1").status_code == 200


def test_a_receiver_that_is_gone_is_not_tried_again_and_its_webhook_is_turned_off(site, service, start):
    gone = site.post("webhooks", url=service.on("/gone", Answer("", 410)))
    other = site.post("webhooks", url=service.on("/other", {}))
    start(lambda step: step.succeed())
    delivery = settled(site, gone)
    assert (delivery["status"], delivery["attempts"]) == ("failed", 1) and "410" in delivery["error"]
    start(lambda step: step.succeed())
    eventually(lambda: len(service.calls("/other")) == 2)
    assert [site.get(f"webhooks/{hook['id']}")["active"] for hook in (gone, other)] == [False, True]
    assert len(service.calls("/gone")) == 1
