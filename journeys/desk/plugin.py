from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("chat", _("Inbox"), "inbox", "/inbox/")
add("chat", _("Sessions"), "forum", "/admin/journeys/session/")
add("chat", _("Customers"), "contacts", "/admin/journeys/customer/")
