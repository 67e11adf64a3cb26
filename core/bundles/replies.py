"""The types of the replies to loading and previewing a bundle."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict


class BundleChanges(TypedDict):
    """Each item is named as `section/key`."""

    created: list[str]
    updated: list[str]
    unchanged: list[str]
    warnings: NotRequired[list[str]]


class PreviewedItem(TypedDict):
    item: str
    change: Literal["created", "updated", "unchanged"]
    diff: Annotated[list[str], Field(description="Lines that begin with '+', '-' or a space.")]


class BundlePreview(TypedDict):
    items: list[PreviewedItem]
    warnings: list[str]
