from typing import Any

from django.dispatch import receiver
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from core import background
from core.bundles import sections
from core.operations import retention
from core.pages import navigation
from core.runs import kinds, status, worker
from journeys import documents, forking, private, publishing, runs, turn_events
from journeys.bundles import AgentSection
from journeys.examples import tools  # noqa: F401  (registers the examples' tools)
from journeys.step import step

kinds.register(
    kinds.Kind(
        runs.KIND,
        _("Conversation"),
        step,
        queue="chat",
        batch=1,
        pauses_at_budget=False,
        launch=runs.launch,
        offers=runs.offers,
        is_trial=forking.is_trial,
        ends_turn=turn_events.ends_turn,
        admit=private.admit,
        forking=forking.FORKING,
        url=lambda run: reverse("session-page", args=[run.id]),
    )
)
sections.register(AgentSection())
sections.register_examples(__file__)
publishing.watch_for_changes()
retention.pruning.connect(publishing.prune_releases)
status.asked.connect(runs.relay_to_customer)
status.answering.connect(private.mask_answer)
status.changed.connect(private.drop_all)
navigation.add("chat", _("Chat"), "chat", reverse_lazy("chat-page"))


@receiver(worker.started)
def finish_loading(worker: worker.Worker, **_: Any) -> None:
    """A process may have died just after it loaded a bundle."""
    background.every(60, documents.write_waiting_drafts, worker.stopping)
