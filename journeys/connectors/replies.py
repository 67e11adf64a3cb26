"""The types of what a connector answers to a service that delivers a message."""

from typing import Literal

from typing_extensions import TypedDict


class Received(TypedDict):
    """For a webhook."""

    ok: Literal[True]


class SlackChallenge(TypedDict):
    challenge: str | None


class TelegramAnswer(TypedDict):
    """For a pressed button."""

    method: Literal["answerCallbackQuery"]
    callback_query_id: str | None
