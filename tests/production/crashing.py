"""Tools that meet the end of their worker."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from core.tools import tool


@tool(idempotent=True)
def crash() -> str:
    """End this process."""
    os._exit(9)


@tool
def linger() -> str:
    """Ask this process to stop, and then use a thread pool, as looking up a host does."""
    os.kill(os.getpid(), signal.SIGTERM)
    threading.main_thread().join(4)  # Celery would end it well before then
    time.sleep(0.1)
    with ThreadPoolExecutor() as pool:
        return pool.submit(str, "done").result()
