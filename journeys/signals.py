from core.runs.erasure import erasing

__all__ = ["INBOX", "erasing"]

INBOX = "inbox"  # the live topic that is told when a session changes hands or needs attention
