"""What a message was understood to mean."""

from dataclasses import dataclass, field
from typing import Any

from journeys.rules.conversation import Rung
from journeys.rules.spotting import Reading


@dataclass
class Decision:
    rung: Rung = "matching"
    reason: str = "nothing matched"
    sure: bool = False  # nothing is left for a model to find
    text: str | None = None  # the message that values come from, if it is not this turn's
    start: str = ""  # a journey
    heard: str | None = None  # the journey that matching chose, before any model was asked
    which: list[str] = field(default_factory=list)  # journeys that it could be
    reading: Reading = field(default_factory=Reading)  # values for `start`, or for the journey in hand
    edge: int | None = None
    holds: dict[str, int | None] = field(default_factory=dict)  # for states ahead
    affirmed: bool = False
    shaky: bool = False  # too doubtful to act on unasked
    proceed: bool | None = None  # the answer to a tool state's "shall I go ahead?"
    cancel: bool = False
    person: bool = False
    aside: bool = False  # a question or remark beside the journey
    answer: str = ""  # what the glossary or a capability says to it
    stale: bool = False  # a button that is no longer on offer
    guidelines: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)  # guidelines that only a model can judge
    candidates: dict[str, float] = field(default_factory=dict)
    semantic: bool = False
    left: set[str] = field(default_factory=set)  # the content words that nothing has explained
    arguments: dict[str, Any] = field(default_factory=dict)  # for guidelines' tools
    spoke: bool = False  # something other than the journey in hand has answered it

    def by(self, rung: Rung, reason: str, sure: bool = True, **meaning: Any) -> "Decision":
        self.rung, self.reason, self.sure = rung, reason, sure
        vars(self).update(meaning)
        return self

    @property
    def moves(self) -> bool:
        return bool(
            self.start
            or self.which
            or self.reading.names
            or self.reading.reopened
            or self.cancel
            or self.person
        ) or not (self.edge is None and self.proceed is None)

    @property
    def understood(self) -> bool:
        return self.moves or bool(self.aside or self.guidelines or self.answer or self.spoke)

    def missed(self, in_journey: bool) -> bool:
        """Whether an author could teach the agent this message. Outside a journey, "thanks" is no miss."""
        return not (self.understood or self.stale) and (in_journey or bool(self.left))
