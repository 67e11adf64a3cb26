from core import pubsub
from core.runs.erasure import erasing

__all__ = ["INBOX", "erasing", "refresh_inbox"]

INBOX = "inbox"  # the live topic that is told when a session changes hands or needs attention


def refresh_inbox() -> None:
    pubsub.publish(INBOX, {"type": "changed"})
