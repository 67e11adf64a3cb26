"""The admin theme."""

from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

SHADES = ("50", "100", "200", "300", "400", "500", "600", "700", "800", "900", "950")
TEAL = "#effcf9 #ccf5ec #9be9db #62d5c4 #33bba9 #179e8f #0d7f75 #0f665f #11514d #134340 #042827"

UNFOLD = {
    "SITE_TITLE": "Repertory",
    "SITE_HEADER": "Repertory",
    "SITE_ICON": "/static/core/icon.svg",
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": "/static/core/icon.svg"}],
    "SHOW_LANGUAGES": True,
    "COLORS": {"primary": dict(zip(SHADES, TEAL.split(), strict=True))},
    "STYLES": ["/static/core/base.css"],
    "SCRIPTS": [reverse_lazy("javascript-catalog"), "/static/core/once.js", "/static/core/keyboard.js"],
    "SIDEBAR": {"navigation": "core.pages.navigation.sidebar"},
    "ACCOUNT": {"navigation": [{"title": _("Set a password"), "link": reverse_lazy("set-password")}]},
}
