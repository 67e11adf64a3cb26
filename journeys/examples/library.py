"""The sample library's functions. They check nothing: the rules are on the tools that call them.

What a conversation changes is kept in its variables, so each starts from the same sample data.
"""

from typing import Any

from core.tools import ToolContext, ToolError, tool

CARDS = ("1001", "1002")
LOANS: dict[str, dict[str, Any]] = {
    "L1": {"card": "1001", "title": "Moby-Dick", "days_left": 2, "reserved": False},
    "L2": {"card": "1001", "title": "Middlemarch", "days_left": 5, "reserved": False},
    "L3": {"card": "1001", "title": "Dracula", "days_left": 1, "reserved": True},
    "L4": {"card": "1002", "title": "Emma", "days_left": 9, "reserved": False},
}
CATALOGUE = [
    {"title": "Frankenstein", "about": "gothic horror; science", "pages": 280},
    {"title": "The Time Machine", "about": "science fiction; the far future", "pages": 120},
    {"title": "The Hound of the Baskervilles", "about": "detective mystery", "pages": 250},
    {"title": "The Moonstone", "about": "detective mystery; a stolen diamond", "pages": 520},
    {"title": "Persuasion", "about": "romance; second chances", "pages": 260},
    {"title": "Treasure Island", "about": "adventure; pirates; for children too", "pages": 240},
]
RENEWAL_DAYS = 14


def _loan(id: str, context: ToolContext) -> dict[str, Any]:
    if id not in LOANS:
        raise ToolError(f"There is no loan {id}.")
    renewals = context.variables.get("renewed", []).count(id)
    days_left = LOANS[id]["days_left"] + RENEWAL_DAYS * renewals
    return {"id": id, **LOANS[id], "days_left": days_left, "renewals": renewals}


@tool(idempotent=True)
def sample_library_member(card: str, context: ToolContext) -> dict[str, Any]:
    """The loans on a card of the sample library."""
    if card not in CARDS:
        raise ToolError(f"There is no card {card}.")
    return {"card": card, "loans": [_loan(id, context) for id, loan in LOANS.items() if loan["card"] == card]}


@tool(idempotent=True)
def sample_library_loan(loan: str, context: ToolContext) -> dict[str, Any]:
    """One loan of the sample library."""
    return _loan(loan, context)


@tool
def sample_library_renew(loan: str, context: ToolContext) -> dict[str, Any]:
    """Renew a loan of the sample library for two weeks."""
    context.variables["renewed"] = [*context.variables.get("renewed", []), loan]
    return _loan(loan, context)


@tool(idempotent=True)
def sample_library_catalogue() -> list[dict[str, Any]]:
    """Every book on the sample library's shelves."""
    return CATALOGUE


@tool
def sample_library_reserve(card: str, title: str) -> dict[str, Any]:
    """Put a book of the sample library aside for a member. Nothing is kept."""
    return {"card": card, "title": title, "collect_within_days": 7}
