from typing import Any

from django.db import migrations


def work_out(apps: Any, schema_editor: Any) -> None:
    """Earlier sessions kept no outcome, but their inputs and visits tell it."""
    sessions = apps.get_model("journeys", "Session").objects
    taken = apps.get_model("runs", "Input").objects.filter(kind__in=["takeover", "reply", "handback"])
    answered = apps.get_model("runs", "Question").objects.filter(kind="input").exclude(answer=None)
    left = apps.get_model("journeys", "Visit").objects.filter(status="active")
    sessions.filter(run__in=taken.values("run")).update(had_operator=True)
    sessions.filter(run__in=answered.values("run")).update(had_operator=True)
    sessions.filter(run__in=left.values("session")).update(unfinished=True)


class Migration(migrations.Migration):
    dependencies = [("journeys", "0006_timers_and_ratings"), ("runs", "0002_erasure")]
    operations = [migrations.RunPython(work_out, migrations.RunPython.noop)]
