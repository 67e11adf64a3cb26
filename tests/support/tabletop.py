"""Services in memory for `journeys.rules.pipeline`: for property tests, and for benchmarks of understanding."""

from core.matching.index import index_of
from core.tools.outcomes import Outcome, Proposal
from core.tools.specs import ToolSpec
from journeys.rules import pipeline
from journeys.rules.context import Context
from journeys.rules.definition.release import Release
from journeys.rules.flow import replies, timers
from journeys.rules.state import Conversation, Turn


def release(journeys, tools=None, **agent):
    return Release({"agent": {"slug": "table", "journeys": journeys, **agent}, "tools": tools or {}})


class Table:
    """One conversation, with the services that the rules need. `model(prompt, values)` and `tool(name, arguments)`
    answer; `said` is the last reply, in its authored words.
    """

    has_writer = False
    model_context = 8192

    def __init__(self, release, model=None, tool=None, embedder=None, at="2030-01-07T12:00:00"):
        self.release, self.model, self.tool, self.embedder, self.at = release, model, tool, embedder, at
        self.conversation = Conversation()
        self.calls, self.alerts = [], []
        self.said = ""

    @property
    def has_model(self):
        return self.model is not None

    @property
    def frame(self):
        return self.conversation.frame

    @property
    def labels(self):
        return [choice.label for choice in self.conversation.choices]

    def context(self, text):
        return Context(self.release, self.conversation, Turn(id="turn", text=text, at=self.at), self)

    def say(self, *texts, pressed=()):
        for text in texts:
            # As between steps, only what is stored survives.
            self.conversation = Conversation(
                **self.conversation.model_dump(mode="json", exclude_defaults=True)
            )
            context = self.context(text)
            self.turn = context.turn
            pipeline.hear(context, list(pressed))
            self.said = pipeline.reply(context)
        return self

    def keep_silent(self):
        """Until a timer fires, if any does."""
        context = self.context("")
        self.turn = context.turn
        self.said = ""
        if pipeline.fire_timer(context, timers.marks(self.release, self.conversation)):
            pipeline.carry_on(context)
            self.said = pipeline.reply(context)
        return self

    def press(self, *labels):
        ids = {choice.label: choice.id for choice in self.conversation.choices}
        return self.say(", ".join(labels), pressed=[ids[label] for label in labels])

    def rank(self, name, groups, text, limit=10, embed=True):
        if name not in self.release.indexes:
            self.release.indexes[name] = index_of(groups)
        return self.release.indexes[name].rank(text, self.embedder if embed else None, limit)

    def ask(self, prompt, key, **values):
        return self.model(prompt, values)

    choose = ask

    def call(self, key, tool, arguments, consent):
        proposal = Proposal(tool, arguments)
        if not consent.covers(ToolSpec(tool, "", {}, "table"), proposal):
            return Outcome(tool, arguments, fault="unconfirmed", proposal=proposal)
        self.calls.append((tool, arguments))
        result, error = self.tool(tool, arguments) if self.tool else ({}, None)
        return Outcome(tool, arguments, result, error)

    def write_reply(self):
        return replies.authored(self.turn.sayings)

    def record(self, understanding):
        self.understanding = understanding

    def emit(self, kind, data):
        pass

    def alert(self, problem, urgent=True):
        self.alerts.append(problem)

    def hand_off(self, reason):
        self.conversation.handoff = reason
