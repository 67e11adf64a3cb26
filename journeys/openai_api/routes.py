from django.urls import path

from journeys.openai_api import api, chat_completions, responses
from journeys.openai_api.cors import with_cors

asgi_middleware = [with_cors]
pages = [
    path("v1/models", api.Models.as_view(), name="openai-models"),
    path("v1/models/<str:slug>", api.Model.as_view(), name="openai-model"),
    path("v1/chat/completions", chat_completions.Completions.as_view(), name="openai-chat-completions"),
    path("v1/responses", responses.Responses.as_view(), name="openai-responses"),
    path("v1/responses/<str:response_id>", responses.OneResponse.as_view(), name="openai-response"),
]
