"""Release 1.0.0 kept no record of which examples were taught from customers' messages. The messages tell."""

from typing import Any

from django.db import migrations

AT_A_TIME = 500


def missed_texts(apps: Any, agent: str) -> set[str]:
    ids = list(apps.get_model("journeys", "Miss").objects.filter(agent=agent).values_list("event", flat=True))
    events = apps.get_model("runs", "Event").objects
    return {
        str(data.get("text", "")).strip().casefold()
        for start in range(0, len(ids), AT_A_TIME)
        for data in events.filter(id__in=ids[start : start + AT_A_TIME]).values_list("data", flat=True)
    }


def taught(
    missed: set[str], examples: list[str], transitions: list[list[str]], suggestions: list[Any]
) -> list[str]:
    texts = [*examples, *(text for each in [*transitions, *suggestions] for text in each)]
    return [text for text in dict.fromkeys(texts) if text.strip().casefold() in missed]


def mark_version(version: Any, missed: set[str]) -> None:
    content = version.content
    edges = [edge for state in content.get("states", {}).values() for edge in state.get("next", [])]
    private = taught(
        missed,
        content.get("examples", []),
        [edge.get("examples", []) for edge in edges],
        [field.get("suggestions", []) for field in content.get("fields", {}).values()],
    )
    if private:  # in its place among the keys, since a draft is compared with this in order
        later = {key: content.pop(key) for key in ("priority", "fields", "states") if key in content}
        version.content = content | {"private": private} | later
        version.save(update_fields=["content"])


def mark_taught_examples(apps: Any, schema_editor: Any) -> None:
    for agent in apps.get_model("journeys", "Agent").objects.all():
        missed = missed_texts(apps, agent.slug)
        for journey in agent.journeys.all() if missed else ():
            edges = [edge for state in journey.states.all() for edge in state.transitions.all()]
            journey.private = taught(
                missed,
                journey.examples,
                [edge.examples for edge in edges],
                [field.suggestions for field in journey.fields.all()],
            )
            journey.save(update_fields=["private"])
            for version in journey.versions.all():
                mark_version(version, missed)
        if missed:
            agent.release = None
            agent.save(update_fields=["release"])


class Migration(migrations.Migration):
    dependencies = [("journeys", "0004_private_examples")]
    operations = [migrations.RunPython(mark_taught_examples, migrations.RunPython.noop)]
