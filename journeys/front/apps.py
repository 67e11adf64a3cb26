from django.apps import AppConfig


class FrontConfig(AppConfig):
    name = "journeys.front"
