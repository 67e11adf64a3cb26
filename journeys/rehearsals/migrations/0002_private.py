from typing import Any

from django.db import migrations, models

import core.db


def mark_recorded(apps: Any, schema_editor: Any) -> None:
    """Only a recorded rehearsal has a date of itself, so one whose session is gone may be a customer's too."""
    rows = apps.get_model("rehearsals", "Rehearsal").objects
    rows.filter(source__session__trial=False).update(private=True)
    rows.filter(source=None).exclude(today=None).update(private=True)


class Migration(migrations.Migration):
    dependencies = [
        ("rehearsals", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="rehearsal",
            name="private",
            field=models.BooleanField(
                default=False, editable=False, help_text="It holds a customer's words."
            ),
        ),
        migrations.AlterField(
            model_name="rehearsal",
            name="turns",
            field=core.db.Document(default=list, verbose_name="turns"),
        ),
        migrations.RunPython(mark_recorded, migrations.RunPython.noop),
    ]
