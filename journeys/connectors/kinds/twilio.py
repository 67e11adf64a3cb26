"""Twilio's Messaging API, for SMS and WhatsApp."""

import base64
import re
from collections.abc import Iterator
from typing import Literal
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.translation import gettext, gettext_lazy

from core.errors import Problem, Refusal
from core.webhooks.transport import Request, Response
from journeys.connectors.kinds.base import Kind, OptedOut, failure_for, medium_of
from journeys.connectors.messages import Incoming, Message, Place, Undelivered

WHATSAPP = "whatsapp:"
PHONE = re.compile(r"(whatsapp:)?\+[1-9]\d{5,14}")
STOP_WORDS = {"STOP", "STOPALL", "UNSUBSCRIBE", "OPTOUT", "REVOKE"}
SMS_STOP_WORDS = {"CANCEL", "END", "QUIT"}  # after any of these, Twilio itself sends no SMS
START_WORDS = {"START", "UNSTOP"}
SMS_START_WORDS = {"YES"}
UNSUBSCRIBED = 21610  # an error's code


class Twilio(Kind):
    name = "twilio"
    label = gettext_lazy("Twilio (SMS and WhatsApp)")
    default_url = "https://api.twilio.com"
    max_length = 1600
    keys = ("account", "sender")
    secret_labels = {"secret": gettext_lazy("Auth token")}
    template = "connectors/twilio.html"

    def problems(self) -> Iterator[Problem]:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", self.connector.account):
            yield Problem(("account",), "'account' is required: it is the Account SID, which begins with AC")
        if re.fullmatch(r"\d{8,}", self.connector.sender):  # YAML reads +15550100 as a number
            yield Problem(("sender",), "write the number with its + and its country's code, in quotes")

    def is_genuine(self, request: HttpRequest) -> bool:
        """Twilio signs the address that it called, which a proxy may have changed."""
        from twilio.request_validator import RequestValidator

        path = request.get_full_path()
        sites = [
            settings.REPERTORY_PUBLIC_URL,
            f"https://{request.get_host()}",
            f"http://{request.get_host()}",
        ]
        validator = RequestValidator(self.secret)
        signature = request.headers.get("X-Twilio-Signature", "")
        return any(validator.validate(site + path, request.POST, signature) for site in sites if site)

    def read(self, request: HttpRequest) -> Iterator[Incoming | Undelivered]:
        form = request.POST
        sid = form.get("MessageSid") or form["SmsSid"]
        status = form.get("MessageStatus", "received")
        if status in ("failed", "undelivered"):
            reason = f"Twilio reports it as {status}, with the error {form.get('ErrorCode', '?')}."
            yield Undelivered(f"{sid}/undelivered", str(form["To"]), reason)
        elif status in ("received", "receiving"):
            person = str(form["From"])
            yield Incoming(
                id=str(sid),
                person=person,
                text=form.get("Body", ""),
                attachment=_attachment(form),
                place={"number": str(form["To"])},
                command=_keyword(form, person),
                opts_in=person.startswith(WHATSAPP),
            )

    def acknowledge(self, request: HttpRequest) -> HttpResponse:
        return HttpResponse('<?xml version="1.0" encoding="UTF-8"?><Response></Response>', "text/xml")

    def default_place(self, person: str, last: Place) -> Place:
        if not PHONE.fullmatch(person):
            raise Refusal("'customer' must be a number such as +15551230100, or whatsapp:+15551230100.")
        if last:
            return last
        sender = self.connector.sender.removeprefix(WHATSAPP)
        if not sender:
            raise Refusal("They have not written yet, so the connector needs a 'sender' to write from.")
        return {"number": WHATSAPP + sender if person.startswith(WHATSAPP) else sender}

    def request(self, message: Message) -> Request:
        form = {"To": message.person, "From": message.place["number"], "Body": message.text}
        if self.public_address:  # most failures are found after Twilio has taken the message
            form["StatusCallback"] = self.public_address
        headers = self._authorization | {"Content-Type": "application/x-www-form-urlencoded"}
        return Request(f"{self._account}/Messages.json", headers, urlencode(form).encode())

    @property
    def _account(self) -> str:
        return f"{self.url}/2010-04-01/Accounts/{self.connector.account}"

    @property
    def _authorization(self) -> dict[str, str]:
        credentials = base64.b64encode(f"{self.connector.account}:{self.token}".encode()).decode()
        return {"Authorization": f"Basic {credentials}"}

    def check(self, response: Response) -> None:
        if response.ok:
            return
        error = response.data
        if error.get("code") == UNSUBSCRIBED:
            raise OptedOut("Twilio answered that they have opted out of messages.")
        raise failure_for(response, "message" in error and f"{error['message']} ({error.get('code')})")

    def test(self) -> str:
        account = self.call(Request(f"{self._account}.json", self._authorization, method="GET")).data
        found = {"name": account.get("friendly_name", "?"), "status": account.get("status", "?")}
        return gettext("Twilio accepted the auth token: the account is %(name)s (%(status)s).") % found


def _attachment(form: QueryDict) -> str:
    if form.get("NumMedia", "") not in ("", "0"):
        return medium_of(form.get("MediaContentType0", ""))
    return "location" if "Latitude" in form else ""


def _keyword(form: QueryDict, person: str) -> Literal["", "stop", "start"]:
    """`OptOutType` comes with an account's own keywords."""
    word = (form.get("OptOutType") or form.get("Body", "")).strip().rstrip(".!").upper()
    is_whatsapp = person.startswith(WHATSAPP)
    if word in STOP_WORDS or (word in SMS_STOP_WORDS and not is_whatsapp):
        return "stop"
    if word in START_WORDS or (word in SMS_START_WORDS and not is_whatsapp):
        return "start"
    return ""
