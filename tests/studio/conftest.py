import pytest

RETURNS = {
    "slug": "returns",
    "title": "Return an item",
    "when": ["the customer wants to return an item"],
    "examples": ["I want to return something"],
    "fields": {"item": {"suggestions": ["lamp"]}},
    "states": {
        "start": {"ask": "item", "reply": "Which item?", "next": [{"to": "offer"}]},
        "offer": {
            "reply": "Money back or a new {{ item }}?",
            "next": [
                {"to": "refund", "when": "they want a refund", "label": "Refund"},
                {"to": "swap", "when": "they want a replacement", "label": "Replace"},
            ],
        },
        "refund": {"reply": "Refunded."},
        "swap": {"reply": "A new one is on its way."},
    },
}
JOURNEY = "agents/help/journeys/returns"


@pytest.fixture
def journey(site):
    from journeys.models import Journey

    site.load({"agents": [{"slug": "help", "name": "Help", "journeys": [RETURNS]}]})
    return Journey.objects.get(slug="returns")


@pytest.fixture
def admin(site):
    """The admin's pages over plain HTTP, as the owner."""
    with site.visitor() as client:
        client.base_url = f"{site.url}/admin/journeys"
        yield client
