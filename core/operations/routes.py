from django.urls import path

from core.operations.api import Metrics

pages = [path("metrics", Metrics.as_view(), name="metrics")]
