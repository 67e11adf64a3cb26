"""Finding the tools and lessons that resemble a task."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from core.jsonutil import digest
from core.matching.embedders import current_embedder
from core.matching.index import index_of
from core.runs import kinds
from core.runs.models import Run
from core.tools.callers import current_caller
from core.tools.specs import ToolSpec
from orchestration.models import Lesson

CLAUSE = re.compile(r"[.?!;]\s+|[。？！；\n]|,?\s+(?:and then|then|and)\s+|，?然后|，?并且?")
EVERYONE = ""
LESSONS_SEARCHED = 2000
LESSONS_RECALLED = 3
# The score at which a lesson's task counts as similar.
ALIKE_IN_MEANING = 0.45
ALIKE_IN_LETTERS = 0.25


@dataclass
class Shortlist:
    names: list[str]
    rest: list[str]  # the other tools, nearest first, if words alone were compared and so may have missed one


def shortlist(text: str, tools: Mapping[str, ToolSpec], size: int) -> Shortlist:
    """The nearest tools. Each clause of the task names one, so that a short last wish is not drowned out."""
    index = index_of({name: _texts(tool) for name, tool in tools.items()})
    embedder = current_embedder()
    ranking = index.rank(text, embedder, len(tools))
    whole = ranking.keys
    clauses = [clause for clause in CLAUSE.split(text) if len(clause) > 5][: size // 2]
    named = [name for clause in clauses if len(clauses) > 1 for name in index.rank(clause, embedder, 1).keys]
    ordered = list(dict.fromkeys([*whole[: size // 2], *named, *whole]))
    return Shortlist(ordered[:size], rest=[] if ranking.semantic else ordered[size:])


def _texts(tool: ToolSpec) -> list[str]:
    name = re.sub(r"[._-]+|(?<=[a-z])(?=[A-Z])", " ", tool.name)
    parameters = " ".join(tool.parameters.get("properties", {})).replace("_", " ")
    return [f"{name}: {tool.description} {parameters}"]


def audience_of(run: Run) -> str:
    """Who may be told what this run learns. A lesson can quote its task, so a customer's stays their own."""
    conversations = Run.objects.filter(id__in=run.ancestors, kind__in=kinds.conversational())
    if conversation := conversations.values_list("id", flat=True).first():
        customer = current_caller(run).customer
        return digest(customer) if customer else str(conversation)
    return str(run.id) if run.cautious else EVERYONE  # a fork has lost its source's ancestors


def lessons(text: str, audience: str) -> list[str]:
    offered = Lesson.objects.filter(active=True, audience__in=[EVERYONE, audience])
    rows = offered.order_by("-id").values_list("text", "about")[:LESSONS_SEARCHED]
    if not (groups := {lesson: [about or lesson] for lesson, about in rows}):
        return []
    ranking = index_of(groups).rank(text, current_embedder(), LESSONS_RECALLED)
    threshold = ALIKE_IN_MEANING if ranking.semantic else ALIKE_IN_LETTERS
    return [match.key for match in ranking.matches if match.score >= threshold]
