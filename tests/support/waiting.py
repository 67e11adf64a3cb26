import time


def eventually(condition, seconds=40.0, describe=None):
    """The first true value of `condition()`. The limit is generous: it is there to end a hang."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"It never happened: {describe() if describe else condition}"
        time.sleep(pause := min(pause * 1.5, 0.15))
    return value
