"""What a customer thought of their conversation."""

from typing import Annotated

from pydantic import Field

from core.runs.models import Run
from core.schema import Shape
from journeys import private
from journeys.models import Session
from journeys.replies import GivenRating
from journeys.signals import refresh_inbox

MAX_COMMENT_CHARACTERS = 2000


class Rating(Shape):
    score: Annotated[int, Field(ge=1, le=5, strict=True)]
    comment: Annotated[str, Field(max_length=MAX_COMMENT_CHARACTERS)] | None = None


def rate(run: Run, rating: Rating) -> Rating:
    """It replaces any earlier rating, and may come after the session has ended. Returns it as it is kept."""
    comment = private.mask(run, (rating.comment or "").strip())
    Session.objects.filter(pk=run.id).update(rating=rating.score, comment=comment)
    refresh_inbox()
    return rating.model_copy(update={"comment": comment})


def rating_of(session: Session) -> GivenRating | None:
    return {"score": session.rating, "comment": session.comment} if session.rating else None
