"""One turn's access to the agent's knowledge bases."""

from core.knowledge import retrieval, unanswered
from core.knowledge.citations import source_by_wording
from core.knowledge.hits import Hit, Quote, Source
from core.runs.context import Step
from core.tools.outcomes import Outcome
from core.tools.specs import ToolSpec
from journeys.rules.context import Context


class Library:
    def __init__(self, step: Step, context: Context) -> None:
        self.step = step
        self.context = context
        self.key = f"{context.turn.id}/knowledge"
        self.hits: list[Hit] | None = None
        self.from_tools: list[Quote] = []

    def search(self) -> list[Hit]:
        if self.hits is None:
            context = self.context
            earlier = [line.text for line in context.conversation.history if line.role == "customer"]
            bases = context.release.agent.knowledge
            self.hits = retrieval.find_passages(self.step, self.key, bases, context.turn.text, earlier)
        return self.hits

    def drop_deleted(self) -> None:
        self.hits = retrieval.still_there(self.step, f"{self.key}/written", self.search())

    def quote(self, passage: int) -> Quote | None:
        return retrieval.find_quote(self.step, f"{self.key}/quote", passage)

    def note_unanswered(self) -> None:
        context = self.context
        if not context.conversation.trial:
            agent = context.release.agent
            unanswered.record_unanswered(self.step, self.key, agent.slug, agent.knowledge, context.turn.text)

    def note_answered(self, turn: str) -> None:
        unanswered.withdraw_unanswered(self.step, f"{turn}/knowledge")

    def note_call(self, tool: ToolSpec, outcome: Outcome) -> None:
        if tool.kind == retrieval.TOOL_KIND:
            self.from_tools += retrieval.quotes_in(outcome.result)

    def sources_from_tools(self, reply: str) -> list[Source]:
        """What a search tool finds has no numbers to cite, so the reply's wording tells its source."""
        source = source_by_wording(reply, self.from_tools)
        return [source] if source else []
