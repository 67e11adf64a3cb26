"""The step and part contexts of a replay or a fork. They read the journal, and can make no call."""

import re
import uuid
from collections.abc import Callable
from typing import Any, NoReturn

from django.db.models import Q

from core.runs.context import Context, PartContext, Step
from core.runs.interrupts import BudgetSpent, Suspended
from core.runs.kinds import Launch
from core.runs.models import Question, Run
from core.runs.streams import Stream

ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def replace_ids(text: str, ids: dict[str, str]) -> str:
    return ID.sub(lambda found: ids.get(found[0], found[0]), text)


class Diverged(BaseException):
    """The code wants something that the run never did. Not an Exception, so that no kind swallows it."""


class SilentStream(Stream):
    def _send(self, at: int) -> None:
        pass


class ReplayContext(Context):
    replaying = True
    originals: dict[str, str]  # in a fork: for the id of each copied input, the one that the journal knows

    def journal_key(self, key: str) -> str:
        return replace_ids(self.full_key(key), self.originals)

    def _recorded_id(self, key: str) -> uuid.UUID:
        """The id of a question or a child run. Suspends if it was still open when this step was first taken."""
        if self.journal_key(key) in self.observed.get("waits", ()):
            raise Suspended
        return uuid.uuid5(self.journal_id, self.journal_key(key))

    def before_call(self, key: str, kind: str) -> None:
        # A model call that a spent budget stopped is the one thing that leaves no record.
        budgeted = Q(budget_tokens__isnull=False) | Q(budget_cost__isnull=False)
        family = Run.objects.filter(budgeted, id__in=[self.journal_id, *self.run.ancestors])
        if kind == "model" and (owner := family.values_list("id", flat=True).first()):
            raise BudgetSpent(owner)
        raise Diverged(f"The journal has no {kind} call '{self.full_key(key)}'.")

    def fenced(self, briefly: bool = False) -> NoReturn:
        raise Diverged("The step tried to write outside its commit.")

    def sleep(self, seconds: float) -> None:
        pass

    def stream(self, name: str, **meta: Any) -> Stream:
        return SilentStream("", name, meta)

    def ask(self, key: str, kind: str, prompt: str, data: dict[str, Any] | None = None) -> dict[str, Any]:
        question = Question.objects.filter(id=self._recorded_id(key)).first()
        if not (question and question.answer):
            raise Diverged(f"Nobody answered the question '{prompt}'.")
        return question.answer

    def child(self, key: str, launch: Callable[[], Launch]) -> Run:
        if child := Run.objects.filter(id=self._recorded_id(key)).first():
            return child
        return super().child(key, launch)


class ReplayedStep(ReplayContext, Step):
    def after(self, action: Callable[[], object]) -> None:
        pass


class ReplayedPart(ReplayContext, PartContext):
    def send(self, key: str, kind: str, data: dict[str, Any]) -> None:
        pass
