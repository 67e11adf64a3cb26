"""What one step of the writer has at hand."""

from collections.abc import Iterable, Mapping
from typing import Any
from uuid import UUID

from core.jsonutil import dumps
from core.runs.context import Step
from core.runs.models import Input
from orchestration.definition import Definition
from orchestration.flow.records import Records
from orchestration.rules import history
from orchestration.rules.progress import Node, Progress

Outcome = dict[str, Any]
MAX_HISTORY_CHARACTERS = 150_000  # more than any prompt takes of it


class Outcomes:
    """The outcomes of calls. Each came as an input, which never changes, so the state only numbers them."""

    def __init__(self, run_id: UUID, at_hand: Iterable[Input] = ()) -> None:
        self.run_id, self.known = run_id, {row.number: row.data for row in at_hand}

    def of(self, nodes: Iterable[Node]) -> dict[str, Outcome]:
        numbers = {node.id: node.output for node in nodes if node.output is not None}
        if missing := set(numbers.values()) - self.known.keys():
            rows = Input.objects.filter(run_id=self.run_id, number__in=missing)
            self.known |= dict(rows.values_list("number", "data"))
        return {id: self.known[number]["result"] for id, number in numbers.items()}

    def outputs(self, nodes: Iterable[Node]) -> dict[str, Any]:
        return {id: outcome["result"] for id, outcome in self.of(nodes).items()}


class Turn:
    def __init__(self, step: Step) -> None:
        self.step = step
        self.progress = Progress.model_validate(step.state)
        self.definition = Definition(step.definition)
        self.options, self.tools = self.definition.options, self.definition.tools
        self.outcomes = Outcomes(step.run.id, step.inputs)
        self.records = Records(step, self.progress)

    def spawn(self, name: str, node: Node | None = None, /, **payload: Any) -> None:
        key = f"{name}/{self.progress.round}" + (f"/{node.attempt}/{node.id}" if node else "")
        self.step.spawn(name, key, payload)

    def node_of(self, report: Mapping[str, Any]) -> Node:
        return self.progress.node(report["key"].rpartition("/")[2])

    def history(self, nodes: Iterable[Node] | None = None) -> history.History:
        """For a prompt, with the outputs of all finished steps or only of some."""
        full = history.assemble(
            self.progress, self.outcomes.of(self.progress.nodes if nodes is None else nodes)
        )
        return history.fitted(full, lambda shown: len(dumps(shown)) <= MAX_HISTORY_CHARACTERS)

    def guidance(self, about: str) -> str:
        return self.definition.guidance(self.progress.scene, about)
