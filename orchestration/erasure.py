"""A lesson can quote the task that it was learnt in, so it is erased with that task."""

from django.db.models import QuerySet

from core.jsonutil import dumps
from core.matching.models import Vector
from core.runs import erasure, redaction
from core.runs.models import Call, Input
from orchestration.models import Lesson, Task


def erase_lessons(lessons: QuerySet[Lesson]) -> None:
    for lesson in lessons:
        _take_back(lesson)
    if lessons.delete()[0]:
        # An embedding's key does not tell which text it is of, and the others are computed again when needed.
        Vector.objects.all().delete()


def _take_back(lesson: Lesson) -> None:
    """Redact a lesson from the tasks that recalled it. One that learnt the same by itself keeps its own words."""
    stored = dumps(lesson.text)
    tasks = Task.objects.filter(run__updated_at__gte=lesson.created_at)
    others = tasks.exclude(reflections__content__contains=stored).values("run")
    calls = Call.objects.filter(run__in=others, kind="value", response__contains=stored)
    inputs = Input.objects.filter(run__in=others, data__contains=stored)  # a fork has these, and no calls
    for run_id in {*calls.values_list("run", flat=True), *inputs.values_list("run", flat=True)}:
        redaction.remove_text(run_id, lesson.text)


erasure.register(Lesson, "task", erase_lessons)
erasure.keep_out_of_admin_log(Lesson)
