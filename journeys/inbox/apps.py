from django.apps import AppConfig


class InboxConfig(AppConfig):
    name = "journeys.inbox"
    label = "desk"  # as released
