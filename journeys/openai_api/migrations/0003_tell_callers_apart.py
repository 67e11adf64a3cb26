from collections import Counter
from typing import Any

from django.db import migrations

from core.jsonutil import digest


def count_holders(apps: Any, schema_editor: Any) -> None:
    """It is not known how many clients were given each reply. Where an operator is involved, assume several."""
    Completion = apps.get_model("front", "Completion")
    History = apps.get_model("front", "History")
    holders: Counter[int] = Counter()
    given = Completion.objects.filter(run__session__customer="", end__isnull=False)
    for said, heard, reply, mode in given.values_list("said", "heard", "reply", "run__session__mode"):
        holders[int(digest([said, heard, reply])[:12], 16)] += 1 if mode == "agent" else 2
    History.objects.bulk_create((History(*row) for row in holders.items()), batch_size=400)


def free_branches(apps: Any, schema_editor: Any) -> None:
    """A copy of a nameless caller's session may be another person's."""
    Opening = apps.get_model("runs", "Opening")
    branches = Opening.objects.filter(run__session__customer="", run__session__trial=False)
    branches.exclude(source=None).update(independent=True)


class Migration(migrations.Migration):
    dependencies = [("front", "0002_history"), ("journeys", "0001_initial"), ("runs", "0002_erasure")]

    operations = [
        migrations.RunPython(count_holders, migrations.RunPython.noop),
        migrations.RunPython(free_branches, migrations.RunPython.noop),
    ]
