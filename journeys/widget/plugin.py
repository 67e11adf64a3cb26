from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("chat", _("Widget"), "code", reverse_lazy("widget-page"))
