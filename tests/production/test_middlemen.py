"""A fleet behind PgBouncer in transaction mode, with Redis over TLS."""

import subprocess
import sys

import psycopg
import pytest

from tests.conftest import needing
from tests.support.deployments import ROOT, Deployment, environment
from tests.support.middlemen import PgBouncer, TlsRedis

SHOW_LIMIT_AND_BROKER = """
import django; django.setup()
from django.db import connection, transaction
with transaction.atomic(), connection.cursor() as cursor:
    cursor.execute("SHOW idle_in_transaction_session_timeout")
    print(cursor.fetchone()[0])
from config.celery import app
try:
    app.connection_for_write().channel()
    print("connected")
except Exception as error:
    print(error)
"""


@pytest.fixture
def bouncer(postgres):
    with needing(lambda: PgBouncer(postgres)) as server:
        yield server


@pytest.fixture
def tls_redis(tmp_path):
    with needing(lambda: TlsRedis(tmp_path)) as server:
        yield server


def test_a_fleet_works_through_pgbouncer_and_redis_over_tls(tmp_path, postgres, bouncer, tls_redis, provider):
    with Deployment(tmp_path, postgres, tls_redis) as fleet:
        direct = fleet.env["DATABASE_URL"]
        fleet.env["DATABASE_URL"] = bouncer.url(direct.rpartition("/")[2])
        fleet.start()
        fleet.use_model(provider)
        provider.script = "Done."
        role = {"slug": "writer", "actions": [{"name": "Write", "prompt": "{{ idea }}"}]}
        fleet.load({"roles": [role], "teams": [{"slug": "solo", "roles": ["writer"]}]})

        runs = [fleet.post("teams/solo/runs", idea=f"Poem {number}")["id"] for number in range(8)]

        assert [fleet.wait(run)["status"] for run in runs] == ["succeeded"] * 8
        assert fleet.post(f"runs/{runs[0]}/replay")["same"]
        assert fleet.command("backup", str(tmp_path / "backup.zip")).returncode == 0
        assert "Traceback" not in fleet.log.read_text()
        with psycopg.connect(direct) as connection:  # a lock left behind would stop the next server's start
            held = "SELECT count(*) FROM pg_locks JOIN pg_database d ON d.oid = database WHERE locktype = 'advisory'"
            assert connection.execute(f"{held} AND datname = current_database()").fetchone() == (0,)


@pytest.mark.parametrize("pooled", [True, False])
def test_idle_transactions_are_limited_and_the_brokers_certificate_is_checked(
    tmp_path, postgres, bouncer, tls_redis, pooled
):
    database = (bouncer if pooled else postgres).url("postgres")
    redis = tls_redis.url if pooled else tls_redis.untrusted_url
    env = environment(
        tmp_path, DATABASE_URL=database, REDIS_URL=redis, DJANGO_SETTINGS_MODULE="config.settings"
    )

    said = subprocess.check_output(
        [sys.executable, "-c", SHOW_LIMIT_AND_BROKER], env=env, cwd=ROOT, text=True
    )

    limit, broker = said.splitlines()
    assert limit == "3s"
    assert ("connected" if pooled else "CERTIFICATE_VERIFY_FAILED") in broker
