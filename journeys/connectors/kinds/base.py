"""What a kind of connector must do, and the registry of kinds."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.translation import gettext as _

from core import background
from core.access.models import Secret
from core.errors import Problem, Refusal
from core.jsonutil import clean
from core.llm import faults
from core.webhooks.transport import Failure, Misconfigured, RateLimited, Rejected, Request, Response, exchange
from journeys.connectors import layout
from journeys.connectors.messages import Choice, Incoming, Message, Place, Undelivered
from journeys.connectors.models import Connector

PAUSE_SECONDS = 2  # after a 429 that names no time


class OptedOut(Rejected):
    """The person has asked for no more messages."""


class Kind:
    """One service. A subclass needs `name`, `label`, `is_genuine`, `read` and `request`."""

    name: ClassVar[str]
    label: ClassVar[Any]
    default_url: ClassVar[str] = ""  # of the service's API
    max_length: ClassVar[int] = 4000
    keys: ClassVar[tuple[str, ...]] = ()  # which of `token`, `account` and `sender` it takes
    secret_labels: ClassVar[Mapping[str, Any]] = {}  # what the service calls `secret` and `token`
    template: ClassVar[str] = ""  # the steps on the set-up page
    registers: ClassVar[bool] = False  # it has `register`

    def __init__(self, connector: Connector) -> None:
        self.connector = connector

    # Configuration

    @property
    def url(self) -> str:
        return (self.connector.url or self.default_url).rstrip("/")

    @property
    def secret(self) -> str:
        """What incoming requests are checked against."""
        return _stored(self.connector.secret)

    @property
    def token(self) -> str:
        """What requests to the service are made with."""
        return _stored(self.connector.token or self.connector.secret)

    @property
    def public_address(self) -> str:
        """Where the service sends to, if the settings say."""
        return settings.REPERTORY_PUBLIC_URL and settings.REPERTORY_PUBLIC_URL + self.connector.inbound_path

    def problems(self) -> Iterator[Problem]:
        """What is wrong with the connector's keys."""
        yield from ()

    def secret_label(self, key: str) -> Any:
        return self.secret_labels.get(key, _("Secret"))

    def make_secret(self) -> str:
        """A new secret, if it is for us to choose one."""
        return ""

    # Receiving

    def is_genuine(self, request: HttpRequest) -> bool:
        raise NotImplementedError

    def read(self, request: HttpRequest) -> Iterator[Incoming | Undelivered]:
        """What a genuine request brings. May raise a `Refusal`."""
        raise NotImplementedError

    def acknowledge(self, request: HttpRequest) -> HttpResponse:
        """The response, once all that it brought is stored."""
        return JsonResponse({"ok": True})

    # Sending

    def default_place(self, person: str, last: Place) -> Place:
        """Where a conversation that the agent opens takes place. May raise a `Refusal`."""
        return {}

    def has_buttons_for(self, choices: Sequence[Choice]) -> bool:
        """If not, they are listed in the text."""
        return False

    def length(self, text: str) -> int:
        return layout.utf16_length(text)

    def parts(self, message: Message, wording: layout.Wording) -> list[Message]:
        return layout.in_parts(layout.as_text(message, wording), self.max_length, self.length)

    def request(self, message: Message) -> Request:
        """The request that sends one part."""
        raise NotImplementedError

    def check(self, response: Response) -> None:
        """Raise a `Failure` unless the service did what it was asked."""
        if not response.ok:
            raise failure_for(response)

    # The set-up page

    def test(self) -> str:
        """Try the credentials, and say what was found. Raises a `Failure`."""
        raise Failure(_("This kind of connector has no test."))

    def register(self, address: str) -> str:
        """Tell the service where to send to. Raises a `Failure`."""
        raise Refusal("This service is given the address in its own console.")

    def setup_context(self, address: str) -> dict[str, Any]:
        """More values for `template`, which has `connector` and `address`."""
        return {}

    def call(self, request: Request) -> Response:
        """Make a request now, and check its response."""
        response = background.wait(background.submit(exchange(request)))
        self.check(response)
        return response


def _stored(name: str) -> str:
    secret = Secret.objects.filter(name=name).first()
    if secret and (value := secret.value.reveal().strip()):
        return value
    raise Misconfigured(f"There is no secret named '{name}'. Give it on the connector's set-up page.")


def json_in(text: bytes | str) -> Any:
    """A service would send a refused message again and again, so a character that cannot be stored is replaced."""
    return clean(json.loads(text))


def medium_of(content_type: str) -> str:
    """What to call an attachment."""
    names = {"image": "photo", "audio": "voice note", "video": "video"}
    return names.get(content_type.partition("/")[0], "file")


def failure_for(response: Response, said: Any = "") -> Failure:
    """What an HTTP status usually means. `said` is the service's own explanation."""
    message = f"HTTP {response.status}: {said}" if said else f"HTTP {response.status}"
    seconds = faults.refusal(response.status, "", response.headers).retry_after
    if response.status == 429 or (response.status == 503 and seconds):
        return RateLimited(seconds or PAUSE_SECONDS)
    if response.status in (401, 403, 404, 405) or 300 <= response.status < 400:
        return Misconfigured(message)
    if response.status in (408, 409, 423, 425) or not 400 <= response.status < 500:
        return Failure(message)
    return Rejected(message)


KINDS: dict[str, type[Kind]] = {}


def register_kind(kind: type[Kind]) -> None:
    KINDS[kind.name] = kind


def kind_of(connector: Connector) -> Kind:
    if connector.kind not in KINDS:
        raise Misconfigured(f"Connectors of the kind '{connector.kind}' are not available here.")
    return KINDS[connector.kind](connector)
