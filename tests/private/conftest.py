from tests.connectors.conftest import connect

__all__ = ["connect"]
