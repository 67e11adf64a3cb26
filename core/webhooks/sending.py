"""Sending deliveries until they are accepted. Any worker may; a conditional update gives each to one."""

import asyncio
import concurrent.futures
import time
from collections import Counter
from datetime import timedelta

import httpx2
from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from core import background
from core.jsonutil import clean_text, dumps
from core.tools import network
from core.tools.specs import ToolError
from core.webhooks import signing
from core.webhooks.models import Delivery, Webhook

RETRY_SECONDS = (1, 5, 30, 120, 600, 1800, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600)
ANSWER_SECONDS = 15
AT_ONCE = 20  # for each webhook, so that a slow one holds up no other
KEPT = timedelta(days=30)
GONE = "HTTP 410: the receiver is gone for good, so the webhook was turned off."


class Sender:
    def __init__(self) -> None:
        self.flying: dict[concurrent.futures.Future[str], Delivery] = {}

    def deliver(self) -> None:
        """Send what is due, and go on for as long as answers keep coming."""
        self._launch()
        while done := concurrent.futures.wait(self.flying, 0.2, concurrent.futures.FIRST_COMPLETED).done:
            for future in done:
                _settle(self.flying.pop(future), future.result())
            self._launch()

    def _launch(self) -> None:
        busy = Counter(delivery.webhook_id for delivery in self.flying.values())
        full = [webhook for webhook, count in busy.items() if count >= AT_ONCE]
        due = Delivery.objects.filter(due_at__lte=timezone.now(), webhook__active=True).exclude(
            webhook__in=full
        )
        for delivery in due.select_related("webhook").order_by("due_at")[:AT_ONCE]:
            if busy[delivery.webhook_id] < AT_ONCE and _claim(delivery):
                busy[delivery.webhook_id] += 1
                self.flying[background.submit(_post(delivery))] = delivery


def _claim(delivery: Delivery) -> bool:
    """If this worker dies, the delivery falls due again by itself."""
    lease = timezone.now() + timedelta(seconds=ANSWER_SECONDS + settings.REPERTORY_LEASE_SECONDS)
    unchanged = Delivery.objects.filter(id=delivery.id, due_at=delivery.due_at)
    delivery.attempts, delivery.due_at = delivery.attempts + 1, lease
    return bool(unchanged.update(attempts=delivery.attempts, due_at=lease))


async def _post(delivery: Delivery) -> str:
    """What went wrong, if anything. A redirect is not followed."""
    body, secret = dumps(delivery.payload).encode(), delivery.webhook.secret.reveal()
    if not secret:
        return "The webhook has no signing secret that can be read. Give it a new one."
    try:
        headers = signing.headers(secret, str(delivery.id), int(time.time()), body)
        headers |= {"Content-Type": "application/json", "User-Agent": "Repertory"}
        async with asyncio.timeout(ANSWER_SECONDS):
            response = await network.send("POST", httpx2.URL(delivery.webhook.url), headers, body)
            await response.aclose()
    except TimeoutError:
        return f"No answer within {ANSWER_SECONDS} s."
    except (ToolError, httpx2.HTTPError, httpx2.InvalidURL, ValueError, OverflowError) as error:
        return clean_text(str(error) or type(error).__name__)
    if response.status_code == 410:
        return GONE
    return "" if response.is_success else f"HTTP {response.status_code}"


def _settle(delivery: Delivery, error: str) -> None:
    status, due_at = Delivery.Status.FAILED if error else Delivery.Status.SUCCEEDED, None
    if error == GONE:  # unless it has been given another address in the meantime
        Webhook.objects.filter(pk=delivery.webhook_id, url=delivery.webhook.url).update(active=False)
    elif error and delivery.attempts <= len(RETRY_SECONDS):
        status = Delivery.Status.WAITING
        due_at = timezone.now() + timedelta(seconds=RETRY_SECONDS[delivery.attempts - 1])
    Delivery.objects.filter(id=delivery.id, due_at=delivery.due_at).update(
        status=status, due_at=due_at, error=error
    )


def send_again(deliveries: QuerySet[Delivery]) -> int:
    return deliveries.update(status=Delivery.Status.WAITING, attempts=0, due_at=timezone.now())


def forget_old() -> None:
    Delivery.objects.filter(created_at__lt=timezone.now() - KEPT).delete()
