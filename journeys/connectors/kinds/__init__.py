"""The kinds of connector: a class for each service."""

from journeys.connectors.kinds.base import KINDS, Kind, kind_of, register_kind

__all__ = ["KINDS", "Kind", "kind_of", "register_kind"]
