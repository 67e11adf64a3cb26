"""The tools that come with Repertory. None of them changes anything."""

from orchestration.builtin import dates, numbers, reading, tables, web

__all__ = ["dates", "numbers", "reading", "tables", "web"]
