"""The reply to a request that is refused."""

from typing import Annotated, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict


class ErrorDetail(TypedDict):
    """One problem in the request."""

    path: str
    message: str
    line: NotRequired[int | None]
    text: NotRequired[Annotated[str, Field(description="In a bundle's preview: the line itself.")]]


@with_config(ConfigDict(extra="allow"))
class ErrorFacts(TypedDict, total=False):
    """What helps to mend the request. The keys depend on the error."""

    retry_after: int
    setup: Annotated[str, Field(description="The page where a model is connected.")]


class Error(TypedDict):
    code: str
    message: str
    details: list[ErrorDetail] | ErrorFacts | None


class ErrorReply(TypedDict):
    error: Error
