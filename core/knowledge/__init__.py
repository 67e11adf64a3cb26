"""Documents, their passages, and search over them, for every kind of run."""
