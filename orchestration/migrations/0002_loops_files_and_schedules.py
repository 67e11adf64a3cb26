from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import core.db


def keep_lessons_to_their_conversations(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("runs", "Run").objects
    lessons = apps.get_model("orchestration", "Lesson").objects
    for id, ancestors in list(
        lessons.exclude(task__run__parent=None).values_list("id", "task__run__ancestors")
    ):
        if conversation := runs.filter(id__in=ancestors, queue="chat").values_list("id", flat=True).first():
            lessons.filter(id=id).update(audience=str(conversation))


class Migration(migrations.Migration):
    dependencies = [
        ("orchestration", "0001_initial"),
        ("runs", "0002_erasure"),
    ]

    operations = [
        migrations.AddField(
            model_name="lesson",
            name="audience",
            field=models.CharField(blank=True, editable=False, max_length=64),
        ),
        migrations.AddField(
            model_name="step",
            name="concurrency",
            field=models.IntegerField(default=8, verbose_name="items at a time"),
        ),
        migrations.AddField(
            model_name="step",
            name="condition",
            field=models.TextField(blank=True, verbose_name="only if"),
        ),
        migrations.AddField(
            model_name="step",
            name="file",
            field=models.CharField(blank=True, max_length=100, verbose_name="saved as"),
        ),
        migrations.AddField(
            model_name="step",
            name="for_each",
            field=models.TextField(blank=True, verbose_name="for each"),
        ),
        migrations.AddField(
            model_name="step",
            name="items_done",
            field=models.IntegerField(default=0, verbose_name="items done"),
        ),
        migrations.AddField(
            model_name="step",
            name="items_total",
            field=models.IntegerField(null=True, verbose_name="items"),
        ),
        migrations.AddField(
            model_name="workflow",
            name="schedule",
            field=core.db.Document(
                blank=True,
                help_text="When it starts by itself, such as cron: 0 8 * * MON.",
                null=True,
                verbose_name="schedule",
            ),
        ),
        migrations.AlterField(
            model_name="step",
            name="status",
            field=models.CharField(
                choices=[
                    ("pending", "pending"),
                    ("running", "running"),
                    ("reflecting", "reflecting"),
                    ("succeeded", "succeeded"),
                    ("passed_over", "passed over"),
                    ("kept", "kept"),
                    ("failed", "failed"),
                    ("skipped", "skipped"),
                    ("interrupted", "interrupted"),
                ],
                default="pending",
                max_length=20,
                verbose_name="status",
            ),
        ),
        migrations.CreateModel(
            name="Schedule",
            fields=[
                (
                    "workflow",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="timer",
                        serialize=False,
                        to="orchestration.workflow",
                    ),
                ),
                ("cron", models.CharField(max_length=200)),
                ("timezone", models.CharField(blank=True, max_length=100)),
                ("next_at", models.DateTimeField(db_index=True, null=True)),
                ("last_at", models.DateTimeField(null=True)),
                ("last_error", models.TextField(blank=True, help_text="Why the last run could not start.")),
                (
                    "last_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="InputFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("input", models.CharField(max_length=100)),
                ("name", models.CharField(max_length=255)),
                ("text", models.TextField()),
                (
                    "content",
                    core.db.Document(default=dict, help_text="Its rows or data, or the problem with them."),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="runs.run",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("run", "input"), name="one_file_an_input")],
            },
        ),
        migrations.RunPython(keep_lessons_to_their_conversations, migrations.RunPython.noop),
    ]
