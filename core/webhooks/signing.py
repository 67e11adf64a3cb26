"""Signatures in the Standard Webhooks format, which libraries in most languages can check."""

import base64
import hmac
import secrets

PREFIX = "whsec_"


def new_secret() -> str:
    return PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def key_of(secret: str) -> bytes:
    """Raises ValueError if what follows the prefix is not base64. Other text is the key as it stands."""
    return (
        base64.b64decode(secret[len(PREFIX) :], validate=True)
        if secret.startswith(PREFIX)
        else secret.encode()
    )


def headers(secret: str, id: str, timestamp: int, body: bytes) -> dict[str, str]:
    signature = hmac.digest(key_of(secret), f"{id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
