from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add
from core.runs import status
from core.webhooks import notices, outbox, sending

status.changed.connect(notices.on_change)
status.asked.connect(notices.on_question)
status.needs_person.connect(notices.on_trouble)
outbox.register(sending.Deliveries())
add("setup", _("Webhooks"), "webhook", reverse_lazy("admin:webhooks_webhook_changelist"), "admin")
