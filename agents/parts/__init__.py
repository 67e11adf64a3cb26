"""The slow work of a role, each piece on a worker of its own."""
