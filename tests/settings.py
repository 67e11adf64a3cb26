"""The real settings, on a data folder of the test process's own and with nothing taken from the shell."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    ours = name.startswith(("REPERTORY_", "OPENAI_", "OTEL_")) or name in ("DATABASE_URL", "REDIS_URL")
    if ours and not name.startswith(("REPERTORY_LIVE_", "REPERTORY_CACHE")):
        del os.environ[name]
os.environ["REPERTORY_DATA"] = tempfile.mkdtemp(prefix="repertory-test-")
os.environ["REPERTORY_TOOL_HOSTS"] = "127.0.0.1"
os.environ["REPERTORY_EMBEDDINGS"] = "0"  # the `embeddings` fixture turns them on
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"  # Playwright keeps a loop running in the test's thread
atexit.register(shutil.rmtree, os.environ["REPERTORY_DATA"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
