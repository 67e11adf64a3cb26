"""Lists that come a page at a time."""

from collections.abc import Callable
from typing import Any

from rest_framework import generics, pagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from core.api.params import whole_number
from core.api.views import ApiView


class Paging(pagination.LimitOffsetPagination):
    """Refuses a malformed `limit` or `offset`, which the framework would ignore. Links change only the offset."""

    default_limit = 50
    max_limit = 500

    def get_limit(self, request: Request) -> int:
        asked = whole_number(request.query_params, "limit", self.default_limit)
        return max(1, min(asked, self.max_limit))

    def get_offset(self, request: Request) -> int:
        return whole_number(request.query_params, "offset", 0)

    def get_next_link(self) -> str | None:
        return super().get_next_link() and self._link(self.offset + self.limit)

    def get_previous_link(self) -> str | None:
        return super().get_previous_link() and self._link(max(0, self.offset - self.limit))

    def _link(self, offset: int) -> str:
        return replace_query_param(self.request.build_absolute_uri(), "offset", offset)

    def get_paginated_response_schema(self, schema: Any) -> Any:
        """The framework's is written for OpenAPI 3.0, which has another way to allow null."""
        link = {"type": ["string", "null"]}
        properties = {"count": {"type": "integer"}, "next": link, "previous": link, "results": schema}
        return {"type": "object", "properties": properties, "required": list(properties)}


class ListView(ApiView, generics.ListAPIView):
    """Its `get` returns `page(...)`, and names the type of one item in `responses`."""

    pagination_class = Paging

    def page(self, rows: Any, describe: Callable[[Any], Any]) -> Response:
        return self.get_paginated_response([describe(row) for row in self.paginate_queryset(rows)])
