"""The preview of a bundle."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core import waits
from core.api.views import ApiView
from core.bundles.preview import preview
from core.bundles.replies import BundlePreview


class Preview(ApiView):
    write_scope = "author"
    idempotent_posts = False

    @extend_schema(
        request={"application/yaml": {"type": "string"}, "application/json": {"type": "object"}},
        responses=BundlePreview,
    )
    def post(self, request: Request) -> Response:
        """What loading a bundle would change, line by line. Nothing is stored."""
        with waits.giving_way():
            return Response(preview(self.raw_body, self.principal.can("read")))
