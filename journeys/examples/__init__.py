"""The shipped examples. Importing a module of tools registers them."""

from journeys.examples import library  # noqa: F401
