import threading

from core import pace, threads
from tests.support.waiting import eventually


def test_lines_of_work_take_turns():
    turns = pace.Pace(1)
    turns.stalled_seconds = 1000
    started = []

    def line(name):
        def start():
            while turns.has_room(start):
                started.append(f"{name} {len(started)}")
                turns.begin(started[-1])

        return start

    line("request")()
    line("step")()
    for _ in range(4):
        turns.end(started[-1])

    assert started == ["request 0", "request 1", "step 2", "request 3", "step 4"]


def test_a_thread_outlives_errors_and_is_used_again():
    pool = threads.Threads("tested")
    outcomes = []

    def finish(result, error):
        outcomes.append((threading.get_ident(), result, type(error)))
        raise RuntimeError("nobody is listening")

    pool.start(lambda: 1 / 0, finish)
    eventually(lambda: outcomes)
    pool.start(lambda: "second", finish)
    eventually(lambda: len(outcomes) == 2)

    thread = outcomes[0][0]
    assert outcomes == [(thread, None, ZeroDivisionError), (thread, "second", type(None))]


def test_an_idle_thread_ends_and_later_work_gets_another(monkeypatch):
    monkeypatch.setattr(threads, "IDLE_SECONDS", 0.001)
    pool = threads.Threads("brief")
    results = []

    for number in range(2):
        pool.start(lambda number=number: number, lambda result, error: results.append(result))
        eventually(lambda: "brief" not in [thread.name for thread in threading.enumerate()])

    assert results == [0, 1]
