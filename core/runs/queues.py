"""The queues that workers take runs and parts from. Core has `work`, and each app may add its own."""

import re
from enum import Enum

from django.core.exceptions import ImproperlyConfigured

DEFAULT = "work"


class Priority(Enum):
    """Its value is the share of a worker's places that its queues, together, leave free for the others."""

    BACKGROUND = 1 / 4  # long work
    INTERACTIVE = 1 / 16  # a person waits for it
    REALTIME = 0  # short steps that keep to a clock


_priorities = {DEFAULT: Priority.BACKGROUND}


def register(name: str, priority: Priority = Priority.BACKGROUND) -> None:
    if not re.fullmatch(r"[A-Za-z0-9_.-]{1,20}", name):
        raise ImproperlyConfigured(
            f"'{name}' cannot be a queue's name: use up to 20 letters, digits, '.', '-' and '_'."
        )
    _priorities[name] = priority


def names() -> list[str]:
    return sorted(_priorities)


def priority_of(name: str) -> Priority:
    """A stored run may name the queue of an app that has since been removed."""
    return _priorities.get(name, Priority.BACKGROUND)


def require(name: str) -> None:
    """Work in a queue that no worker knows would wait for ever."""
    if name not in _priorities:
        raise ImproperlyConfigured(
            f"There is no queue named '{name}'. The queues are {', '.join(names())}. "
            "An app adds one with core.runs.queues.register."
        )
