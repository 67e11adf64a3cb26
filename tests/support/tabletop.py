"""The conversation rules with no server: for property tests, and for benchmarks of understanding."""

from core.matching.index import index_of
from journeys.rules import language, memory, speech, turn
from journeys.rules.conversation import Conversation, Turn
from journeys.rules.scene import Scene


class Table:
    """One conversation, and the world around it. `model(prompt, schema, values)` and `tool(name, arguments)` answer."""

    def __init__(self, script, model=None, tool=None, embedder=None):
        self.script, self.model, self.tool, self.embedder = script, model, tool, embedder
        self.talk, self.has_model = Conversation(), model is not None
        self.calls, self.alerts = [], []

    def scene(self, text):
        return Scene(self.script, self.talk, Turn(id="turn", text=text, at="2030-01-07T12:00:00"), self)

    def say(self, text, choice=None):
        scene = self.scene(text)
        self.talk.language = language.detect(text, self.talk.language)
        turn.act(scene, turn.understand(scene, choice is not None, choice))
        turn.carry_on(scene)
        self.talk.choices = speech.choices_now(scene)
        memory.remember(self.talk, "customer", text)
        return scene.turn

    def rank(self, name, groups, text, limit=10):
        if name not in self.script.indexes:
            self.script.indexes[name] = index_of(groups)
        return self.script.indexes[name].rank(text, self.embedder, limit)

    def ask(self, key, prompt, schema, **values):
        return self.model(prompt, schema, values)

    def call(self, key, tool, arguments):
        self.calls.append((tool, arguments))
        return self.tool(tool, arguments) if self.tool else ({}, None)

    def emit(self, kind, data):
        pass

    def alert(self, problem):
        self.alerts.append(problem)

    def hand_off(self, reason):
        self.talk.handoff = reason
