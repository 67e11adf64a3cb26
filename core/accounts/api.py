from typing import Any

from django.contrib.auth.models import Group, User
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from core.access.models import SCOPES, ApiKey, Secret
from core.api.records import CheckedSerializer, RecordViewSet, SecretText


class SecretSerializer(CheckedSerializer):
    value = SecretText()

    class Meta:
        model = Secret
        fields = ["id", "name", "value"]


@extend_schema_serializer(exclude_fields=["key"])
class KeySerializer(CheckedSerializer):
    scopes = serializers.ListField(child=serializers.ChoiceField(list(SCOPES)), min_length=1)
    key = serializers.CharField(read_only=True, required=False)  # only a new record has it

    class Meta:
        model = ApiKey
        fields = ["id", "name", "prefix", "scopes", "revoked", "created_at", "key"]

    def create(self, validated_data: dict[str, Any]) -> ApiKey:
        record = ApiKey(**validated_data)
        record.key = record.generate()  # type: ignore[attr-defined]
        record.save()
        return record


class UserSerializer(CheckedSerializer):
    groups = serializers.SlugRelatedField("name", queryset=Group.objects.all(), many=True, required=False)

    class Meta:
        model = User
        fields = ["id", "username", "email", "is_active", "groups"]

    def create(self, validated_data: dict[str, Any]) -> User:
        groups = validated_data.pop("groups", [])
        user = User.objects.create_user(**validated_data, is_staff=True)
        user.groups.set(groups)
        return user


class Secrets(RecordViewSet):
    """Secrets that tools use. A value can be written and never read."""

    queryset = Secret.objects.order_by("pk")
    serializer_class = SecretSerializer
    read_scope = "admin"


class Keys(RecordViewSet):
    """API keys."""

    queryset = ApiKey.objects.order_by("pk")
    serializer_class = KeySerializer
    read_scope = "admin"
    shown_once = "key"


class Users(RecordViewSet):
    """The people who may sign in."""

    queryset = User.objects.order_by("pk")
    serializer_class = UserSerializer
    read_scope = "admin"
