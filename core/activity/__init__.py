"""Runs, events and calls as people and programs see them: REST, sockets and admin."""
