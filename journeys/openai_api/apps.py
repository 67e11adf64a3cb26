from django.apps import AppConfig


class OpenAiApiConfig(AppConfig):
    name = "journeys.openai_api"
    label = "front"  # its tables and migrations were released under this label
