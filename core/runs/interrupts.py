"""Ways a step is stopped from below.

They derive from BaseException, as asyncio's cancellation does, so that a kind's `except Exception`
cannot swallow them.
"""

from uuid import UUID


class LostLease(BaseException):
    """Another worker has the run now. This one may write nothing."""


class Cancelled(BaseException):
    """The run was cancelled while this worker had it."""


class Suspended(BaseException):
    """The work waits for a person or a child run. It is redone from its start when that ends."""


class Paused(BaseException):
    """The run was paused, so no new call may start."""


class BudgetSpent(Exception):
    """No model call may start. A kind may catch this and go on; otherwise the run is paused."""

    def __init__(self, run_id: UUID) -> None:
        super().__init__("the budget is spent")
        self.run_id = run_id
