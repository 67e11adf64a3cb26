"""Repertory inside the benchmark's own process, on a database that is thrown away."""

import atexit
import os
import shutil
import tempfile
import time


def start_django(**environment):
    folder = tempfile.mkdtemp(prefix="repertory-benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", REPERTORY_DATA=folder, **environment)

    import django
    from django.core.management import call_command

    django.setup()
    call_command("migrate", verbosity=0)

    from core.runs.worker import work_here

    work_here()


def run_task(description, **terms):
    """A free task, once it has ended or come to wait for someone."""
    from core.runs import control
    from orchestration.runs import launch_task

    run = control.start(launch_task("", {"description": description, **terms}))
    while run.status in ("queued", "running"):
        time.sleep(0.02)
        run.refresh_from_db()
    return run
