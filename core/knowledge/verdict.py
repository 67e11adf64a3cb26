"""What an agent with no model can make of a search.

Only the question itself counts here. Earlier messages chose among the passages, but they cannot make one
an answer: that would quote the last answer again after "thanks". The thresholds were set on the
development questions in benchmarks/knowledge.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from core.knowledge.hits import Hit

MAX_OFFERS = 3
OFFERED_WITHIN = 0.3  # of the best score
CLEAR_LEAD = 0.15


@dataclass(frozen=True)
class Verdict:
    """`answer`: quote the one hit. `offer`: give the hits' labels as choices. `nothing`: say so."""

    kind: Literal["answer", "offer", "nothing"]
    hits: tuple[Hit, ...] = ()


def judge(hits: Sequence[Hit]) -> Verdict:
    if not hits:
        return Verdict("nothing")
    best = hits[0]
    lead = best.score - hits[1].score if len(hits) > 1 else best.score
    if _answers(best, lead):
        return Verdict("answer", (best,))
    close = [hit for hit in hits if best.score - hit.score <= OFFERED_WITHIN]
    if not any(map(_is_related, close)):
        return Verdict("nothing")
    by_label: dict[str, Hit] = {}
    for hit in close:
        by_label.setdefault(hit.label, hit)
    return Verdict("offer", tuple(by_label.values())[:MAX_OFFERS])


def fit(hit: Hit) -> float:
    """How well it matches the question alone, on about the scale of a cosine."""
    if not hit.calibrated:
        return hit.coverage
    return (hit.meaning or 0) + 0.3 * hit.coverage


def _answers(hit: Hit, lead: float) -> bool:
    if not hit.calibrated:
        return hit.coverage >= 0.6 and hit.words >= 0.3 and lead >= CLEAR_LEAD
    return fit(hit) >= 0.8 or (fit(hit) >= 0.56 and lead >= CLEAR_LEAD)


def _is_related(hit: Hit) -> bool:
    if not hit.calibrated:
        return hit.coverage >= 0.2
    return fit(hit) >= 0.3
