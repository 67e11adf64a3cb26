"""Telegram: a bot's private chats, with inline keyboards."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext

from core.webhooks.transport import RateLimited, Rejected, Request, Response
from journeys.connectors.kinds.base import Kind, failure_for, json_in
from journeys.connectors.messages import Choice, Incoming, Message

MAX_LABEL = 40  # a longer one is cut off on a phone
MAX_BUTTONS = 100
SECRET_TOKEN = re.compile(r"[A-Za-z0-9_-]{1,256}")
START = re.compile(r"/start(@\w+)?(\s|$)")
ATTACHMENTS = {
    "photo": "photo",
    "voice": "voice note",
    "audio": "audio",
    "video": "video",
    "video_note": "video",
    "animation": "animation",
    "sticker": "sticker",
    "document": "file",
    "location": "location",
    "contact": "contact",
    "poll": "poll",
    "dice": "dice",
    "story": "story",
}


class Telegram(Kind):
    name = "telegram"
    label = "Telegram"
    default_url = "https://api.telegram.org"
    max_length = 4096
    keys = ("token",)
    template = "connectors/telegram.html"
    registers = True

    def secret_label(self, key: str) -> Any:
        if key == "secret" and self.connector.token:
            return gettext("Webhook secret")
        return gettext("Bot token")

    @property
    def secret_token(self) -> str:
        """Telegram signs nothing, but repeats this. A bot token has a colon, which is not allowed in it."""
        secret = self.secret
        if SECRET_TOKEN.fullmatch(secret):
            return secret
        return hashlib.sha256(secret.encode()).hexdigest()

    def is_genuine(self, request: HttpRequest) -> bool:
        given = request.headers.get("X-Telegram-Bot-Api-Secret-Token", "")
        return constant_time_compare(given, self.secret_token)

    def read(self, request: HttpRequest) -> Iterator[Incoming]:
        update = json_in(request.body)
        press = update.get("callback_query")
        if press and press.get("data"):
            yield Incoming(str(update["update_id"]), str(press["from"]["id"]), choices=[press["data"]])
        message = update.get("message")
        if message and message["chat"].get("type", "private") == "private":
            yield from _written(message, str(update["update_id"]))

    def acknowledge(self, request: HttpRequest) -> HttpResponse:
        """A pressed button shows a spinner until it is answered, and the response may carry that call."""
        if press := json_in(request.body).get("callback_query"):
            return JsonResponse({"method": "answerCallbackQuery", "callback_query_id": press.get("id")})
        return HttpResponse()

    def has_buttons_for(self, choices: Sequence[Choice]) -> bool:
        fit = all(0 < len(each.label) <= MAX_LABEL and not each.many for each in choices)
        return fit and len(choices) <= MAX_BUTTONS

    def request(self, message: Message) -> Request:
        # A private chat has its person's id. With no `parse_mode`, the text is not read as markup.
        body: dict[str, Any] = {
            "chat_id": int(message.person) if message.person.isdecimal() else message.person,
            "text": message.text,
            "link_preview_options": {"is_disabled": True},
        }
        if message.choices:
            rows = [[{"text": choice.label, "callback_data": choice.id}] for choice in message.choices]
            body["reply_markup"] = {"inline_keyboard": rows}
        return self._method("sendMessage", body)

    def _method(self, name: str, arguments: dict[str, Any]) -> Request:
        return Request.with_json(f"{self.url}/bot{self.token}/{name}", arguments)

    def check(self, response: Response) -> None:
        answer = response.data
        if response.ok and answer.get("ok"):
            return
        if seconds := answer.get("parameters", {}).get("retry_after"):
            raise RateLimited(float(seconds))
        if response.status == 403 and "description" in answer:  # they have blocked the bot
            raise Rejected(f"Telegram answered: {answer['description']}")
        raise failure_for(response, answer.get("description"))

    def test(self) -> str:
        bot = self._result("getMe").get("username", "?")
        said = [gettext("Telegram accepted the bot token: it is @%s.") % bot]
        webhook = self._result("getWebhookInfo")
        if webhook.get("url"):
            said.append(gettext("It sends messages to %s.") % webhook["url"])
        else:
            said.append(gettext("It has no address to send messages to yet."))
        if error := webhook.get("last_error_message"):
            said.append(gettext("Its last error was: %s") % error)
        return " ".join(said)

    def _result(self, method: str) -> dict[str, Any]:
        result = self.call(self._method(method, {})).data.get("result")
        return result if isinstance(result, dict) else {}

    def register(self, address: str) -> str:
        webhook = {
            "url": address,
            "secret_token": self.secret_token,
            "allowed_updates": ["message", "callback_query"],
        }
        self.call(self._method("setWebhook", webhook))
        return gettext("Telegram now sends this bot's messages to %s.") % address


def _written(message: dict[str, Any], update_id: str) -> Iterator[Incoming]:
    text = message.get("text") or message.get("caption") or ""
    attachment = next((name for key, name in ATTACHMENTS.items() if key in message), "")
    if not (text or attachment):
        return  # such as a notice that a message was pinned
    # An album comes as an update for each photo, and needs one answer.
    album = "" if text else message.get("media_group_id")
    yield Incoming(
        id=f"album/{album}" if album else update_id,
        person=str(message["chat"]["id"]),
        text=text,
        attachment=attachment,
        language=message.get("from", {}).get("language_code", ""),
        command="greet" if START.match(text) else "",
    )
