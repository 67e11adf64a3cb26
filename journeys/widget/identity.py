"""Who a visitor is, on the word of the site that they are signed in to."""

from typing import Annotated, Any

import jwt
from pydantic import BaseModel, StringConstraints

from core.access.models import Secret
from core.access.principals import Unauthenticated
from core.errors import Invalid
from core.jsonutil import clean, dumps
from core.schema import parse
from journeys.api import MAX_VARIABLES_CHARACTERS
from journeys.rules.definition.schema import Widget


class Identity(BaseModel):
    sub: Annotated[str, StringConstraints(max_length=200, pattern=r"^[^\x00]*[^\s\x00][^\x00]*$")]
    exp: float
    variables: dict[str, Any] | None = None


def verify(token: Any, widget: Widget) -> Identity:
    secret = Secret.objects.filter(name=widget.identity).first()
    if not (secret and (key := secret.value.reveal())):
        raise Unauthenticated("This widget cannot check identities: its 'identity' names no stored secret.")
    try:
        # A site whose clock is a second ahead of ours would otherwise have its newest tokens refused.
        claims = jwt.decode(token, key, ["HS256"], {"require": ["sub", "exp"], "verify_iat": False})
        identity = parse(Identity, claims)
    except (jwt.PyJWTError, Invalid, ValueError, TypeError, OverflowError, RecursionError) as error:
        raise Unauthenticated(f"The identity is refused: {error}") from None
    if len(dumps(identity.variables)) > MAX_VARIABLES_CHARACTERS:
        raise Unauthenticated(
            f"An identity's variables may have at most {MAX_VARIABLES_CHARACTERS:,} characters."
        )
    return identity.model_copy(update={"variables": clean(identity.variables or {})})
