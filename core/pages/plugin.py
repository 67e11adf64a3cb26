from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.pages.navigation import add

add("home", _("Dashboard"), "space_dashboard", reverse_lazy("home"))
add("activity", _("Runs"), "play_circle", reverse_lazy("admin:runs_run_changelist"))
add("activity", _("Events"), "list_alt", reverse_lazy("admin:runs_event_changelist"))
add("activity", _("Calls"), "swap_horiz", reverse_lazy("admin:runs_call_changelist"))
add("setup", _("Connect a model"), "power", reverse_lazy("setup"))
add("setup", _("Models"), "neurology", reverse_lazy("admin:llm_model_changelist"))
add("setup", _("Providers"), "dns", reverse_lazy("admin:llm_provider_changelist"))
add("setup", _("Tools"), "build", reverse_lazy("admin:tools_tool_changelist"))
add("setup", _("Import tools"), "download", reverse_lazy("import-tools"), "author")
add("setup", _("Import and export"), "import_export", reverse_lazy("bundles-page"))
add("setup", _("Secrets"), "lock", reverse_lazy("admin:access_secret_changelist"), "admin")
add("setup", _("API keys"), "key", reverse_lazy("admin:access_apikey_changelist"), "admin")
add("setup", _("People"), "group", reverse_lazy("admin:auth_user_changelist"), "admin")
add("setup", _("API reference"), "api", reverse_lazy("api-docs"))
