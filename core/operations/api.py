from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from prometheus_client import generate_latest
from rest_framework.request import Request

from core.api.views import ApiView
from core.operations.exposition import Installation


class Metrics(ApiView):
    @extend_schema(tags=["operations"], responses={(200, "text/plain"): str})
    def get(self, request: Request) -> HttpResponse:
        """The installation's metrics, in Prometheus's text format."""
        text = generate_latest(Installation())
        return HttpResponse(text, content_type="text/plain; version=0.0.4; charset=utf-8")
