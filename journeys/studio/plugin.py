from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("chat", _("Agents"), "support_agent", "/admin/journeys/agent/")
add("chat", _("Journeys"), "account_tree", "/admin/journeys/journey/")
add("chat", _("Guidelines"), "rule", "/admin/journeys/guideline/")
