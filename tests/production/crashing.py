"""A tool that takes its worker down with it."""

import os

from core.tools import tool


@tool(idempotent=True)
def crash() -> str:
    """End this process."""
    os._exit(9)
