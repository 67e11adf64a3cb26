from typing import Any

from django.utils.translation import gettext_lazy as _

from core import background
from core.pages.navigation import add
from core.runs import status, worker
from core.webhooks import notices, sending


def _start_sending(sender: Any, worker: worker.Worker, **_: Any) -> None:
    background.every(0.5, sending.Sender().deliver, worker.stopping)
    background.every(3600, sending.forget_old, worker.stopping)


status.changed.connect(notices.on_change)
status.asked.connect(notices.on_question)
status.needs_person.connect(notices.on_trouble)
worker.started.connect(_start_sending)
add("setup", _("Webhooks"), "webhook", "/admin/webhooks/webhook/", "admin")
