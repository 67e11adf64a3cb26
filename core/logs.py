"""Log formats. Each line names the run that it is about, and is cleaned of credentials."""

import contextvars
import json
import logging
import re
from datetime import UTC, datetime

from django.conf import settings

current_run: contextvars.ContextVar[str] = contextvars.ContextVar("run", default="")
activity = logging.getLogger("repertory.activity")  # requests and runs; give facts as `extra={"facts": ...}`

# An API key, a sign-in link's token, or the password in an address.
CREDENTIALS = re.compile(r"rep_[0-9a-f]{48}|(?<=/signin/)[\w-]{20,}|(?<=:)[^\s:/@]+(?=@[\w\[])")


def scrub(text: str) -> str:
    for secret in (settings.OPENAI_API_KEY, settings.SECRET_KEY):
        if len(secret) >= 8:  # a short one, such as a local server's "x", would match ordinary words
            text = text.replace(secret, "[secret]")
    return CREDENTIALS.sub("[secret]", text)


class Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        run = f" [run {current_run.get()}]" if current_run.get() else ""
        return scrub(
            f"{self.formatTime(record)} {record.levelname} {record.name}{run}: {super().format(record)}"
        )


class Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": scrub(record.getMessage()),
            "run": current_run.get() or None,
            **getattr(record, "facts", {}),
        }
        if record.exc_info:
            line["exception"] = scrub(self.formatException(record.exc_info))
        return json.dumps(line, ensure_ascii=False, default=str)
