"""Order, retries and limits on the way out."""

import signal
import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from journeys.connectors import sending
from journeys.connectors.models import Reply
from tests.connectors import shop
from tests.connectors.standins import App, Telegram
from tests.support.scripted import Answer
from tests.support.sites import ok
from tests.support.waiting import eventually

LONG = " ".join(f"w{number}&😀" for number in range(1300))


def in_turn(*answers):
    """A fault that gives these answers, and then lets the service answer. None lets it answer once."""
    left = list(answers)
    return lambda request: left.pop(0) if left else None


def operator_writes(line, *texts, session=None):
    for text in texts:
        line.site.post(f"sessions/{session or line.session}/replies", text=text)


def attention(line):
    return line.sessions()[0]["attention"]


def test_an_outage_loses_and_repeats_nothing_and_a_long_reply_resumes_at_the_part_that_failed(line):
    line.say("hello")
    dropped = Answer(finish=None)
    line.fault = in_turn(Answer("<h1>Bad gateway</h1>", 502), None, dropped, Answer("", 503), None, dropped)
    operator_writes(line, LONG, "one", "two")
    eventually(lambda: line.shown[-1].text == "two")
    *parts, one, _ = [each.text for each in line.shown[1:]]
    assert (" ".join(parts), one) == (LONG, "one")
    assert len(parts) == 1 if line.kind == "webhook" else len(parts) > 2
    assert not attention(line)


def test_a_rate_limit_holds_everyone_for_as_long_as_it_says(site, line):
    times = []

    def limit_once(request):
        times.append(time.monotonic())
        return line.too_many(1) if len(times) == 1 else None

    line.fault = limit_once
    line.write("hello")
    eventually(lambda: Reply.objects.exclude(connector__paused_until=None).exists())
    line.write("hello", person=line.person + "2")
    assert line.next().to != line.next().to
    assert min(times[1:]) - times[0] >= 1


def test_a_message_that_is_refused_shows_to_operators_and_the_next_goes_out(site, service, line):
    site.post("webhooks", url=service.on("/hook", {}), events=["run.attention"])
    line.say("hello")
    line.fault = in_turn(line.refusal())
    operator_writes(line, "one", "two")
    assert line.next().text == "two"
    assert attention(line).startswith("A message was not delivered: ")
    assert [each["id"] for each in site.get("inbox")["results"]] == [line.session]
    assert eventually(lambda: service.calls("/hook"))[0].body["data"]["reason"] == attention(line)
    (failed,) = line.deliveries(status="failed")
    site.post(f"connectors/line/deliveries/{failed['id']}/retry")
    assert line.next().text == "one"


def test_a_message_that_keeps_failing_holds_up_only_its_person_and_not_for_ever(site, connect, monkeypatch):
    app = connect("webhook")
    app.fault = lambda request: "poison" in request.body["text"] and Answer("", 500)
    app.say("hello")
    operator_writes(app, "poison 1", "one", "poison 2", "two")
    eventually(lambda: len(app.deliveries(status="waiting")) == 4)
    assert app.say("hello", person="bo").to == "bo"

    monkeypatch.setattr(sending, "WARN_AFTER", timedelta())
    assert "being tried again: HTTP 500" in eventually(lambda: attention(app))
    site.post(f"connectors/line/deliveries/{app.deliveries(status='waiting')[0]['id']}/cancel")
    assert app.next().text == "one"
    Reply.objects.update(queued_at=timezone.now() - timedelta(days=2))
    assert app.next().text == "two"
    assert attention(app) == "A message was not delivered: HTTP 500"


def test_a_wrong_token_is_shown_at_once_and_its_messages_wait_for_the_right_one(site, connect):
    slack = connect("slack")
    ok(site.api.patch("connectors/line", json={"token": "line_secret"}))
    slack.write("hello")
    assert "invalid_auth" in eventually(lambda: attention(slack))
    assert site.post("connectors/line/test")["ok"] is False
    ok(site.api.patch("connectors/line", json={"token": "line_token"}))
    slack.next()
    eventually(lambda: not attention(slack))


@pytest.mark.parametrize("answer", ["yes", "1"])
def test_a_question_that_has_not_been_delivered_cannot_be_agreed_to(
    site, service, connect, monkeypatch, answer
):
    sms = connect("twilio")
    sms.say("donate")
    monkeypatch.setattr(sending, "SHORTEST_WAIT_SECONDS", 60)
    sms.fault = in_turn(Answer("", 503))
    sms.write("50")
    stuck = eventually(lambda: [each for each in sms.deliveries() if each["error"]])[0]
    sms.write(answer)
    eventually(lambda: len(sms.deliveries()) == 3)
    assert not service.calls("/order")
    site.post(f"connectors/line/deliveries/{stuck['id']}/retry")
    assert sms.next().text.startswith("Give 50?") and "Give " in sms.next().text
    assert sms.say(answer).text == "Thank you."


def test_what_is_redacted_while_it_waits_is_not_sent(site, connect):
    from core.runs.models import Event
    from core.runs.redaction import redact

    app = connect("webhook")
    app.say("hello")
    app.fault = lambda request: "1234" in request.body["text"] and Answer("", 503)
    operator_writes(app, "The code is 1234.")
    redact(eventually(Event.objects.filter(source="operator", kind="message").first), "someone")
    assert app.next().text == "[redacted]"


def test_replies_outlive_a_killed_worker_and_one_that_is_stopped_sends_nothing_twice(fleet, service):
    shop.install(fleet, service)
    with App(fleet, "app") as app, Telegram(fleet, "bot") as bot:
        app.install()
        bot.install()
        bot.say("hello")
        bot.fault = lambda request: Answer("", 503)
        texts = [f"line {number}" for number in range(5)]
        operator_writes(bot, *texts[:3])
        eventually(lambda: len(bot.deliveries(status="waiting")) == 3 and bot.deliveries()[1]["error"])
        fleet.kill()
        operator_writes(bot, *texts[3:])
        assert app.write("donate").status_code == 200

        answering = threading.Event()
        bot.fault = lambda request: None
        app.fault = lambda request: Answer(app.serve(request).content, hold=answering)
        worker = fleet.add_worker()
        assert app.next().text == "How much?"
        assert [bot.next().text for _ in texts] == texts
        worker.send_signal(signal.SIGTERM)
        threading.Timer(0.7, answering.set).start()
        worker.wait(60)
        assert [each["status"] for each in app.deliveries()] == ["succeeded"]
