"""Reading the outcomes of calls. Each came as an input, which never changes, so the state only numbers them."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID

from core.runs.models import Input
from orchestration.rules.history import Outcome
from orchestration.rules.nodes import Node


class Outcomes:
    def __init__(self, run_id: UUID, at_hand: Iterable[Input] = ()) -> None:
        self.run_id = run_id
        self.known = {row.number: row.data for row in at_hand}

    def numbered(self, numbers: Iterable[int | None]) -> dict[int, Outcome]:
        wanted = [number for number in numbers if number is not None]
        if missing := set(wanted) - self.known.keys():
            rows = Input.objects.filter(run_id=self.run_id, number__in=missing)
            self.known |= dict(rows.values_list("number", "data"))
        return {number: self.known[number]["result"] for number in wanted}

    def of(self, nodes: Iterable[Node]) -> dict[str, Outcome]:
        """For the nodes that are done. A loop's is its arguments as written, and the list of its results."""
        done = [node for node in nodes if node.done]
        single = self.numbered(node.output for node in done)
        found = {}
        for node in done:
            if node.output is not None:
                found[node.id] = single[node.output]
            elif node.loop:
                items = self.numbered(node.loop.outputs)
                results = [
                    None if number is None else items[number]["result"] for number in node.loop.outputs
                ]
                found[node.id] = Outcome(arguments=node.step.args, result=results)
            else:
                found[node.id] = Outcome(arguments=node.step.args, result=None)
        return found

    def outputs(self, nodes: Iterable[Node]) -> dict[str, Any]:
        return {id: outcome["result"] for id, outcome in self.of(nodes).items()}
