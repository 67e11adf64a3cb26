"""A program that speaks the world's protocol."""

import json
import time

from tests.support.sites import ok

BRISK = {"world_tick_seconds": 0.05, "npc_min_think": 0, "npc_max_think": 0}


def get(site, route):
    return ok(site.api.get(f"{site.url}/api/{route}"))


def post(site, route, body=None):
    return ok(site.api.post(f"{site.url}/api/{route}", json=body))


def npc(frame, who):
    return next(each for each in frame["npcs"] if each["id"] == who)


def still(frame):
    return frame | {"events": [], "simulation_running": False}


class Client:
    """Keeps the newest `frame`, and all the `events`, `ticks` and `errors` that it has been sent."""

    def __init__(self, site, query="", **options):
        self.connection = site.socket(f"/ws{query}", **{"max_size": None, "max_queue": None, **options})
        self.events, self.ticks, self.errors = [], [], []

    def __enter__(self):
        self.socket = self.connection.__enter__()
        self.receive()
        return self

    def __exit__(self, *error):
        self.socket.close()

    def receive(self, seconds=40):
        message = json.loads(self.socket.recv(seconds))
        if message["type"] == "error":
            self.errors.append(message["error"])
        else:
            self.frame = message
            self.events += message["events"]
            self.ticks.append(message["tick"])
        return message

    def send(self, type, **fields):
        self.socket.send(json.dumps({"type": type, **fields}))

    def ask(self, type, **fields):
        self.send(type, **fields)
        return self.receive()

    def act(self, action, **fields):
        return self.ask("player_action", action=action, **fields)

    def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition(self.frame):
            assert time.monotonic() < deadline, (
                f"It never happened, by tick {self.frame['tick']}: {self.errors}"
            )
            self.receive(seconds)
        return self.frame

    def play(self):
        self.send("control", command="resume")
        return self.until(lambda frame: frame["simulation_running"])

    def pause(self):
        self.send("control", command="pause")
        return self.until(lambda frame: not frame["simulation_running"])

    def skip(self, ticks):
        goal = self.frame["tick"] + ticks
        self.send("control", command="fast_forward", value=ticks)
        return self.until(lambda frame: frame["tick"] >= goal)

    def walk_to(self, x, y):
        while (self.frame["player"]["x"], self.frame["player"]["y"]) != (x, y):
            dx, dy = x - self.frame["player"]["x"], y - self.frame["player"]["y"]
            assert self.act("move", dx=(dx > 0) - (dx < 0), dy=(dy > 0) - (dy < 0))["type"] != "error", (
                self.errors
            )

    def say(self, who, message):
        self.send("player_action", action="interrupt", target_id=who, message=message)

    def hear(self, text, seconds=60):
        """The first line in the player's inbox that holds the text."""

        def heard(frame):
            return next((line for line in frame["player"]["inbox"] if text in line), None)

        return heard(self.until(heard, seconds))
