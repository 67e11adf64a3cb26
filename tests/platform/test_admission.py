import asyncio
import uuid

from config import admission
from config.admission import Admission, Ticket
from core import background, pace
from core.runs import shares
from tests.support.waiting import eventually


def crowded(count):
    """An admission with every place taken, and so many more tickets in line."""
    places = Admission()
    places.pace = pace.Pace(1000)
    tickets = [Ticket(places) for _ in range(admission.PLACES + count)]
    for ticket in tickets:
        places.enter(ticket)
    return places, tickets[: admission.PLACES], tickets[admission.PLACES :]


def admitted(tickets):
    return [number for number, ticket in enumerate(tickets) if ticket.admitted.done()]


def test_both_the_oldest_and_the_newest_of_a_burst_are_let_in_first():
    places, inside, line = crowded(50)
    assert admitted(line) == []

    places.leave(inside[0])
    places.leave(inside[1])

    assert admitted(line) == [0, 49]


def test_an_agent_in_the_middle_of_another_agents_burst_is_let_in_at_its_next_turn():
    places, inside, _ = crowded(50)
    quiet = Ticket(places, "session/quiet")
    for ticket in [quiet, *(Ticket(places) for _ in range(50))]:
        places.enter(ticket)

    places.leave(inside[0])
    places.leave(inside[1])

    assert quiet.admitted.done()


def test_a_request_about_a_run_is_put_in_its_agents_line(site):
    site.load({"agents": [{"slug": "lined"}]})
    session = site.post("sessions", agent="lined")["id"]

    assert shares.of_path(f"/api/v1/sessions/{session}/messages") == "session/lined"
    assert shares.of_path(f"/api/v1/sessions/{uuid.uuid4()}/messages") == shares.of_path("/admin/") == ""


def test_quick_requests_take_turns_and_slow_ones_hold_nobody_back():
    places = Admission()
    places.pace = pace.Pace(2)
    places.pace.stalled_seconds = 1000
    tickets = [Ticket(places) for _ in range(5)]
    assert [places.enter(ticket) for ticket in tickets] == [True, True, False, False, False]

    places.leave(tickets[0])
    assert len(admitted(tickets[2:])) == 1

    places.pace.stalled_seconds = pace.STALLED_SECONDS
    eventually(lambda: len(admitted(tickets[2:])) == 3)


def test_a_request_that_waits_gives_its_place_to_another_and_takes_one_again():
    places, inside, line = crowded(1)

    with inside[0].given_up(), inside[0].given_up():
        assert admitted(line) == [0]
        places.leave(line[0])

    assert set(places.inside) == set(inside)


def test_slow_requests_stop_counting_once_the_line_has_stalled(monkeypatch):
    monkeypatch.setattr(admission, "LONGEST_SECONDS", 1000)
    monkeypatch.setattr(admission, "STALLED_SECONDS", 1000)
    places, _, line = crowded(50)
    places.pass_over_slow_ones()
    assert admitted(line) == []

    monkeypatch.setattr(admission, "STALLED_SECONDS", -1)
    places.pass_over_slow_ones()

    assert len(admitted(line)) == admission.PLACES


def test_a_request_that_is_cancelled_in_line_takes_no_place():
    places, inside, _ = crowded(0)

    async def cancel_in_line():
        entering = asyncio.create_task(places.place().__aenter__())
        await asyncio.sleep(0)
        entering.cancel()
        await asyncio.wait([entering])

    background.submit(cancel_in_line()).result()
    places.leave(inside[0])

    assert set(places.inside) == set(inside[1:])
