"""Taking a run's call through the gate, and through the waits for consent and approval.

Both are given to exact arguments. After any wait the gate is passed afresh, and if the call or its question
would now differ, the person is asked again.
"""

import functools
import itertools
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from django.utils import timezone

from core import fast_sql
from core.jsonutil import dumps
from core.private import store
from core.runs import journal
from core.runs.context import Context
from core.runs.models import Question
from core.tools.gate import Caller, Consent, Gate, Stopped
from core.tools.outcomes import Outcome, Proposal
from core.tools.specs import TOOL_KINDS, ToolSpec

APPROVAL = "approval"  # an operator's
CONFIRMATION = "confirmation"  # the customer's, asked by a run that their conversation started
READS_CLOCK = re.compile(r"\b(now|today)\b")


class Unconfirmed(Exception):
    """The conversation must ask its customer first."""

    def __init__(self, proposal: Proposal) -> None:
        super().__init__("The customer has not confirmed this call.")
        self.proposal = proposal


@dataclass(frozen=True)
class Granted:
    """What somebody has agreed to so far, and in how many questions."""

    proposal: Proposal | None = None
    questions: int = 0


def question_key(key: str, kind: str, number: int) -> str:
    return f"{key}/{kind}/{number}" if number else f"{key}/{kind}"


@dataclass
class Clearance:
    context: Context
    key: str
    tool: ToolSpec
    caller: Caller
    consent: Consent | None  # None outside a conversation's own step
    by_model: bool  # a model chose the tool or its arguments
    look_up: Callable[[str, str, dict[str, Any]], Outcome]

    def obtain(self, arguments: dict[str, Any]) -> Gate:
        """The gate, once passed. Raises `Stopped`, `Unconfirmed`, or `Suspended` while a person is asked."""
        confirmed = Granted()
        if self.caller.has_customer and not self.consent:
            confirmed = self._granted(CONFIRMATION)
        # Even if the tool needs no approval now, it may have when this call began to wait.
        approved = self._granted(APPROVAL)
        waits = confirmed.questions + approved.questions
        guarded = bool(
            waits or self.tool.rules or self.tool.approval or (self.consent and self.consent.agreed)
        )

        # Once cleared, a call is carried through as it was cleared, however often the work is redone.
        if guarded and (cleared := journal.find(self.context, f"{self.key}/cleared")):
            gate = self._gate(cleared.response["now"])
            gate.arguments = cleared.response["arguments"]
            gate.lookups = cleared.response["lookups"]
            return gate

        gate, proposal = self.check(f"check{waits}", arguments)
        if self.consent and not self.consent.covers(self.tool, proposal):
            raise Unconfirmed(proposal)
        if self._needs_confirmation(gate) and confirmed.proposal != proposal:
            self._ask(CONFIRMATION, confirmed.questions, proposal)
        if self._needs_approval(gate, approved) and approved.proposal != proposal:
            self._ask(APPROVAL, approved.questions, proposal)
        if guarded and not self.context.replaying:
            record = {"arguments": gate.arguments, "lookups": gate.lookups, "now": gate.now}
            journal.once(self.context, f"{self.key}/cleared", lambda: record)
        return gate

    def check(self, occasion: str, arguments: dict[str, Any]) -> tuple[Gate, Proposal]:
        """Pass the gate. Each occasion has its own look-ups and its own reading of the clock."""
        key = f"{self.key}/{occasion}"
        now = self.caller.now
        if not now and READS_CLOCK.search(dumps([self.tool.rules, self.tool.approval])):
            now = journal.once(self.context, f"{key}/now", lambda: timezone.localtime().isoformat())
        gate = self._gate(now)
        proposal = gate.before(
            arguments, lambda name, tool, given: self.look_up(f"{key}/{name}", tool, given)
        )
        return gate, proposal

    def _gate(self, now: str) -> Gate:
        if session := self.caller.private_session:
            return Gate(self.tool, self.caller, now, functools.partial(store.holds, self.context, session))
        return Gate(self.tool, self.caller, now)

    def _needs_confirmation(self, gate: Gate) -> bool:
        if self.consent or not self.caller.has_customer:
            return False
        if gate.rules.confirm is None:
            return self.by_model and not self.tool.idempotent
        return bool(gate.rules.confirm)

    def _needs_approval(self, gate: Gate, approved: Granted) -> bool:
        nobody_to_confirm = bool(gate.rules.confirm) and not self.caller.has_customer
        # A child run changes nothing by starting: its own calls pass the gate.
        acts_itself = not self.tool.idempotent and TOOL_KINDS[self.tool.kind].call is not None
        cautious = self.context.run.cautious and acts_itself
        return bool(approved.questions) or nobody_to_confirm or cautious or gate.needs_approval()

    def _granted(self, kind: str) -> Granted:
        """Go through the questions asked so far. A rejection is final, and an open question is waited for."""
        granted = Granted()
        for number in itertools.count():
            key = question_key(self.key, kind, number)
            question_id = uuid.uuid5(self.context.journal_id, self.context.journal_key(key))
            question = fast_sql.first(Question, id=question_id)
            if question is None:
                break
            data = question.data
            proposal = Proposal(self.tool.name, data.get("arguments", {}), data.get("question", ""))
            self._ask(kind, number, proposal)
            granted = replace(granted, proposal=proposal, questions=number + 1)
        return granted

    def _ask(self, kind: str, number: int, proposal: Proposal) -> None:
        data: dict[str, Any] = {"tool": proposal.tool, "arguments": proposal.arguments}
        prompt = f"Allow {proposal}?"
        if proposal.question:
            data["question"] = proposal.question
            prompt = f"{prompt} {proposal.question}"
        if kind == CONFIRMATION:
            data["for_customer"] = True
            data["bound"] = list(self.tool.rules.get("bind", ()))
        answer = self.context.ask(question_key(self.key, kind, number), "approval", prompt, data)
        if answer["decision"] != "approve":
            who = "The customer declined" if kind == CONFIRMATION else "An operator rejected"
            raise Stopped(f"{who} the call. {answer['text'] or ''}".strip(), "rejected")
