from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import JavaScriptCatalog, set_language

from core.pages import bundles, views

pages = [
    path("start/", views.start, name="start"),
    path("bundles/", bundles.bundles_page, name="bundles-page"),
    path("bundles/export/", bundles.export, name="bundle-export"),
    path("account/password/", views.password, name="set-password"),
    path("i18n/language/", set_language, name="set_language"),
    path(
        "i18n/catalog.js",
        login_not_required(JavaScriptCatalog.as_view(packages=["core"])),
        name="javascript-catalog",
    ),
]
