"""Signatures in the Standard Webhooks format, which libraries in most languages can check."""

import base64
import hmac
import secrets
import time
from collections.abc import Mapping
from typing import Any

from django.utils.crypto import constant_time_compare

from core.jsonutil import dumps
from core.webhooks.transport import Request

PREFIX = "whsec_"
TOLERANCE_SECONDS = 300


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def key_of(secret: str) -> bytes:
    """Raises ValueError if what follows the prefix is not base64. Other text is the key as it stands."""
    if secret.startswith(PREFIX):
        return base64.b64decode(secret.removeprefix(PREFIX), validate=True)
    return secret.encode()


def _signature(secret: str, id: str, timestamp: str, body: bytes) -> str:
    digest = hmac.digest(key_of(secret), f"{id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def signed_request(url: str, secret: str, id: str, payload: Any) -> Request:
    body = dumps(payload).encode()
    timestamp = str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": _signature(secret, id, timestamp, body),
    }
    return Request(url, headers, body, reads_body=False)


def is_genuine(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """Whether a request is recent and signed. A sender that is changing its secret gives several signatures."""
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - float(timestamp)) > TOLERANCE_SECONDS:
        return False
    expected = _signature(secret, headers.get("webhook-id", ""), timestamp, body)
    return any(constant_time_compare(expected, each) for each in headers.get("webhook-signature", "").split())
