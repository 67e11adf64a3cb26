"""The Celery application. Its messages are only wake-ups: leases in the database do the recovering."""

import logging
import os
import ssl
import threading
import time
import warnings
from typing import Any

from celery import Celery, signals
from celery.exceptions import CPendingDeprecationWarning
from kombu import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

from django.conf import settings

from core.runs import queues

app = Celery("repertory", include=["core.runs.tasks"], fixups=[])
app.conf.update(
    broker_url=settings.REDIS_URL.replace("unix://", "redis+socket://") or "memory://localhost/",
    broker_transport=None if settings.REDIS_URL else "config.memory:Transport",
    broker_transport_options={
        "ack_emulation": False,
        "socket_connect_timeout": 1,
        "socket_timeout": 5,
        "max_retries": 0,
    },
    # Unless it is given TLS options, kombu checks no certificate. Those in the address take the place of this.
    broker_use_ssl=settings.REDIS_URL.startswith("rediss://") and {"ssl_cert_reqs": ssl.CERT_REQUIRED},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_pool_limit=16,
    task_default_queue=queues.DEFAULT,
    task_ignore_result=True,
    worker_pool="solo",  # a task only hands its wake-up to the worker's scheduler, which has the threads
    worker_concurrency=settings.REPERTORY_CONCURRENCY,
    worker_prefetch_multiplier=0,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
app.set_default()


@signals.setup_logging.connect
def keep_django_logging(**_: Any) -> None:
    """Having a receiver stops Celery from configuring logging itself."""
    logging.captureWarnings(True)
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)


@signals.import_modules.connect
def load_django(**_: Any) -> None:
    import django
    from django.apps import apps

    if not apps.ready:
        django.setup()
    # The apps have only now registered their queues. A worker takes them all, unless its options narrow them later.
    for name in queues.names():
        app.amqp.queues.select_add(Queue(name, routing_key=name))


@signals.worker_init.connect
def start_sweeping(sender: Any, **_: Any) -> None:
    """Before the broker is reached, so that work goes on while it is away."""
    from config.cli import allow_many_sockets, tune_interpreter
    from config.database import wait_for_schema
    from core.runs.worker import Worker

    allow_many_sockets()
    tune_interpreter()
    wait_for_schema()
    Worker(sender.concurrency or app.conf.worker_concurrency, app.amqp.queues.consume_from).start()


@signals.worker_shutting_down.connect
def drain(**_: Any) -> None:
    """Celery would not wait for the steps in hand, and would wait for a broker that is away."""
    from core.runs.worker import Worker

    def stop_and_exit(worker: Worker) -> None:
        worker.stop()
        time.sleep(0.2)  # the last wake-ups and live updates are on their way
        os._exit(0)

    if Worker.current:
        Worker.current.stopping.set()
        threading.Thread(target=stop_and_exit, args=[Worker.current], name="repertory-drain").start()


@signals.worker_shutdown.connect
def outlast_the_drain(**_: Any) -> None:
    """Celery knows nothing of the steps in hand. Once the main thread ends, they could no longer look up a host."""
    for thread in threading.enumerate():
        if thread.name == "repertory-drain":
            thread.join()


def start_embedded_worker() -> None:
    """A real Celery worker on a thread of this process."""
    app.loader.import_default_modules()
    worker = app.WorkController(
        hostname="embedded",
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
        use_eventloop=False,
    )
    threading.Thread(target=worker.start, name="repertory-celery", daemon=True).start()
