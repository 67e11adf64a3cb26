"""Applying commands, and walking the graph until something waits."""
