"""How webhooks' deliveries are sent."""

from django.db.models import QuerySet

from core.webhooks import signing
from core.webhooks.models import Delivery, Webhook
from core.webhooks.outbox import Outbox
from core.webhooks.transport import Failure, Misconfigured, Rejected, Request, Response

RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)


class Deliveries(Outbox[Delivery]):
    model = Delivery
    destination = "webhook_id"

    def ready(self) -> QuerySet[Delivery]:
        return Delivery.objects.filter(webhook__active=True).select_related("webhook")

    def request(self, row: Delivery) -> Request:
        secret = row.webhook.secret.reveal()
        if not secret:
            raise Misconfigured("The webhook has no signing secret that can be read. Give it a new one.")
        return signing.signed_request(row.webhook.url, secret, str(row.id), row.payload)

    def check(self, row: Delivery, response: Response) -> None:
        if response.status == 410:
            # It may have been given another address in the meantime.
            Webhook.objects.filter(pk=row.webhook_id, url=row.webhook.url).update(active=False)
            raise Rejected("HTTP 410: the receiver is gone for good, so the webhook was turned off.")
        if not response.ok:
            raise Failure(f"HTTP {response.status}")

    def retry_in(self, row: Delivery, failure: Failure) -> float | None:
        if isinstance(failure, Rejected) or row.attempts > len(RETRY_SECONDS):
            return None
        return RETRY_SECONDS[row.attempts - 1]
