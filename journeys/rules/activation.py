"""Which journey a message asks for, by similarity alone."""

import re
from dataclasses import dataclass, field

from core.matching.ranking import Ranking
from journeys.rules import cues
from journeys.rules.scene import Scene
from journeys.rules.spotting import spot

SHORTLIST = 10
UNDOING = re.compile(r"\b(cancel\w*|call off|undo)\b|^(thanks|thank you) for|取消")
SENTENCES = re.compile(r"[.!?;,](?:\s+|$)|[。！？；，]| (?:and|or|but) (?:also |then )?")


@dataclass
class Activation:
    ranking: Ranking
    likely: list[str] = field(default_factory=list)  # one: it is sure. More: the customer must say which.
    reason: str = ""

    @property
    def sure(self) -> str:
        return self.likely[0] if len(self.likely) == 1 else ""


def _rank(scene: Scene, text: str) -> Ranking:
    return scene.world.rank("journeys", scene.script.journey_texts, text, SHORTLIST)


def _by_priority(scene: Scene, slugs: list[str]) -> list[str]:
    priorities = {slug: scene.script.graphs[slug].journey.priority for slug in slugs}
    return [slug for slug in slugs if priorities[slug] == max(priorities.values())]


def _refuses(scene: Scene, slug: str, text: str) -> bool:
    """ "I don't want to book" is as like a booking as can be, and so is "don't" before a tool that acts."""
    graph, texts = scene.script.graphs[slug], scene.script.journey_texts[slug]
    for cue in (cues.UNWANTED, UNDOING):
        if cue.search(cues.flat(text)) and not any(cue.search(cues.flat(each)) for each in texts):
            return True
    acts_at_once = cues.sense(text).no and graph.change_ahead(graph.root, dict.fromkeys(graph.fields, True))
    return bool(acts_at_once) and not any(cues.sense(each).no for each in texts)


def _only_by_a_value(scene: Scene, slug: str, text: str) -> bool:
    """A flight to Tokyo is not like the weather in Tokyo."""
    reading = spot(scene.message(text), scene.script.graphs[slug].fields, {})
    if not reading.names or not cues.sense(reading.rest).rest:
        return False
    return not any(match.key == slug and match.score > 0.1 for match in _rank(scene, reading.rest).matches)


def _despite_details(scene: Scene, ranking: Ranking, text: str) -> tuple[list[str], str]:
    """Details and pleasantries water a request down: try it without its values, and a clause at a time."""
    for match in ranking.matches[:3]:
        graph = scene.script.graphs[match.key]
        reading = spot(scene.message(text, match.key), graph.fields, {})
        if not reading.names:
            continue
        listed = [name for name in reading.names if graph.fields[name].type == "string"]
        bare = _rank(scene, " ".join(reading.rest.replace("\x1f", " ").split())).sure
        if (bare and bare.key == match.key) or (match is ranking.matches[0] and len(listed) > 1):
            return [match.key], "without its values, the message is like the journey's examples"
    clauses = [clause for clause in SENTENCES.split(text[:1000]) if len(cues.sense(clause).rest) > 1]
    found = (_rank(scene, clause).certain for clause in clauses[:4] if len(clause) < len(text) - 2)
    return list(
        dict.fromkeys(match.key for match in found if match)
    ), "part of the message is like the journey's examples"


def activate(scene: Scene, text: str) -> Activation:
    ranking, said = _rank(scene, text), cues.flat(text)
    groups = scene.script.journey_texts
    likely = [slug for slug in ranking.keys if said and said in map(cues.flat, groups[slug])]
    reason = "the message is one of the journey's examples"
    if not likely:
        likely, reason = [match.key for match in ranking.likely], "the message is like the journey's examples"
        likely = [slug for slug in likely if ranking.semantic or not _only_by_a_value(scene, slug, text)]
        if not likely:
            likely, reason = _despite_details(scene, ranking, text)
        likely = [slug for slug in likely if not _refuses(scene, slug, text)]
    settled = _by_priority(scene, likely)
    return Activation(
        ranking, settled[:4], reason + (", and has the higher priority" if settled != likely else "")
    )
