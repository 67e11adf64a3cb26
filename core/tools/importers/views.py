from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ApiView
from core.pages.shell import page, render_page
from core.tools.importers.adopting import adopt
from core.tools.importers.sources import McpImport, OpenApiImport


class ImportView(ApiView):
    write_scope = "author"
    idempotent_posts = False  # it waits on the network, and importing twice changes nothing


class FromMcp(ImportView):
    @extend_schema(request=McpImport, responses=dict)
    def post(self, request: Request) -> Response:
        """Make a tool of each that an MCP server lists."""
        return Response(adopt(self.body(McpImport)))


class FromOpenApi(ImportView):
    @extend_schema(request=OpenApiImport, responses=dict)
    def post(self, request: Request) -> Response:
        """Make a tool of each operation in an OpenAPI document."""
        return Response(adopt(self.body(OpenApiImport)))


@page("author")
def import_page(request: HttpRequest) -> HttpResponse:
    return render_page(
        request, "core/import.html", _("Import tools"), servers=list(settings.REPERTORY_MCP_SERVERS)
    )
