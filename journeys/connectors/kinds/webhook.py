"""An app of your own. Both ways, requests are signed in the Standard Webhooks format."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Annotated, Any

import pydantic
from django.http import HttpRequest
from django.utils.translation import gettext, gettext_lazy

from core.api.params import Message as Text
from core.errors import Problem
from core.formats.reading import read_json
from core.schema import Shape, Texts, parse
from core.webhooks import signing
from core.webhooks.transport import Misconfigured, Request
from journeys.connectors import layout
from journeys.connectors.kinds.base import Kind
from journeys.connectors.messages import Choice, Incoming, Message

Name = Annotated[str, pydantic.StringConstraints(min_length=1, max_length=200)]


class Posted(Shape):
    model_config = pydantic.ConfigDict(extra="ignore")

    id: Name
    customer: Name
    text: Text | None = None
    choice: Texts = pydantic.Field([], max_length=100)
    attachment: str = pydantic.Field("", max_length=40)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, "")}

    @pydantic.model_validator(mode="after")
    def _says_something(self) -> "Posted":
        if not (self.text or self.choice or self.attachment):
            raise ValueError("send 'text', 'choice' or 'attachment'")
        return self


class Webhook(Kind):
    name = "webhook"
    label = gettext_lazy("Your own app (webhook)")
    secret_labels = {"secret": gettext_lazy("Signing secret")}
    template = "connectors/webhook.html"

    @property
    def secret(self) -> str:
        secret = super().secret
        try:
            signing.key_of(secret)
        except ValueError:
            raise Misconfigured(f"In the secret, what follows {signing.PREFIX} is not base64.") from None
        return secret

    def problems(self) -> Iterator[Problem]:
        if not self.connector.url:
            yield Problem(("url",), "'url' is required: it is where replies go")

    def make_secret(self) -> str:
        return signing.new_secret()

    def is_genuine(self, request: HttpRequest) -> bool:
        return signing.is_genuine(self.secret, request.headers, request.body)

    def read(self, request: HttpRequest) -> Iterator[Incoming]:
        posted = parse(Posted, read_json(request.body))
        yield Incoming(posted.id, posted.customer, posted.text or "", posted.choice, posted.attachment)

    def has_buttons_for(self, choices: Sequence[Choice]) -> bool:
        return True

    def parts(self, message: Message, wording: layout.Wording) -> list[Message]:
        return [message]

    def request(self, message: Message) -> Request:
        payload = {
            "customer": message.person,
            "session": message.session,
            "text": message.text,
            "choices": [_described(choice) for choice in message.choices],
        }
        if message.sources:
            payload["sources"] = [asdict(source) for source in message.sources]
        return signing.signed_request(self.connector.url, self.secret, message.id, payload)

    def test(self) -> str:
        nobody: dict[str, Any] = {"customer": None, "session": None}
        payload = nobody | {"text": "This is a test.", "choices": [], "test": True}
        self.call(signing.signed_request(self.connector.url, self.secret, str(uuid.uuid4()), payload))
        return gettext("Your app accepted a signed test message.")


def _described(choice: Choice) -> dict[str, str | bool]:
    described: dict[str, str | bool] = {"id": choice.id, "label": choice.label}
    if choice.many:
        described["many"] = True
    return described
