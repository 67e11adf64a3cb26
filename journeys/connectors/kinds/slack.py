"""Slack: the Events API and Block Kit's buttons in, `chat.postMessage` out."""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext, gettext_lazy

from core.errors import Problem
from core.webhooks.transport import Failure, Misconfigured, RateLimited, Rejected, Request, Response
from journeys.connectors import layout
from journeys.connectors.kinds.base import PAUSE_SECONDS, Kind, json_in, medium_of
from journeys.connectors.messages import Choice, Incoming, Message, Place

MAX_LABEL = 75
BUTTONS_A_BLOCK = 25
BOXES_A_GROUP = 10
DONE = "done"  # the action of the button under a tick list
WRITTEN_BY_A_PERSON = (None, "file_share", "thread_broadcast", "me_message")  # not an edit, a join or a bot's
ADDRESSEE = re.compile(r"^\s*<@\w+(\|[^>]*)?>[\s,:]*|<@\w+(\|[^>]*)?>\s*$")
MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
PASSING_ERRORS = {
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "team_added_to_org",
}
SETUP_ERRORS = {
    "not_authed",
    "invalid_auth",
    "account_inactive",
    "token_revoked",
    "token_expired",
    "missing_scope",
    "not_allowed_token_type",
    "messages_tab_disabled",
}


class Slack(Kind):
    name = "slack"
    label = "Slack"
    default_url = "https://slack.com/api"
    max_length = 3000  # of a section block
    keys = ("token",)
    secret_labels = {"secret": gettext_lazy("Signing secret"), "token": gettext_lazy("Bot token")}
    template = "connectors/slack.html"

    def problems(self) -> Iterator[Problem]:
        if not (self.connector.token or self.connector.url):
            yield Problem(("token",), "'token' is required: it names the secret that holds the bot token")

    def is_genuine(self, request: HttpRequest) -> bool:
        from slack_sdk.signature import SignatureVerifier

        return SignatureVerifier(self.secret).is_valid_request(request.body, request.headers)

    def read(self, request: HttpRequest) -> Iterator[Incoming]:
        payload = _payload(request)
        if payload.get("type") == "event_callback":
            yield from _written(payload["event"], payload.get("event_id", ""))
        elif payload.get("type") == "block_actions":
            yield from _pressed(payload)

    def acknowledge(self, request: HttpRequest) -> HttpResponse:
        payload = _payload(request)
        if payload.get("type") == "url_verification":
            return JsonResponse({"challenge": payload.get("challenge")})
        return HttpResponse()

    def default_place(self, person: str, last: Place) -> Place:
        return {"channel": person}  # a user's id stands for the app's direct messages with them

    def has_buttons_for(self, choices: Sequence[Choice]) -> bool:
        return all(0 < self.length(choice.label) <= MAX_LABEL for choice in choices)

    def length(self, text: str) -> int:
        return layout.utf16_length(_escaped(text))

    def request(self, message: Message) -> Request:
        body = {
            "channel": message.place["channel"],
            "text": _escaped(message.text),
            "mrkdwn": False,
            "link_names": False,
            "unfurl_links": False,
            "unfurl_media": False,
        }
        if thread := message.place.get("thread"):
            body["thread_ts"] = thread
        if message.choices:
            return self._method("chat.postMessage", body | {"blocks": _blocks(message)})
        return self._method("chat.postMessage", body)

    def _method(self, name: str, arguments: dict[str, Any]) -> Request:
        return Request.with_json(f"{self.url}/{name}", arguments, {"Authorization": f"Bearer {self.token}"})

    def check(self, response: Response) -> None:
        """Slack refuses with a 200."""
        super().check(response)
        if response.data.get("ok"):
            return
        error = str(response.data.get("error", ""))
        message = f"Slack answered: {error or 'something that is not its API'}."
        if error in ("ratelimited", "rate_limited"):
            raise RateLimited(PAUSE_SECONDS)
        if error in SETUP_ERRORS:
            raise Misconfigured(message)
        if not error or error in PASSING_ERRORS:
            raise Failure(message)
        raise Rejected(message)

    def test(self) -> str:
        found = self.call(self._method("auth.test", {})).data
        names = {"bot": found.get("user", "?"), "team": found.get("team", "?")}
        return gettext("Slack accepted the bot token: it is %(bot)s in %(team)s.") % names

    def setup_context(self, address: str) -> dict[str, Any]:
        name = str(self.connector.agent)[:35]
        manifest = {
            "display_information": {"name": name},
            "features": {
                "bot_user": {"display_name": name},
                "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
            },
            "oauth_config": {
                "scopes": {"bot": ["chat:write", "im:history", "app_mentions:read", "channels:history"]}
            },
            "settings": {
                "event_subscriptions": {
                    "request_url": address,
                    "bot_events": ["message.im", "app_mention", "message.channels"],
                },
                "interactivity": {"is_enabled": True, "request_url": address},
            },
        }
        return {"manifest": json.dumps(manifest, indent=2, ensure_ascii=False)}


def _payload(request: HttpRequest) -> dict[str, Any]:
    """Events are JSON. A press is JSON inside a form, and Slack's check of the certificate is a form with none."""
    if request.content_type == "application/x-www-form-urlencoded":
        return json_in(request.POST.get("payload", "{}"))
    return json_in(request.body)


def _place(channel: str, thread: str | None, shared: bool) -> Place:
    place: Place = {"channel": channel}
    if thread:
        place["thread"] = thread
    if shared:
        place["shared"] = True
    return place


def _written(event: dict[str, Any], event_id: str) -> Iterator[Incoming]:
    is_mention = event.get("type") == "app_mention"
    if not (is_mention or event.get("type") == "message"):
        return
    if event.get("bot_id") or event.get("subtype") not in WRITTEN_BY_A_PERSON or "edited" in event:
        return
    if "user" not in event:
        return
    channel = event["channel"]
    in_a_channel = event.get("channel_type", "im") not in ("im", "app_home")
    shared = in_a_channel or (is_mention and not channel.startswith("D"))
    thread = event.get("thread_ts")
    if shared and not thread:
        thread = event["ts"]
    text = event.get("text") or ""
    overheard = in_a_channel and not is_mention
    if overheard and ADDRESSEE.search(text):
        return  # it is for a colleague; if it is for the app, it comes as a mention too
    if is_mention:
        text = ADDRESSEE.sub("", text, count=1).strip()
    text = _plain(text)
    files = event.get("files")
    attachment = medium_of(files[0].get("mimetype", "")) if files else ""
    yield Incoming(
        # A mention comes as two events with ids of their own, and one timestamp.
        id=f"{channel}/{event.get('ts', event_id)}",
        person=event["user"],
        text=text,
        attachment=attachment,
        place=_place(channel, thread, shared),
        command="" if text.strip() or attachment else "greet",
        overheard=overheard,
    )


def _plain(text: str) -> str:
    """What the person typed. Slack has made links of addresses and numbers: `<mailto:a@b.c|a@b.c>`."""

    def typed(match: re.Match[str]) -> str:
        return match[2] or match[1].removeprefix("mailto:").removeprefix("tel:")

    return html.unescape(MARKUP.sub(typed, text))


def _pressed(payload: dict[str, Any]) -> Iterator[Incoming]:
    action = payload["actions"][0]
    if action.get("action_id") == DONE:
        groups = [each for block in payload["state"]["values"].values() for each in block.values()]
        choices = [option["value"] for group in groups for option in group.get("selected_options", [])]
    else:
        choices = [action["value"]] if "value" in action else []  # a box that is ticked has none
    if not choices:
        return
    channel = payload["channel"]["id"]
    thread = payload.get("message", {}).get("thread_ts") or payload.get("container", {}).get("thread_ts")
    yield Incoming(
        id=f"press/{action.get('action_ts') or payload['trigger_id']}",
        person=payload["user"]["id"],
        choices=choices,
        place=_place(channel, thread, shared=not channel.startswith("D")),
    )


def _escaped(text: str) -> str:
    """A mention or a link needs angle brackets."""
    return html.escape(text, quote=False)


def _text(text: str) -> dict[str, Any]:
    return {"type": "plain_text", "text": _escaped(text), "emoji": False}


def _button(label: str, action: str, value: str) -> dict[str, Any]:
    return {"type": "button", "text": _text(label), "action_id": action, "value": value}


def _blocks(message: Message) -> list[dict[str, Any]]:
    boxes = [{"text": _text(each.label), "value": each.id} for each in message.choices if each.many]
    buttons = [_button(each.label, each.id, each.id) for each in message.choices if not each.many]
    if boxes:
        buttons.insert(0, _button(message.done_label[:MAX_LABEL], DONE, DONE) | {"style": "primary"})
    rows = [
        [
            {
                "type": "checkboxes",
                "action_id": f"boxes-{start}",
                "options": boxes[start : start + BOXES_A_GROUP],
            }
        ]
        for start in range(0, len(boxes), BOXES_A_GROUP)
    ]
    rows += [buttons[start : start + BUTTONS_A_BLOCK] for start in range(0, len(buttons), BUTTONS_A_BLOCK)]
    section = {"type": "section", "text": _text(message.text)}
    return [section, *({"type": "actions", "elements": row} for row in rows)]
