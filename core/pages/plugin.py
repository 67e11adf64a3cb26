from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("home", _("Dashboard"), "space_dashboard", "/")
add("activity", _("Runs"), "play_circle", "/admin/runs/run/")
add("activity", _("Events"), "list_alt", "/admin/runs/event/")
add("activity", _("Calls"), "swap_horiz", "/admin/runs/call/")
add("setup", _("Import and export"), "import_export", "/bundles/")
add("setup", _("Connect a model"), "power", "/setup/")
add("setup", _("Models"), "neurology", "/admin/llm/model/")
add("setup", _("Providers"), "dns", "/admin/llm/provider/")
add("setup", _("Tools"), "build", "/admin/tools/tool/")
add("setup", _("Import tools"), "download", "/tools/import/", "author")
add("setup", _("Secrets"), "lock", "/admin/access/secret/", "admin")
add("setup", _("API keys"), "key", "/admin/access/apikey/", "admin")
add("setup", _("People"), "group", "/admin/auth/user/", "admin")
add("setup", _("API reference"), "api", "/api/v1/docs")
