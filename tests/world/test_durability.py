import contextlib
import json

from tests.support.waiting import eventually
from tests.world.clients import BRISK, Client, post, still


def test_after_kill_9_the_world_goes_on_from_its_last_tick(embedded):
    post(embedded, "settings", BRISK)
    with Client(embedded) as client:
        client.send("player_action", action="move", dx=1, dy=0)
        client.play()
        seen = client.until(lambda frame: frame["tick"] >= 20)
        embedded.kill()
    with Client(embedded.start()) as client:
        assert client.frame["tick"] >= seen["tick"]
        assert client.until(lambda frame: frame["tick"] > client.ticks[0] + 5)["player"]["x"] == 13
    assert embedded.get(f"worlds/default/timeline/{seen['tick']}") == still(seen)


def test_with_two_workers_and_one_killed_no_tick_runs_twice_or_is_lost(fleet):
    fleet.add_worker()
    eventually(lambda: workers(fleet) == 2)
    post(fleet, "settings", BRISK)
    with Client(fleet) as client:
        client.play()
        client.until(lambda frame: frame["tick"] >= 40)
        fleet.end(fleet.workers[0])
        client.until(lambda frame: frame["tick"] >= 80)
        client.pause()
    assert client.ticks == sorted(client.ticks)
    assert len({json.dumps(event) for event in client.events}) == len(client.events)
    assert client.events == fleet.get("worlds/default/events")["events"]


def workers(fleet):
    import psycopg

    with contextlib.closing(psycopg.connect(fleet.env["DATABASE_URL"])) as connection:
        return connection.execute("SELECT count(*) FROM runs_presence").fetchone()[0]
