from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.pages import navigation
from core.runs import kinds
from journeys import forking, publishing, sessions
from journeys.examples import tools  # noqa: F401  (registers the examples' tools)
from journeys.section import AgentSection
from journeys.step import step

kinds.register(
    kinds.Kind(
        sessions.KIND,
        _("Conversation"),
        step,
        queue="chat",
        batch=1,
        pauses_at_budget=False,
        launch=sessions.launch,
        offers=sessions.offers,
        is_trial=forking.is_trial,
        forking=forking.FORKING,
        url=lambda run: f"/chat/sessions/{run.id}/",
    )
)
sections.register(AgentSection())
sections.register_examples(__file__)
publishing.watch_for_changes()
navigation.add("chat", _("Chat"), "chat", "/chat/")
