"""A bundle's items of one section, on their way into the database."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from core.errors import Problem

if TYPE_CHECKING:
    from core.bundles.sections import Section

Items = Mapping[str, Sequence[Any]]  # a whole bundle's, by section


@dataclass
class Saved:
    change: str  # created, updated or unchanged
    warnings: list[str] = field(default_factory=list)


class Batch:
    """It is made before the transaction, and its methods are called inside it.

    On SQLite no conversation can go on during that transaction, so a section with large items does its slow work
    when its batch is made.
    """

    def __init__(self, section: "Section") -> None:
        self.section = section

    def save(self, item: Any) -> Saved:
        section = self.section
        section.prepare(item)
        row = section.find(getattr(item, section.key))
        if row is not None and section.is_current(row, item):
            return Saved("unchanged")
        saved = Saved("created")
        if row is not None:
            saved = Saved("updated", list(section.overwrites(row, item)))
        section.save(item)
        return saved

    def check(self, item: Any) -> Iterable[Problem]:
        return self.section.check(item)

    def warnings(self, item: Any) -> Iterable[str]:
        return self.section.warnings(item)

    def exporter(self, key: str) -> Callable[[], dict[str, Any]]:
        """What gives an item as it has been saved, even after the transaction is taken back."""
        exported = self.section.export(self.section.find(key))
        return lambda: exported
