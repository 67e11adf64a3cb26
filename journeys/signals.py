from django.dispatch import Signal

# Sent inside the transaction with `ids`, the runs about to be erased, for whoever keeps copies of what was said.
erasing = Signal()

INBOX = "inbox"  # the live topic that is told when a session changes hands or needs attention
