"""CRUD views for records that are not part of a bundle."""

import copy
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.openapi import OperationSchema
from core.api.paging import Paging
from core.api.views import ApiView
from core.db import Document
from core.errors import Invalid, Problem
from core.schema import suggest


class SecretText(serializers.CharField):
    """A value that can be written, and is never in a reply."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(write_only=True, max_length=10_000, **kwargs)


class CheckedSerializer(serializers.ModelSerializer):
    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        Document: serializers.JSONField,
    }

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Refuses unknown keys, and applies the model's own `clean` as admin does."""
        if unknown := [key for key in self.initial_data if key not in self.fields]:
            raise Invalid(
                Problem((key,), f"unknown key '{key}'{suggest(key, self.fields)}") for key in unknown
            )
        row = copy.copy(self.instance) if self.instance else self.Meta.model()
        for name in attrs.keys() & {field.name for field in row._meta.concrete_fields}:
            setattr(row, name, attrs[name])
        try:
            row.clean()
        except ValidationError as error:
            raise serializers.ValidationError(serializers.as_serializer_error(error)) from None
        return attrs


class RecordSchema(OperationSchema):
    """Documents the two replies that differ from what the serializer says."""

    def get_response_serializers(self) -> Any:
        serializer = super().get_response_serializers()
        schema = self.resolve_serializer(serializer, "response").schema
        if self.method in ("PUT", "PATCH"):
            return {200: schema | {"required": ["id"]}}
        if self.method == "POST" and self.view.shown_once:
            secret = {self.view.shown_once: {"type": "string", "description": "Only this reply has it."}}
            return {201: schema | {"properties": schema["properties"] | secret}}
        return serializer


class RecordViewSet(ApiView, viewsets.ModelViewSet):
    lookup_value_converter = "int"
    pagination_class = Paging
    schema = RecordSchema()
    read_scope: str = "read"
    shown_once = ""  # a key that only the reply to a POST has

    def update(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Change it. A caller who may not read it gets back only the id and the keys that were sent."""
        response = super().update(request, *args, **kwargs)
        if not self.principal.can(self.read_scope):
            shown = ("id", *request.data)
            response.data = {name: value for name, value in response.data.items() if name in shown}
        return response

    def get_success_headers(self, data: Any) -> dict[str, str]:
        """None: the framework would take a webhook's `url` for the record's own address."""
        return {}


class Router(routers.SimpleRouter):
    """Paths have no trailing slash, since `core.api.middleware` takes it off."""

    def __init__(self) -> None:
        super().__init__(trailing_slash=False, use_regex_path=False)
