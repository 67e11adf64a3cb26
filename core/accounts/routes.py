from django.urls import path

from core.access import signin
from core.accounts import api
from core.api.records import Router

router = Router()
router.register("secrets", api.Secrets)
router.register("keys", api.Keys)
router.register("users", api.Users)

api_routes = router.urls
pages = [path("signin/<str:token>", signin.sign_in, name="signin")]
