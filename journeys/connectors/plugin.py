from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.pages.navigation import add
from core.runs import engine, erasure
from core.webhooks import outbox
from journeys.connectors import privacy, queueing, sending, sessions
from journeys.connectors.bundles import ConnectorSection
from journeys.connectors.kinds import register_kind, slack, telegram, twilio, webhook
from journeys.connectors.models import Connector

for kind in (webhook.Webhook, slack.Slack, telegram.Telegram, twilio.Twilio):
    register_kind(kind)
sections.register(ConnectorSection())
outbox.register(sending.OUTBOX)
engine.stepped.connect(queueing.on_step)
erasure.erasing.connect(privacy.erase_contact)
add("chat", _("Connectors"), "cable", reverse_lazy("connector-list"), order=2)


@receiver(pre_delete, sender=Connector)
def end_sessions(instance: Connector, **options: Any) -> None:
    sessions.cancel(sessions.open_runs(contact__connector=instance))
