"""The tools that come with Repertory. None of them changes anything."""

from orchestration.builtin import dates, numbers, python, queries, text, web

__all__ = ["dates", "numbers", "python", "queries", "text", "web"]
