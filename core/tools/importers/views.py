from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.authentication import JsonParser
from core.api.uploads import UploadView
from core.api.views import ApiView
from core.formats.reading import check_size
from core.pages.shell import page, render_page
from core.tools.importers.saving import Imported, run_import
from core.tools.importers.sources import McpImport, OpenApiImport

OTHER_KEYS_BYTES = 100_000


class ImportView(ApiView):
    write_scope = "author"
    idempotent_posts = False  # it waits on the network, and importing twice changes nothing


class FromMcp(ImportView):
    @extend_schema(request=McpImport, responses=Imported)
    def post(self, request: Request) -> Response:
        """Make a tool of each that an MCP server lists."""
        return Response(run_import(self.body(McpImport)).model_dump())


class FromOpenApi(ImportView, UploadView):
    # A document that is sent as text grows by its escapes.
    max_body_bytes = settings.REPERTORY_MAX_DOCUMENT_BYTES * 3 // 2
    parser_classes = [JsonParser]

    @extend_schema(request=OpenApiImport, responses=Imported)
    def post(self, request: Request) -> Response:
        """Make a tool of each operation in an OpenAPI document."""
        asked = self.body(OpenApiImport)
        if isinstance(asked.document, dict):
            check_size(len(self.raw_body) - OTHER_KEYS_BYTES, settings.REPERTORY_MAX_DOCUMENT_BYTES)
        return Response(run_import(asked).model_dump())


@page("author")
def import_page(request: HttpRequest) -> HttpResponse:
    return render_page(
        request, "core/import.html", _("Import tools"), servers=list(settings.REPERTORY_MCP_SERVERS)
    )
