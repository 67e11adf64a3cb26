from celery import shared_task

from core.runs import engine
from core.runs.wakeups import TASK, Wakeup
from core.runs.worker import Worker


@shared_task(name=TASK, ignore_result=True)
def advance(table: str, id: str, queue: str, share: str = "") -> None:
    wakeup = Wakeup(table, id, queue, share)
    if Worker.current:
        Worker.current.handle(wakeup)
    else:  # a forked pool process, whose parent does the sweeping
        engine.advance(wakeup)
