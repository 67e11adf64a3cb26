"""A customer of the shipped weather agent, which needs no model."""

import http.client
import itertools
import json
import time

CITIES = ("Beijing", "Shanghai", "Guangzhou", "Chengdu", "Shenzhen", "Hangzhou", "Chicago", "London", "Tokyo")
ENDINGS = ("?", " today?", "", " today", ".")


def _questions(openings: list[str]) -> list[tuple[str, str]]:
    """Each with its city. There are more than a server remembers, so each is read as a new customer's would be."""
    return [
        (city, f"{opening} {city}{ending}")
        for ending, opening, city in itertools.product(ENDINGS, openings, CITIES)
    ]


_ASKING = ("How is", "What is", "What's", "Hi, how is", "Hello, what is", "Hey, what's")
# These have the telling words of one of the journey's examples, which settles them.
PLAIN = _questions([f"{asking} the weather {link}" for link in ("in", "like in") for asking in _ASKING])
# These do not, so they are embedded.
REWORDED = _questions(
    [f"{asking} the temperature in" for asking in ("What is", "What's", "Hi, what is", "Hello, what's")]
    + [f"{asking} warm is it in" for asking in ("How", "Hi, how", "Hello, how", "Hey, how")]
)


class Asker:
    """On the standard library's client, which leaves more of the processor to what is measured."""

    def __init__(self, port: int, key: str, is_reworded: bool = False) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self.questions = itertools.cycle(REWORDED if is_reworded else PLAIN)

    def post(self, path: str, **body: str) -> dict:
        self.connection.request("POST", f"/api/v1/{path}", json.dumps(body).encode(), self.headers)
        reply = self.connection.getresponse()
        found = json.load(reply)
        assert reply.status < 300, found
        return found

    def open(self) -> str:
        return self.post("sessions", agent="weather")["id"]

    def ask(self, session: str) -> float:
        """The seconds of a turn that starts the journey, reads the city and calls the tool."""
        city, question = next(self.questions)
        began = time.perf_counter()
        turn = self.post(f"sessions/{session}/messages", text=question)
        assert turn["message"].startswith(f"{city}: "), turn
        return time.perf_counter() - began
