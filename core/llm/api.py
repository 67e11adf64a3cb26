from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.records import CheckedSerializer, RecordViewSet, SecretText
from core.api.views import ApiView
from core.llm.models import Model, Provider
from core.llm.probe import Verdict, check_model
from core.llm.targets import target_of


class ProviderSerializer(CheckedSerializer):
    api_key = SecretText(required=False, allow_blank=True)
    api_key_set = serializers.BooleanField(source="api_key.present", read_only=True)

    class Meta:
        model = Provider
        fields = ["id", "name", "preset", "base_url", "api_key", "api_key_set"]


class ModelSerializer(CheckedSerializer):
    provider = serializers.SlugRelatedField("name", queryset=Provider.objects.all())
    fallback = serializers.SlugRelatedField(
        "name", queryset=Model.objects.all(), required=False, allow_null=True
    )

    class Meta:
        model = Model
        fields = "__all__"


class Providers(RecordViewSet):
    """The services that models are called at."""

    queryset = Provider.objects.order_by("pk")
    serializer_class = ProviderSerializer


class Models(RecordViewSet):
    """The models that are set up."""

    queryset = Model.objects.order_by("pk")
    serializer_class = ModelSerializer


class TestModel(ApiView):
    write_scope = "admin"
    idempotent_posts = False

    @extend_schema(request=None, responses=Verdict)
    def post(self, request: Request, pk: int) -> Response:
        """Make one small call to the model and say how it went."""
        model = get_object_or_404(Model, pk=pk)
        verdict = check_model(target_of(model), model.default_for == Model.Use.EMBEDDING)
        return Response(verdict.model_dump())
