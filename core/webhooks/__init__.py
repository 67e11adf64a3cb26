"""The outbox, and the webhooks that tell other programs that a run has ended or waits for a person."""
