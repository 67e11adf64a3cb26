"""Conversations, teams, workflows and a world on a fleet that keeps breaking. See `__main__`."""
