"""What an import is asked for, and fetching what its source has."""

from typing import Annotated, Any

import pydantic
from django.conf import settings

from core import background
from core.access.secrets import fill_secrets
from core.errors import Refusal
from core.formats.reading import read_large
from core.jsonutil import JsonObject, clean
from core.schema import Shape
from core.tools import network
from core.tools.http import Address, with_secrets
from core.tools.importers import openapi
from core.tools.importers.found import Found, FoundTool
from core.tools.mcp.servers import Server
from core.tools.specs import ToolError


class Import(Shape):
    prefix: Annotated[str, pydantic.StringConstraints(pattern=r"^[\w-]*$", max_length=30)] = ""
    only: list[str] | None = None  # names, with or without the prefix
    dry_run: bool = False

    def find(self) -> Found:
        raise NotImplementedError


class McpImport(Server, Import):
    def find(self) -> Found:
        from core.tools.mcp.client import list_tools  # the SDK is slow to import

        found = Found()
        where = self.model_dump(include=set(Server.model_fields), exclude_defaults=True)
        for tool in list_tools(self):
            reads_only = bool(tool.annotations and tool.annotations.read_only_hint)
            found.add(
                FoundTool(
                    name=tool.name,
                    description=(tool.description or tool.title or "").strip(),
                    parameters=tool.input_schema,
                    idempotent=reads_only or None,
                    mcp=where | {"tool": tool.name},
                )
            )
        return found


class OpenApiImport(Import):
    url: Address | None = None
    document: JsonObject | str | None = None
    base_url: Address | None = None
    headers: dict[str, str] = {}
    query: dict[str, str] = {}

    @pydantic.model_validator(mode="after")
    def _one_way(self) -> "OpenApiImport":
        if bool(self.url) == bool(self.document):
            raise ValueError("give either the document's 'url' or the 'document' itself")
        return self

    def find(self) -> Found:
        document: Any = self.document
        found_at = ""
        if self.url:
            document, found_at = self._download()
        if isinstance(document, str):
            document = read_large(document)
        return openapi.tools_of(
            openapi.Api(document, found_at, self.base_url or "", self.headers, self.query)
        )

    def _download(self) -> tuple[str, str]:
        def get(headers: dict[str, str]) -> network.Fetched:
            request = network.fetch("GET", url, headers, limit=settings.REPERTORY_MAX_DOCUMENT_BYTES)
            return background.wait(background.submit(request))

        hide: list[str] = []
        try:
            url = with_secrets(str(self.url), hide)
            reply = get({})  # the headers are the API's, and a public document may be kept anywhere
            if reply.status in (401, 403) and self.headers:
                reply = get({name: fill_secrets(value, hide) for name, value in self.headers.items()})
        except (ToolError, LookupError) as error:
            raise Refusal(clean(f"The document could not be fetched. {error}", hide)) from None
        if reply.status >= 400:
            raise Refusal(f"The document could not be fetched: HTTP {reply.status}.")
        # The tools' addresses may be made from this one, so it must not hold a secret.
        if url != self.url:
            return reply.text, str(self.url)
        return reply.text, reply.url
