from django.urls import path

from core.access import signin
from core.accounts import api
from core.api.records import record_routes

api_routes = [
    *record_routes("secrets", api.SecretSerializer, read="admin", write="admin"),
    *record_routes("keys", api.KeySerializer, read="admin", write="admin"),
    *record_routes("users", api.UserSerializer, read="admin", write="admin"),
]
pages = [path("signin/<str:token>", signin.sign_in, name="signin")]
