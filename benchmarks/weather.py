"""A customer of the shipped weather agent, which needs no model."""

import http.client
import itertools
import json
import time

from tests.support.deployments import Deployment

CITIES = ("Beijing", "Tokyo", "London", "Chicago")


class Asker:
    """On the standard library's client, which leaves more of the processor to what is measured."""

    def __init__(self, site: Deployment) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", site.port, timeout=120)
        self.headers = {"Authorization": f"Bearer {site.key}", "Content-Type": "application/json"}
        self.cities = itertools.cycle(CITIES)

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
        city = next(self.cities)
        began = time.perf_counter()
        turn = self.post(f"sessions/{session}/messages", text=f"How is the weather in {city} today?")
        assert turn["message"].startswith(f"{city}: "), turn
        return time.perf_counter() - began
