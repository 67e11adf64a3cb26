"""The base of REST views that take files, or a body past the usual limit."""

import hashlib
import io
from typing import Any

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from rest_framework import parsers
from rest_framework.request import Request

from core.api.authentication import JsonParser
from core.api.middleware import FRAMING_BYTES, too_large
from core.api.views import ApiView
from core.errors import Refusal, TooLarge
from core.jsonutil import dumps

MULTIPART = "multipart/form-data"


class ParsedForm(parsers.MultiPartParser):
    """Hands over the form that `UploadView.initial` has read."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        plain = parser_context["request"]._request
        return parsers.DataAndFiles(plain.POST, plain.FILES)


class UploadView(ApiView):
    """Takes up to `max_body_bytes` from a caller who holds `write_scope`; `core.api.middleware` enforces both.

    JSON is in `request.data` as usual. A form's fields are in `request.POST` and its files in
    `request.FILES`, where large ones wait on disk.
    """

    max_body_bytes: int = settings.REPERTORY_MAX_DOCUMENT_BYTES
    max_json_bytes: int | None = None  # a lower limit for a body that is no form, and so is held in memory
    parser_classes = [JsonParser, ParsedForm]

    @property
    def is_form(self) -> bool:
        return self.request._request.content_type == MULTIPART

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        # Django's `body` has one limit for the whole site, and skips it for a body that is already set.
        plain = request._request
        if self.is_form:
            plain._body = _form_summary(plain)
        else:
            limit = self.max_json_bytes or self.max_body_bytes
            plain._body = plain.read(limit + FRAMING_BYTES + 1)
            if len(plain._body) > limit + FRAMING_BYTES:
                raise too_large(limit)
            plain._stream = io.BytesIO(plain._body)
        super().initial(request, *args, **kwargs)


def _form_summary(request: HttpRequest) -> bytes:
    """What an Idempotency-Key is checked against. The raw body will not do: a retry has a new boundary."""
    try:
        fields = list(request.POST.lists())
    except TooManyFilesSent:
        raise TooLarge(f"A request may hold {settings.DATA_UPLOAD_MAX_NUMBER_FILES:,} files.") from None
    except MultiPartParserError as error:
        raise Refusal(f"The form cannot be read: {error}") from None
    digests = []
    for field, files in request.FILES.lists():
        for file in files:
            digest = hashlib.sha256()
            for chunk in file.chunks():
                digest.update(chunk)
            file.seek(0)
            digests.append([field, file.name, digest.hexdigest()])
    return dumps([fields, digests]).encode()
