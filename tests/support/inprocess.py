"""The embedded server on threads of this process, so that tests can use the ORM beside it."""

import sqlite3
import threading

from tests.support.sites import Site
from tests.support.waiting import eventually


class InProcessSite(Site):
    def __init__(self, replies=None):
        from django.core.management import call_command
        from django.db import connection

        from config.celery import start_embedded_worker
        from config.server import Server, listen
        from core.access.models import ApiKey
        from core.access.signin import ensure_groups

        self.replies = replies
        call_command("migrate", verbosity=0, skip_checks=True)
        ensure_groups()
        self.key = ApiKey.create("tests")
        self.tables = [name for name in connection.introspection.table_names() if name != "runs_presence"]
        self.empty = {name: self.rows(name) for name in self.tables}
        listener, ready = listen("127.0.0.1", 0), threading.Event()
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.server = Server(ready.set)
        start_embedded_worker()
        threading.Thread(target=self.server.run, args=[[listener]], daemon=True).start()
        assert ready.wait(60)
        self.api = self.client(self.key)

    def rows(self, table):
        from django.db import connection

        connection.ensure_connection()
        return sqlite3.Cursor(connection.connection).execute(f'SELECT * FROM "{table}"').fetchall()

    def begin(self):
        from django.core.cache import cache

        from core.llm import dialects

        cache.clear()
        dialects.learnt.clear()

    def reset(self):
        """Stop whatever still runs, and put the database back as it was after migrating."""
        from django.db import connection, transaction

        from core.runs.models import Part, Run
        from core.runs.worker import Worker

        def idle():
            Run.objects.update(status="cancelled", wake_at=None)
            Part.objects.update(wake_at=None)
            return not Worker.current.busy.total()

        eventually(idle)
        with transaction.atomic():
            cursor = sqlite3.Cursor(connection.connection)
            for table in self.tables:
                if self.rows(table) != self.empty[table]:
                    cursor.execute(f'DELETE FROM "{table}"')
                    for row in self.empty[table]:
                        cursor.execute(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)

    def close(self):
        from core.runs.worker import Worker

        Worker.current.stop(1)
        self.server.should_exit = True

    def examples(self):
        """Load the shipped examples, as a first start does."""
        from core.bundles.loading import load_examples

        load_examples()
        self.rest()  # their help pages are indexed by a run

    def rest(self):
        """Wait until no run has anything to do."""
        from core.runs.models import Run

        working = Run.objects.filter(status__in=("queued", "running"))
        between_steps = Run.objects.filter(kind="indexing", status="waiting")
        eventually(lambda: not (working | between_steps).exists())

    def cookies(self, group=None):
        """The cookies of the signed-in owner, or of a member of Viewers, Operators or Authors."""
        from django.contrib.auth.models import Group, User
        from django.test import Client

        from core.access.signin import owner

        user = User.objects.get_or_create(username=group.lower(), is_staff=True)[0] if group else owner()
        user.groups.set(Group.objects.filter(name=group))
        client = Client()
        client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        return {"csrftoken": "t" * 32, **{name: cookie.value for name, cookie in client.cookies.items()}}

    def visitor(self, group=None):
        """An HTTP client for pages, signed in as `cookies` says."""
        client = self.client()
        client.base_url, client.cookies = self.url, self.cookies(group)
        client.headers.update({"X-CSRFToken": "t" * 32, "Accept": "text/html"})
        return client
