"""CRUD routes for records that are not part of a bundle."""

import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.params import PAGED, paged
from core.api.views import ApiView
from core.db import Document
from core.errors import Invalid, Problem
from core.schema import suggest


class SealedText(serializers.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(write_only=True, max_length=10_000, **kwargs)


class CheckedSerializer(serializers.ModelSerializer):
    """Refuses unknown keys, and applies the model's own `clean` as admin does."""

    serializer_field_mapping = {
        **serializers.ModelSerializer.serializer_field_mapping,
        Document: serializers.JSONField,
    }

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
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


def record_routes(
    name: str, serializer: type[CheckedSerializer], read: str = "read", write: str = "author"
) -> list[URLPattern]:
    rows = serializer.Meta.model._default_manager

    def saved(request: Request, row: Any = None, status: int = 200) -> Response:
        form = serializer(row, data=request.data, partial=request.method == "PATCH")
        form.is_valid(raise_exception=True)
        form.save()
        if row is None or request.auth.can(read):
            return Response(form.data, status=status)
        # The right to change a record is not the right to read what it held.
        return Response({name: value for name, value in form.data.items() if name in ("id", *request.data)})

    class Collection(ApiView):
        read_scope, write_scope = read, write

        @extend_schema(operation_id=f"{name}_list", parameters=PAGED, responses=dict)
        def get(self, request: Request) -> Response:
            return paged(request, rows.order_by("pk"), lambda row: serializer(row).data)

        @extend_schema(request=serializer, responses={201: serializer})
        def post(self, request: Request) -> Response:
            return saved(request, status=201)

    @extend_schema(request=serializer, responses=serializer)
    class Record(ApiView):
        read_scope, write_scope = read, write

        def get(self, request: Request, pk: int) -> Response:
            return Response(serializer(get_object_or_404(rows, pk=pk)).data)

        def put(self, request: Request, pk: int) -> Response:
            return saved(request, get_object_or_404(rows, pk=pk))

        def patch(self, request: Request, pk: int) -> Response:
            return saved(request, get_object_or_404(rows, pk=pk))

        @extend_schema(responses={204: None})
        def delete(self, request: Request, pk: int) -> Response:
            get_object_or_404(rows, pk=pk).delete()
            return Response(status=204)

    return [
        path(name, Collection.as_view(), name=f"{name}-list"),
        path(f"{name}/<int:pk>", Record.as_view(), name=f"{name}-detail"),
    ]
