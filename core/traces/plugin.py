"""Nothing more of this package is imported, and no signal is listened to, unless a collector is named."""

import logging
import os

log = logging.getLogger(__name__)


def _setting(name: str) -> str:
    """The one for traces, or else the general one."""
    values = (os.environ.get(f"OTEL_EXPORTER_OTLP_{prefix}{name}", "").strip() for prefix in ("TRACES_", ""))
    return next(filter(None, values), "")


def is_wanted() -> bool:
    is_disabled = os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true"
    exporters = os.environ.get("OTEL_TRACES_EXPORTER") or "otlp"
    return bool(_setting("ENDPOINT")) and "otlp" in exporters and not is_disabled


def start() -> None:
    if _setting("PROTOCOL") == "grpc":
        log.warning("No traces are sent: gRPC is not supported. Use http/protobuf, usually on port 4318.")
        return
    try:
        from core.traces.tracing import Tracing
    except ModuleNotFoundError as error:
        log.warning("No traces are sent: %s. Install the extra 'traces'.", error)
    else:
        Tracing().connect()


if is_wanted():
    start()
