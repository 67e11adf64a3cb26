"""What authors write: its schema, what can be worked out from it, and what is wrong with it."""
