"""The base of every REST view."""

import functools
import hashlib
import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from django.db import IntegrityError, transaction
from pydantic import BaseModel
from rest_framework import negotiation
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.access import principals, receipts
from core.access.models import Receipt, fingerprint
from core.jsonutil import dumps
from core.schema import parse

M = TypeVar("M", bound=BaseModel)


class AlwaysJson(negotiation.DefaultContentNegotiation):
    """Never refuses an `Accept` header. A view that also offers another format reads the header itself."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class ApiView(APIView):
    """Reads need `read_scope` and writes `write_scope`; None lets in anyone who is signed in."""

    read_scope: str | None = "read"
    write_scope: str | None = "admin"
    idempotent_posts = True  # False for a POST that changes nothing, or that is too slow for a transaction
    content_negotiation_class = AlwaysJson

    @property
    def principal(self) -> principals.Principal:
        return self.request.auth or principals.Principal()

    def body(self, shape: type[M]) -> M:
        return parse(shape, self.request.data)

    def check_permissions(self, request: Request) -> None:
        if request.method in SAFE_METHODS:
            self.principal.require(self.read_scope)
        else:
            self.principal.require(self.write_scope)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        self.raw_body = request._request.body
        super().initial(request, *args, **kwargs)
        # The framework looks the handler up after this, so every `post` gets idempotency and `after_post`.
        if request.method == "POST" and (post := getattr(self, "post", None)):
            self.__dict__["post"] = functools.partial(self._post, post)

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response = super().finalize_response(request, response, *args, **kwargs)
        if isinstance(response, Response):
            response.add_post_render_callback(self._let_go)
        return response

    def _let_go(self, response: Any) -> None:
        """The view, request and response refer to each other. Left so, they cost the garbage collector dearly."""
        response.renderer_context = None
        self.request.parser_context = {}
        self.__dict__.clear()

    def _post(self, post: Callable[..., Response], request: Request, **kwargs: Any) -> Response:
        key = request.META.get("HTTP_IDEMPOTENCY_KEY")
        work = functools.partial(post, request, **kwargs)
        if key and self.idempotent_posts:
            return self.after_post(self._once(key, work))
        return self.after_post(work())

    def after_post(self, response: Response) -> Response:
        """Waiting belongs here: it runs after the commit, for a repeated request too."""
        return response

    def customer_in(self, response: Response) -> str:
        """The customer whose data a POST's reply holds, if it is not about a run. Its receipt is erased with them."""
        return ""

    def _once(self, key: str, work: Callable[[], Response]) -> Response:
        """The effect and its receipt are committed together, so a retry finds both or neither."""
        name = fingerprint(f"{self.principal.name}\n{key}")
        body = self.request.path_info.encode() + b"\n" + self.raw_body
        # Salted with the key, which is not stored: a short body, such as a PIN, could be guessed from its digest.
        digest = hmac.new(key.encode(errors="replace"), body, "sha256").hexdigest()
        with transaction.atomic():
            try:
                with transaction.atomic():
                    receipt = Receipt.objects.create(key=name, request=digest)
            except IntegrityError:
                receipt = Receipt.objects.get(key=name)
            else:
                response = work()
                self._fill(receipt, response)
                return response
        unsalted = hashlib.sha256(body).hexdigest()  # as release 1.0.0 stored it
        if receipt.request == unsalted:
            digest = unsalted
        reply = receipts.stored_reply(receipt, digest)
        return Response(reply, receipt.status, headers={"Idempotent-Replayed": "true"})

    def _fill(self, receipt: Receipt, response: Response) -> None:
        receipt.status = response.status_code
        receipt.body = dumps(response.data)
        created_id = response.data.get("id") if isinstance(response.data, dict) else None
        receipt.run = receipts.run_among(created_id, self.kwargs.get("id"))
        if customer := self.customer_in(response):
            receipt.customer = fingerprint(customer)
        receipt.save(force_update=True)
