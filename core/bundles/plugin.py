from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("setup", _("Import and export"), "import_export", "/bundles/")
