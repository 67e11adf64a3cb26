from django.apps import AppConfig


class PrivateConfig(AppConfig):
    name = "core.private"
