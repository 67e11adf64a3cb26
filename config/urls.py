from django.contrib import admin
from django.urls import include, path, re_path

from config.routing import gathered
from core.api import docs
from core.api.errors import no_such_route
from core.bundles.api import bundle_routes

# Routes are tried in order, so those of a conversation's every message come first.
api_routes = [
    *sorted(gathered("api_routes"), key=lambda route: not str(route.pattern).startswith("sessions")),
    *bundle_routes(),
    path("schema", docs.Schema.as_view(), name="schema"),
    path("docs", docs.Docs.as_view(url_name="schema"), name="api-docs"),
]

urlpatterns = [
    path("api/v1/", include(api_routes)),
    *gathered("pages"),
    path("admin/", admin.site.urls),
    re_path(r"^(?:api|v1)/", no_such_route, name="no-such-route"),
]

handler400 = "core.pages.errors.bad_request"
handler403 = "core.pages.errors.forbidden"
handler404 = "core.pages.errors.not_found"
handler500 = "core.pages.errors.server_error"
