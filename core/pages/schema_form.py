"""The base of admin forms that hold what was typed to the same pydantic schema as a bundle's item."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from core.errors import Invalid, Path, Problem
from core.pages.forms import add_problem
from core.schema import Shape, parse

MOST_SHOWN = 20


class SchemaForm(forms.ModelForm):
    """A subclass sets `shape`, and calls `check` from `clean` with its values under a bundle's keys."""

    shape: type[Shape]
    item: Any = None  # an instance of `shape`, once the values have been found to fit it

    def check(self, values: Mapping[str, Any]) -> None:
        """Set `item`, and show each problem beside its field."""
        try:
            self.item = parse(self.shape, values)
            found = list(self.further_problems(self.item))
        except Invalid as invalid:
            found = invalid.problems
        for problem in found[:MOST_SHOWN]:
            self.report(problem)

    def further_problems(self, item: Any) -> Iterable[Problem]:
        """What the schema cannot see, such as a name that leads nowhere."""
        return ()

    def field_at(self, path: Path) -> str | None:
        """The field for a place in the item: `routes` for any route, and `budget_cost` for `budget.cost`."""
        for length in (2, 1):
            name = "_".join(map(str, path[:length]))
            if name in self.fields:
                return name
        return None

    def report(self, problem: Problem) -> None:
        name = self.field_at(problem.path)
        if name and name in problem.path:
            inside = problem.path[problem.path.index(name) + 1 :]
            add_problem(self, name, Problem(inside, problem.message))
        elif name:
            self.add_error(name, problem.message)
        else:
            self.add_error(None, str(problem))
