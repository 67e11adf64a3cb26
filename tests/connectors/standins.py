"""Loopback stand-ins for the messaging services, written from their documentation.

Each refuses what the real one refuses, keeps what a person would see, and writes to its connector as the real one does.
"""

import base64
import hashlib
import hmac
import html
import itertools
import json
import re
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from tests.support.scripted import Answer, Service
from tests.support.waiting import eventually

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json"}
LISTED = re.compile(r"^(\d+|[A-Z]{1,2})\. (.+)$", re.MULTILINE)


def units(text):
    return len(text.encode("utf-16-le")) // 2


@dataclass
class Shown:
    """A message as it reached a person."""

    to: str
    text: str
    body: dict
    buttons: dict = field(default_factory=dict)  # by label

    @property
    def listed(self):
        return {label: marker for marker, label in LISTED.findall(self.text)}


class StandIn(Service):
    kind = ""
    secrets = {}
    person = ""
    keys = {}

    def __init__(self, site, slug="line"):
        super().__init__()
        self.site = site
        self.slug = slug
        self.address = f"{site.url}/connectors/{slug}"
        self.shown = []
        self.read = 0
        self.fault = lambda request: None  # may return an answer in place of the service's
        self.numbers = itertools.count(1)
        self.http = site.client()  # it checks each reply against the OpenAPI document
        self.on("/", lambda request: self.fault(request) or self.serve(request))

    def install(self, agent="shop", **keys):
        names = {key: f"{self.slug}_{key}" for key in self.secrets}
        for key, value in self.secrets.items():
            self.site.post("secrets", name=names[key], value=value)
        connector = {"slug": self.slug, "agent": agent, "kind": self.kind, "url": self.url}
        self.site.load({"connectors": [connector | names | self.keys | keys]})
        return self

    def post(self, body, headers, **options):
        self.last = (body, headers)
        return self.http.post(self.address, content=body, headers=headers, **options)

    def redeliver(self):
        return self.post(*self.last)

    def next(self):
        """The next message that reaches anyone."""
        eventually(lambda: len(self.shown) > self.read, describe=lambda: (self.shown, self.deliveries()))
        self.read += 1
        return self.shown[self.read - 1]

    def say(self, text, **options):
        response = self.write(text, **options)
        assert response.status_code == 200, response.text
        return self.next()

    def choose(self, shown, *labels, **options):
        """Press its buttons, or type their markers if it has a list."""
        if not shown.buttons:
            return self.say(", ".join(shown.listed[label] for label in labels), **options)
        response = self.press(shown, labels, **options)
        assert response.status_code == 200, response.text
        return self.next()

    def deliveries(self, **filters):
        return self.site.get(f"connectors/{self.slug}/deliveries", **filters)["results"][::-1]

    def sessions(self, person=None):
        """The newest first."""
        return self.site.get("sessions", customer=f"{self.slug}:{person or self.person}")["results"]

    @property
    def session(self):
        return self.sessions()[0]["id"]


class App(StandIn):
    kind = "webhook"
    KEY = b"a key of more than sixteen bytes"
    secrets = {"secret": "whsec_" + base64.b64encode(KEY).decode()}
    person = "ada"

    def signature(self, id, timestamp, body, key=KEY):
        return (
            "v1,"
            + base64.b64encode(hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()
        )

    def deliver(self, payload, forged=False, age=0):
        body = json.dumps(payload).encode()
        headers = {
            "webhook-id": f"msg_{next(self.numbers)}",
            "webhook-timestamp": str(int(time.time()) - age),
        }
        signature = self.signature(*headers.values(), body, b"another key" if forged else self.KEY)
        return self.post(body, JSON | headers | {"webhook-signature": f"v1,b2xkZXI= {signature}"})

    def write(self, text, person=None, forged=False, age=0, **more):
        payload = {"id": next(self.numbers), "customer": person or self.person, "text": text, **more}
        return self.deliver(payload, forged, age)

    def press(self, shown, labels):
        return self.write(None, choice=[shown.buttons[label] for label in labels])

    def send_photo(self, caption=""):
        return self.write(caption, attachment="photo")

    def serve(self, request):
        headers = request.headers
        if headers["webhook-signature"] != self.signature(
            headers["webhook-id"], headers["webhook-timestamp"], request.raw
        ):
            return Answer("", 401)
        body = request.body
        buttons = {choice["label"]: choice["id"] for choice in body["choices"]}
        self.shown.append(Shown(body["customer"], body["text"], body, buttons))
        return Answer("", 204)

    def too_many(self, seconds):
        return Answer("", 429, {"Retry-After": seconds})

    def refusal(self):
        return Answer("", 422)


class Slack(StandIn):
    kind = "slack"
    secrets = {"secret": "8f742231b10e8888abcd99yyyzzz85a5", "token": "xoxb-1-2-abc"}
    person = "U0ADA"

    def deliver(self, body, headers=JSON, forged=False, age=0):
        from slack_sdk.signature import SignatureVerifier

        timestamp = str(int(time.time()) - age)
        signer = SignatureVerifier("another secret" if forged else self.secrets["secret"])
        signature = signer.generate_signature(timestamp=timestamp, body=body)
        return self.post(
            body, headers | {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
        )

    def redeliver(self):
        body, headers = self.last
        return self.post(body, headers | {"X-Slack-Retry-Num": "1", "X-Slack-Retry-Reason": "http_timeout"})

    def timestamp(self):
        return f"1700000000.{next(self.numbers):06}"

    def write(self, text, person=None, forged=False, age=0, **more):
        user = person or self.person
        event = {"type": "message", "user": user, "text": text, "ts": self.timestamp()}
        event |= {"channel": f"D{user}", "channel_type": "im"} | more
        event = {key: value for key, value in event.items() if value is not None}
        payload = {"type": "event_callback", "event_id": f"Ev{next(self.numbers)}", "event": event}
        return self.deliver(json.dumps(payload), forged=forged, age=age)

    def send_photo(self, caption=""):
        return self.write(caption, subtype="file_share", files=[{"id": "F1", "mimetype": "image/png"}])

    def press(self, shown, labels, person=None):
        """Boxes are ticked one by one, and each tick is reported. Then the first button is pressed."""
        ticked = {}
        for label in labels:
            block, element, option = shown.buttons[label]
            if element["type"] == "button":
                return self.act(shown, element, ticked, person)
            group = ticked.setdefault(block, {}).setdefault(element["action_id"], {"selected_options": []})
            group["selected_options"].append(option)
            self.act(
                shown, {"type": "checkboxes", "action_id": element["action_id"], **group}, ticked, person
            )
        return self.act(shown, shown.body["blocks"][-1]["elements"][0], ticked, person)

    def act(self, shown, action, state, person):
        payload = {
            "type": "block_actions",
            "user": {"id": person or self.person},
            "channel": {"id": shown.to},
            "message": {key: shown.body[key] for key in ("thread_ts",) if key in shown.body},
            "state": {"values": state},
            "actions": [action | {"action_ts": self.timestamp()}],
        }
        return self.deliver(urlencode({"payload": json.dumps(payload)}), FORM)

    def serve(self, request):
        from slack_sdk.errors import SlackObjectFormationError
        from slack_sdk.models.blocks import Block

        if request.headers["Authorization"] != f"Bearer {self.secrets['token']}":
            return {"ok": False, "error": "invalid_auth"}
        if request.path == "/auth.test":
            return {"ok": True, "team": "Acme", "user": "shopbot"}
        assert request.path == "/chat.postMessage"
        body = request.body
        try:
            for block in Block.parse_all(body.get("blocks", [])):
                block.to_dict()  # checks Slack's limits
        except SlackObjectFormationError:
            return {"ok": False, "error": "invalid_blocks"}
        buttons = {
            html.unescape(each["text"]["text"]): (f"block{number}", element, each)
            for number, block in enumerate(body.get("blocks", []))
            for element in block.get("elements", [])
            for each in element.get("options", [element])
        }
        self.shown.append(Shown(body["channel"], html.unescape(body["text"]), body, buttons))
        return {"ok": True, "ts": self.timestamp()}

    def too_many(self, seconds):
        return Answer({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": seconds})

    def refusal(self):
        return {"ok": False, "error": "channel_not_found"}


class Telegram(StandIn):
    kind = "telegram"
    secrets = {"secret": "123456:ABC-DEF1234ghIkl"}
    person = "7001"
    webhook = {}

    def install(self, *arguments, **keys):
        super().install(*arguments, **keys)
        assert self.site.post(f"connectors/{self.slug}/register")["ok"]
        return self

    def deliver(self, forged=False, **update):
        token = hashlib.sha256(b"another").hexdigest() if forged else self.webhook["secret_token"]
        body = json.dumps({"update_id": next(self.numbers), **update})
        return self.post(body, JSON | {"X-Telegram-Bot-Api-Secret-Token": token})

    def write(self, text, person=None, forged=False, **more):
        user = int(person or self.person)
        message = {
            "message_id": next(self.numbers),
            "from": {"id": user},
            "chat": {"id": user, "type": "private"},
        }
        return self.deliver(forged, message=message | ({"text": text} if text else {}) | more)

    def send_photo(self, caption="", **more):
        return self.write("", photo=[{"file_id": "p1"}], **({"caption": caption} if caption else {}), **more)

    def press(self, shown, labels):
        (label,) = labels
        query = {"id": str(next(self.numbers)), "from": {"id": int(shown.to)}, "data": shown.buttons[label]}
        response = self.deliver(callback_query=query)
        assert response.json() == {"method": "answerCallbackQuery", "callback_query_id": query["id"]}
        return response

    def error(self, status, description, **more):
        return Answer({"ok": False, "error_code": status, "description": description, **more}, status)

    def serve(self, request):
        token, _, method = request.path.removeprefix("/bot").partition("/")
        body = request.body
        if token != self.secrets.get("token", self.secrets["secret"]):
            return self.error(401, "Unauthorized")
        if method == "setWebhook":
            assert re.fullmatch(r"[A-Za-z0-9_-]{1,256}", body["secret_token"])
            self.webhook = body
        elif method == "sendMessage":
            rows = body.get("reply_markup", {}).get("inline_keyboard", [])
            buttons = {button["text"]: button["callback_data"] for row in rows for button in row}
            if any(len(data.encode()) > 64 for data in buttons.values()):
                return self.error(400, "Bad Request: BUTTON_DATA_INVALID")
            if not 0 < units(body["text"]) <= 4096:
                return self.error(400, "Bad Request: message is too long")
            self.shown.append(Shown(str(body["chat_id"]), body["text"], body, buttons))
        results = {"getMe": {"username": "shop_bot"}, "getWebhookInfo": {"url": self.webhook.get("url", "")}}
        return {"ok": True, "result": results.get(method, True)}

    def too_many(self, seconds):
        return self.error(429, "Too Many Requests", parameters={"retry_after": seconds})

    def refusal(self):
        return self.error(403, "Forbidden: bot was blocked by the user")


class Twilio(StandIn):
    kind = "twilio"
    secrets = {"secret": "0123456789abcdef0123456789abcdef"}
    keys = {"account": "AC123"}
    person = "+15550100001"
    number = "+15550109999"

    def deliver(self, form, forged=False, signed_as=None, headers=None):
        from twilio.request_validator import RequestValidator

        form = {"MessageSid": f"SM{next(self.numbers):032}", "AccountSid": "AC123", **form}
        signer = RequestValidator("another token" if forged else self.secrets["secret"])
        signature = signer.compute_signature(signed_as or self.address, form)
        return self.post(urlencode(form), FORM | {"X-Twilio-Signature": signature} | (headers or {}))

    def write(self, text, person=None, forged=False, signed_as=None, headers=None, **more):
        person = person or self.person
        to = f"whatsapp:{self.number}" if person.startswith("whatsapp:") else self.number
        form = {"From": person, "To": to, "Body": text, "NumMedia": "0", "SmsStatus": "received", **more}
        return self.deliver(form, forged, signed_as, headers)

    def send_photo(self, caption=""):
        return self.write(caption, NumMedia="1", MediaContentType0="image/jpeg")

    def error(self, status, code, message):
        return Answer({"code": code, "message": message, "status": status}, status)

    def serve(self, request):
        credentials = base64.b64encode(f"AC123:{self.secrets['secret']}".encode()).decode()
        if request.headers["Authorization"] != f"Basic {credentials}":
            return self.error(401, 20003, "Authenticate")
        if (request.method, request.path) == ("GET", "/2010-04-01/Accounts/AC123.json"):
            return {"friendly_name": "Acme", "status": "active"}
        assert request.path == "/2010-04-01/Accounts/AC123/Messages.json"
        form = dict(parse_qsl(request.raw.decode()))
        if not 0 < units(form.get("Body", "")) <= 1600:
            return self.error(400, 21617, "The concatenated message body exceeds the 1600 character limit")
        if form["To"].startswith("whatsapp:") != form["From"].startswith("whatsapp:"):
            return self.error(400, 21910, "Invalid From and To pair")
        self.shown.append(Shown(form["To"], form["Body"], form))
        return Answer({"sid": f"SM{next(self.numbers):032}", "status": "queued"}, 201)

    def too_many(self, seconds):
        return Answer({"code": 20429, "message": "Too Many Requests"}, 429, {"Retry-After": seconds})

    def refusal(self):
        return self.error(400, 21211, "Invalid 'To' Phone Number")


SERVICES = {each.kind: each for each in (App, Slack, Telegram, Twilio)}
