"""What each process counts. `core.operations.exposition` gathers it for Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Histogram

registry = CollectorRegistry()
SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"repertory_{name}", meaning, labels, registry=registry)


def _durations(name: str, meaning: str, *labels: str) -> Histogram:
    return Histogram(f"repertory_{name}_seconds", meaning, labels, registry=registry, buckets=SECONDS)


requests = _durations("request", "Time to answer an HTTP request.", "method", "route", "status")
waits = _durations("queue_wait", "Time from when work was due until a worker claimed it.", "queue")
steps = _durations("step", "Time to take and commit a step.", "kind")
calls = _durations("call", "Time of a model or tool call.", "kind", "name", "status")
tokens = _counter("tokens", "Tokens read and written.", "model")
cost = _counter("cost", "Spent on models that have prices.", "model")
ended = _counter("runs_ended", "Runs that have ended.", "kind", "status")
takeovers = _counter("takeovers", "Leases that ran out and were taken over.", "queue")
