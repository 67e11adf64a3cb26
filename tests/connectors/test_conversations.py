"""What holds for every kind, and the life of a person's session."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.utils import timezone

from core.runs.models import Run
from tests.support.sites import ok
from tests.support.waiting import eventually


def heard(site, session):
    return [each["data"]["text"] for each in site.events(session, "message") if each["source"] == "customer"]


def test_a_whole_journey_with_buttons_a_photo_a_handoff_and_an_operator(site, service, line):
    assert line.write("buy something", forged=True).status_code == 401
    assert line.post(line.last[0], {"Content-Type": line.last[1]["Content-Type"]}).status_code == 401
    assert not line.sessions()

    asked = line.say("buy something")
    assert asked.text.startswith("What would you like?") and line.redeliver().status_code == 200
    line.send_photo()
    asked = line.next()
    assert asked.text.startswith("Sorry, I can only read text messages. What would you like?")
    asked = line.choose(line.choose(asked, "Salt & <pepper>"), "2")
    asked = line.choose(asked, "Card", "Box")
    assert asked.text.startswith("Order 2 of Salt & <pepper> with Card and Box?")
    assert line.choose(asked, "Yes").text == "Ordered."
    assert line.redeliver().status_code == 200

    assert "fetching a person" in line.say("I want to talk to a person").text
    line.write("Are you there?")
    site.post(f"sessions/{line.session}/replies", text="Yes, this is Sam.")
    assert line.next().text == "Yes, this is Sam."
    site.post(f"sessions/{line.session}/handback")
    line.send_photo("donate")
    assert line.next().text.startswith("Sorry, I can only read text messages. How much?")

    assert [each.body for each in service.calls("/order")] == [
        {"item": "Salt & <pepper>", "size": 2, "extras": ["Card", "Box"]}
    ]
    assert heard(site, line.session) == [
        *("buy something", "[photo]", "Salt & <pepper>", "2", "Card, Box", "Yes"),
        *("I want to talk to a person", "Are you there?", "[photo] donate"),
    ]
    assert len(line.sessions()) == 1 and len(line.shown) == line.read
    assert site.post(f"runs/{line.session}/replay")["same"]
    assert site.post("connectors/line/test")["ok"]


def test_messages_and_their_redeliveries_at_once_open_one_session_and_act_once(site, connect):
    app = connect("webhook")
    payloads = [
        {"id": number, "customer": name, "text": "hello"} for number in (1, 2) for name in ("ada", "bo")
    ]
    with ThreadPoolExecutor(12) as threads:
        assert {each.status_code for each in threads.map(app.deliver, payloads * 3)} == {200}
    assert sorted(app.next().to for _ in payloads) == ["ada", "ada", "bo", "bo"]
    assert [run.input_count for run in Run.objects.all()] == [2, 2]


def test_a_number_is_a_value_where_the_question_takes_one(connect):
    sms = connect("twilio")
    asked = sms.say("donate")
    assert asked.text == "How much?\n\nA. Not now\nReply with a letter."
    assert sms.say("1").text == "Give 1?\n\n1. Yes\n2. No\nReply with a number."
    sms.say("2")
    sms.say("buy something")
    assert sms.say("1.").listed == {"4": "A", "2": "B", "6": "C"}
    assert sms.say("2").text.endswith("Reply with a number. You can choose several, such as 1, 2.")
    assert sms.say("3 and 2").text.startswith("Order 2 of Mug with Ribbon and Box?")


def test_an_operator_is_given_a_number_as_it_was_typed(site, connect):
    sms = connect("twilio")
    sms.say("buy something")
    site.post(f"sessions/{sms.session}/takeover")
    eventually(lambda: sms.sessions()[0]["mode"] == "operator")
    sms.write("2")
    eventually(lambda: heard(site, sms.session) == ["buy something", "2"])


def test_a_session_that_has_ended_gives_way_to_a_new_one_in_which_its_buttons_mean_nothing(
    site, service, connect
):
    bot = connect("telegram")
    bot.say("donate")
    old = bot.say("5")
    site.post(f"runs/{bot.session}/cancel")
    bot.say("donate")
    assert bot.say("5000").text == "Give 5000?"
    assert bot.choose(old, "Yes").text.startswith("That choice is no longer on offer.")
    assert len(bot.sessions()) == 2 and not service.calls("/order")


def test_a_silent_session_lapses_unless_something_is_open(site, connect):
    app = connect("webhook")

    def sessions_after(days, text):
        site.wait(app.session, "waiting")
        Run.objects.update(updated_at=timezone.now() - timedelta(days=days))
        app.write(text)
        eventually(lambda: heard(site, app.session)[-1:] == [text])
        return len(app.sessions())

    app.say("hello")
    first = app.session
    assert sessions_after(2, "donate") == 2
    assert site.run(first)["status"] == "cancelled" and site.post(f"runs/{first}/replay")["same"]
    assert sessions_after(2, "5") == 2
    assert sessions_after(8, "I want to talk to a person") == 3
    assert sessions_after(40, "Anyone?") == 3


def test_a_program_opens_a_session_and_what_is_said_in_it_goes_out(site, line):
    if line.kind == "twilio":
        assert "sender" in site.api.post("connectors/line/sessions", json={"customer": line.person}).text
        ok(site.api.patch("connectors/line", json={"sender": line.number}))
    opened = site.post("connectors/line/sessions", customer=line.person, variables={"order": 7})
    assert opened["customer"] == f"line:{line.person}"
    site.post(f"sessions/{opened['id']}/replies", text="Your order is ready.")
    assert (line.next().to, line.shown[0].text) == (line.person, "Your order is ready.")
    busy = site.api.post("connectors/line/sessions", json={"customer": line.person})
    assert (busy.status_code, busy.json()["error"]["details"]) == (409, {"session": opened["id"]})
    line.write("Thanks!")
    eventually(lambda: heard(site, opened["id"]) == ["Thanks!"])


def test_the_agent_writes_first_and_its_timers_and_a_wait_for_a_person_reach_them(site, line):
    states = {
        "start": {"reply": "Order {{ number }} is ready.", "next": {"to": "ask", "after": "0.1s"}},
        "ask": {
            "reply": "Collected?",
            "next": [{"to": "help", "label": "No"}, {"to": "end", "label": "Yes"}],
        },
        "help": {"handoff": True},
    }
    journey = {"slug": "ready", "fields": {"number": {}}, "states": states}
    site.load({"agents": [{"slug": "shop", "handoff_wait": "0.1s", "journeys": [journey]}]})
    if line.kind == "twilio":
        ok(site.api.patch("connectors/line", json={"sender": line.number}))
    site.post("connectors/line/sessions", customer=line.person, journey="ready", fields={"number": 7})
    assert line.next().text == "Order 7 is ready."
    assert "fetching a person" in line.choose(line.next(), "No").text
    asked = line.next()
    assert asked.text.startswith("Sorry, nobody is free")
    assert line.choose(asked, "Stop waiting").text.startswith("All right, I won't fetch anyone.")


def test_nothing_goes_out_from_a_fork_or_from_a_session_that_only_has_the_name(site, connect):
    app = connect("webhook")
    app.say("donate")
    real = app.session
    fork = site.post(f"runs/{real}/fork", offset=0)["id"]
    posing = site.post("sessions", agent="shop", customer="line:ada")["id"]
    for session in (fork, posing):
        site.post(f"sessions/{session}/messages", text="hello")
    assert app.say("5").text == "Give 5?"
    assert {each["session"] for each in app.deliveries()} == {real}


def test_erasure_and_export_cover_a_person_and_a_redelivery_brings_nothing_back(site, connect):
    sms = connect("twilio")
    sms.say("donate")
    site.post(f"sessions/{sms.session}/erase")
    assert sms.redeliver().status_code == 200 and not sms.sessions()
    sms.say("hello, my word is quillon")
    eventually(lambda: sms.deliveries(status="succeeded"))
    holders = {table for table in site.tables if "quillon" in repr(site.rows(table))}
    assert holders == {"runs_run", "runs_event", "runs_input"}

    exported = site.get("transcripts", customer=f"line:{sms.person}")
    assert [(each["id"], each["opted_out"]) for each in exported["contacts"]] == [(sms.person, False)]
    assert [each["status"] for each in exported["sessions"][0]["deliveries"]] == ["succeeded"]

    ok(site.api.delete(f"customers/line:{sms.person}"))
    assert sms.redeliver().status_code == 200
    assert not [table for table in site.tables if "555010" in repr(site.rows(table))]


def test_a_new_agent_or_a_deleted_connector_ends_the_open_sessions(site, connect):
    app = connect("webhook")
    app.say("hello")
    site.load({"agents": [{"slug": "other", "name": "Otto"}]})
    ok(site.api.patch("connectors/line", json={"agent": "other"}))
    assert "Otto" in app.say("hello").text
    ok(site.api.delete("connectors/line"))
    assert [site.run(each["id"])["status"] for each in app.sessions()] == ["cancelled"] * 2
    assert app.write("hello").status_code == 404
