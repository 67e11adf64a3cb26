from django.http import HttpResponse
from prometheus_client import generate_latest
from rest_framework.request import Request

from core.api.views import ApiView
from core.operations.exposition import Installation


class Metrics(ApiView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        text = generate_latest(Installation())
        return HttpResponse(text, content_type="text/plain; version=0.0.4; charset=utf-8")
