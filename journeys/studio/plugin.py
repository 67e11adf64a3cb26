from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("chat", _("Agents"), "support_agent", reverse_lazy("admin:journeys_agent_changelist"))
add("chat", _("Journeys"), "account_tree", reverse_lazy("admin:journeys_journey_changelist"))
add("chat", _("Guidelines"), "rule", reverse_lazy("admin:journeys_guideline_changelist"))
