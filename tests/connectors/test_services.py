"""What is particular to each service."""

import json

import pytest

from journeys.connectors import layout
from journeys.connectors.kinds.twilio import Twilio
from journeys.connectors.kinds.webhook import Webhook
from journeys.connectors.messages import Message, Source
from journeys.connectors.models import Arrival, Connector
from tests.connectors.standins import FORM
from tests.connectors.standins import Telegram as TelegramStandIn
from tests.support.waiting import eventually

IN_A_CHANNEL = {"channel": "C1", "channel_type": "channel"}


def test_the_webhook_kind_keeps_to_its_format_and_names_what_is_wrong(site, connect):
    app = connect("webhook")
    body = app.say("buy something", sent_at="today").body
    assert body | {"choices": []} == {
        "customer": "ada",
        "session": app.session,
        "text": "What would you like?",
        "choices": [],
    }
    assert list(body["choices"][0]) == ["id", "label"]
    assert app.say(body["choices"][0]["id"]).text == "How many in a pack?"
    assert app.say("2").body["choices"][0]["many"] is True
    assert app.write("hello", age=400).status_code == 401
    for payload, cause in [
        ({"customer": "ada", "text": "hi"}, "'id' is required"),
        ({"id": 90, "text": "hi"}, "'customer' is required"),
        ({"id": 90, "customer": "ada"}, "send 'text'"),
        ({"id": 90, "customer": "ada", "text": "x" * 40_000}, "limit"),
        ({"id": 90, "customer": "a" * 198, "text": "hi"}, "at most 195 characters"),
        (["hi"], "keys and values"),
        (body, "'id' is required"),  # our own request, sent back
    ]:
        response = app.deliver(payload)
        assert response.status_code == 400 and cause in response.text, response.text
    assert Arrival.objects.count() == 3


def test_sources_are_data_for_an_app_and_lines_for_a_service():
    sources = [Source("returns", "Returns", "https://shop.example/returns"), Source("faq", "FAQ", "")] * 2
    message = Message("1", "ada", "s", {}, "Within 30 days.", sources=sources)
    wording = layout.Wording(sources_label="Sources:")
    (part,) = Twilio(Connector()).parts(message, wording)
    assert part.text == "Within 30 days.\n\nSources:\nReturns https://shop.example/returns\nFAQ"
    assert Webhook(Connector()).parts(message, wording) == [message]


def test_slack_is_answered_its_checks_and_what_no_person_wrote_is_ignored(site, connect):
    slack = connect("slack")
    challenge = json.dumps({"type": "url_verification", "challenge": "abc"})
    assert slack.deliver(challenge).json() == {"challenge": "abc"}
    assert slack.deliver(challenge, forged=True).status_code == 401
    assert slack.write("hello", age=400).status_code == 401
    assert slack.deliver('{"type": "event_callback"}').status_code == 400
    ignored = [
        slack.deliver("ssl_check=1&token=x", FORM),
        slack.deliver('{"type": "app_rate_limited"}'),
        slack.write("our own reply", bot_id="B1"),
        slack.write(None, subtype="message_changed", user=None, message={"text": "edited"}),
        slack.write("has joined", subtype="channel_join"),
        slack.write("chatter", **IN_A_CHANNEL),
        slack.write(None, type="reaction_added"),
    ]
    assert {each.status_code for each in ignored} == {200} and not site.get("sessions")["count"]


def test_slacks_markup_is_read_as_it_was_typed_and_none_is_sent(site, connect):
    slack = connect("slack")
    slack.say("change my email")
    assert slack.say("<mailto:a&amp;b@shop.com|a&amp;b@shop.com>").text == "It is a&b@shop.com."
    site.post(f"sessions/{slack.session}/replies", text="<!channel> <@U1> *hi* <https://x.example|y>")
    body = slack.next().body
    assert body["text"] == "&lt;!channel&gt; &lt;@U1&gt; *hi* &lt;https://x.example|y&gt;"
    assert not (body["mrkdwn"] or body["link_names"] or body["unfurl_links"])


def test_a_mention_in_a_channel_is_answered_once_in_a_thread_which_is_then_followed(site, service, connect):
    slack = connect("slack")
    slack.write("<@UBOT> donate", ts="1.1", **IN_A_CHANNEL)
    asked = slack.say("<@UBOT> donate", type="app_mention", ts="1.1", channel="C1", channel_type=None)
    assert (asked.to, asked.body["thread_ts"], asked.text) == ("C1", "1.1", "How much?")
    thread = {"thread_ts": "1.1", **IN_A_CHANNEL}
    slack.write("900", person="UBO", **thread)
    slack.write("<@UBO> what do you think?", **thread)
    asked = slack.say("5", **thread)
    assert (asked.body["thread_ts"], asked.text) == ("1.1", "Give 5?")

    slack.say("donate", person="UBO")
    slack.say("900", person="UBO")
    assert "no longer on offer" in slack.choose(asked, "Yes", person="UBO").text
    assert slack.choose(asked, "Yes").body["thread_ts"] == "1.1"
    assert [each.body for each in service.calls("/order")] == [{"size": 5}]
    # Bo began in private, so an operator's words stay there although he has since pressed a button in the channel.
    site.post(f"sessions/{slack.sessions('UBO')[0]['id']}/replies", text="About your 900")
    assert slack.next().to == "DUBO"


def test_telegram_greets_and_keeps_to_private_chats(site, connect):
    bot = connect("telegram")
    assert bot.webhook["url"] == bot.address and "ABC" not in bot.webhook["secret_token"]
    bot.write("donate", chat={"id": -5, "type": "group"})
    bot.write("", pinned_message={})
    bot.deliver(edited_message={"chat": {"id": 7001}, "text": "donate"})
    assert (
        bot.say("/start ad42", **{"from": {"id": 7001, "language_code": "de"}}).text == "Willkommen im Laden!"
    )
    for _ in range(3):
        bot.send_photo(media_group_id="9")
    assert "only read text" in bot.next().text
    assert "parse_mode" not in bot.say("donate \x00\ud83d").body
    assert site.get(f"runs/{bot.session}/events")["events"][0]["data"]["text"] == "[photo]"
    assert len(bot.deliveries()) == 3


def test_telegram_may_have_a_webhook_secret_of_its_own(site, connect, monkeypatch):
    monkeypatch.setattr(TelegramStandIn, "secrets", {"secret": "our_own-secret", "token": "1:abc"})
    bot = connect("telegram")
    assert bot.webhook["secret_token"] == "our_own-secret" and bot.say("donate").text == "How much?"


def test_twilios_signature_is_checked_against_the_public_address(site, connect, settings):
    sms = connect("twilio")
    assert sms.say("hello", signed_as=sms.address.replace("http:", "https:"))
    public = "https://agents.example/connectors/line"
    assert (
        sms.write("hello", signed_as=public, headers={"X-Forwarded-Host": "agents.example"}).status_code
        == 401
    )
    settings.REPERTORY_PUBLIC_URL = "https://agents.example"
    assert sms.say("hello", signed_as=public).body["StatusCallback"] == public
    assert sms.redeliver().text.endswith("<Response></Response>")

    for status in ("sent", "undelivered"):
        report = {"MessageStatus": status, "To": sms.person, "From": sms.number, "ErrorCode": "30003"}
        assert sms.deliver(report, signed_as=public).status_code == 200
    assert [each["attention"][-6:] for each in site.get("sessions")["results"]] == ["30003."]


@pytest.mark.parametrize("word", ["STOP", " Cancel. "])
def test_after_a_stop_no_sms_goes_out_until_a_start_which_is_no_yes(site, service, connect, word):
    sms = connect("twilio")
    sms.say("donate")
    sms.say("5")
    sms.write(word)
    eventually(lambda: sms.deliveries(status="failed"))
    assert not sms.sessions()[0]["attention"]
    assert site.api.post("connectors/line/sessions", json={"customer": sms.person}).status_code == 409
    site.post(f"sessions/{sms.session}/replies", text="Are you sure?")
    assert "opted out" in eventually(lambda: sms.sessions()[0]["attention"])
    site.post(f"sessions/{sms.session}/handback")
    sms.write("YES")
    assert sms.say("donate").text.startswith("How much?")
    assert len(sms.shown) == 3 and not service.calls("/order")


def test_twilios_own_record_of_an_opt_out_is_believed(connect):
    sms = connect("twilio")
    sms.fault = lambda request: sms.error(400, 21610, "Attempt to send to unsubscribed recipient")
    sms.write("hello")
    assert "opted out" in eventually(lambda: sms.sessions()[0]["attention"])
    sms.write("hello")
    eventually(lambda: len(sms.deliveries(status="failed")) == 2)
    assert len(sms.requests) == 1


def test_whatsapp_keeps_its_prefix_and_has_fewer_stop_words(connect):
    twilio = connect("twilio")
    twilio.person = "whatsapp:+15550100001"
    asked = twilio.say("donate")
    assert (asked.to, asked.body["From"]) == (twilio.person, f"whatsapp:{twilio.number}")
    assert twilio.say("cancel").text.startswith("All right, I've stopped that.")
    twilio.write("stop")
    eventually(lambda: twilio.deliveries(status="failed"))
    assert twilio.say("donate").text.startswith("How much?")
    assert twilio.say("hello", person="+15550100001", To="+15550107777").body["From"] == "+15550107777"
