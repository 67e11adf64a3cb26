from typing import Any

from django.dispatch import receiver
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from core import background
from core.bundles import sections
from core.operations import retention
from core.pages import navigation
from core.runs import kinds, queues, status, worker
from journeys import documents, forking, private, publishing, runs, turn_events
from journeys.bundles import AgentSection
from journeys.examples import tools  # noqa: F401  (registers the examples' tools)
from journeys.step import step

TURNS_TAB = kinds.InspectorTab(
    "turns", _("Turns"), "journeys/inspector/turns.js", "journeys/inspector/turn.css"
)

queues.register("chat", queues.Priority.INTERACTIVE)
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
        offered_as="agent",
        scope="chat",
        conversational=True,
        inspector_tabs=(TURNS_TAB,),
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

navigation.add_group(
    "chat",
    _("Conversations"),
    order=10,
    card=navigation.Card(
        _("Talk to an agent"), _("It follows journeys that you draw, and calls tools on the way.")
    ),
)
navigation.add("chat", _("Chat"), "chat", reverse_lazy("chat-page"))
navigation.add("chat", _("Knowledge"), "menu_book", reverse_lazy("knowledge-bases"), order=1)
navigation.add("chat", _("Unanswered"), "live_help", reverse_lazy("unanswered"), order=1)


@receiver(worker.started)
def finish_loading(worker: worker.Worker, **_: Any) -> None:
    """A process may have died just after it loaded a bundle."""
    background.every(60, documents.write_waiting_drafts, worker.stopping)
