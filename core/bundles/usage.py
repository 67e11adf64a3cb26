"""What names a tool, a model or the like, and would be left without it."""

import contextlib
from collections.abc import Iterator

from django.db import models

from core.bundles.sections import in_order
from core.errors import Invalid
from core.schema import parse


def names_of(row: models.Model) -> set[str]:
    """How other items name a row, as `section/key`."""
    return {f"{each.name}/{getattr(row, each.key)}" for each in in_order() if isinstance(row, each.model)}


def users_of(names: set[str]) -> Iterator[models.Model]:
    """The rows that need any of these, in a draft or as published."""
    if not names:
        return
    for section in in_order():
        for row in section.rows():
            with contextlib.suppress(Invalid):  # it cannot be run either
                if names.intersection(section.needs(parse(section.shape, section.dump(row)))):
                    yield row
