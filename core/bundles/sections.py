"""The registry through which an app gives bundles a section. Each also gets CRUD routes."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.db import models

from core.bundles.batches import Batch, Items
from core.errors import Problem
from core.schema import Shape


class Section:
    name: str  # its key in a bundle, and its route
    key = "slug"  # what identifies an item, in the shape and in the model alike
    order = 50  # sections are saved in this order
    model: type[models.Model]
    shape: type[Shape]

    def rows(self) -> models.QuerySet[Any]:
        return self.model._default_manager.order_by(self.key)

    def find(self, key: str) -> Any:
        return self.rows().filter(**{self.key: key}).first()

    def batch(self, items: Items) -> Batch:
        """What loads this section's share of a bundle. The plain one uses the methods below."""
        return Batch(self)

    def prepare(self, item: Any) -> None:
        """Settle in the item whatever depends on earlier sections, before it is compared or saved."""

    def save(self, item: Any) -> None:
        """Create or update the item's rows. May raise `Invalid`, with paths inside the item."""
        raise NotImplementedError

    def check(self, item: Any) -> Iterable[Problem]:
        """What is wrong with an item once the whole bundle is saved, such as a name that leads nowhere."""
        return ()

    def warnings(self, item: Any) -> Iterable[str]:
        """What is probably a mistake in an item, though it does not stop the bundle from loading."""
        return ()

    def overwrites(self, row: Any, item: Any) -> Iterable[str]:
        """Warnings about unpublished work in the row. It is asked before the item is saved over it."""
        return ()

    def needs(self, item: Any) -> Iterable[str]:
        """What the item names, each as `section/key`, `models/name` or `secrets/name`.

        Items are exported with it, and admin lists it before one of these is renamed or deleted.
        """
        return ()

    def is_private(self, row: Any) -> bool:
        """Whether the row holds a customer's words, which the scope `author` alone does not show."""
        return False

    def dump(self, row: Any) -> dict[str, Any]:
        """The row as an item. Defaults may be left in."""
        raise NotImplementedError

    def is_current(self, row: Any, item: Any) -> bool:
        """Whether saving the item would change nothing. The order of keys counts."""
        return repr(self.export(row)) == repr(item.plain())

    def export(self, row: Any) -> dict[str, Any]:
        data = self.dump(row)
        try:
            return self.shape.model_validate(data).plain()
        except ValueError:  # an unfinished draft is still worth exporting
            return data


SECTIONS: dict[str, Section] = {}
EXAMPLES: list[Path] = []


def register(section: Section) -> None:
    SECTIONS[section.name] = section


def register_examples(beside: str) -> None:
    """Have each bundle in the `examples` folder beside this file loaded once, at the first start that has it."""
    EXAMPLES.extend(sorted((Path(beside).parent / "examples").glob("*.yaml")))


def in_order() -> list[Section]:
    return sorted(SECTIONS.values(), key=lambda section: section.order)
