"""The shapes of bundles and requests, and of the API's replies."""

from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import pydantic
from pydantic import AfterValidator, BaseModel, Field, StringConstraints

from core.api.params import Message
from core.jsonutil import clean_text, digest
from core.schema import Shape, Slug, Title

MAX_ID_CHARACTERS = 500
MAX_RESULTS = 50


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("an address begins with https:// or http://")
    if parts.username:
        raise ValueError("an address is shown to customers, so it cannot hold a user name or a password")
    return url


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


DocumentId = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_ID_CHARACTERS)
]
Address = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=2000), AfterValidator(_web_address)
]
Text = Annotated[str, AfterValidator(_not_blank)]
DocumentTitle = Annotated[str, AfterValidator(lambda title: " ".join(title.split())[:200])]


class DocumentShape(Shape):
    """A text, or an address to fetch. With both, the text is used and the address is what sources link to."""

    id: DocumentId | None = None
    title: DocumentTitle = ""
    text: Text | None = None
    url: Address | None = None

    @pydantic.field_validator("title", mode="before")
    @classmethod
    def _no_title(cls, title: Any) -> Any:
        return "" if title is None else title

    @pydantic.field_validator("url", mode="before")
    @classmethod
    def _no_address(cls, url: Any) -> Any:
        return None if url == "" else url

    @pydantic.model_validator(mode="after")
    def _has_content(self) -> "DocumentShape":
        if not self.text and not self.url:
            raise ValueError("a document needs 'text' or 'url'")
        return self

    @property
    def key(self) -> str:
        if self.id:
            return self.id
        if self.url and not self.text and len(self.url) <= MAX_ID_CHARACTERS:
            return self.url
        return digest([self.title, self.url, self.text])[:16]


class DocumentList(pydantic.RootModel[list[DocumentShape]]):
    pass


class FileFields(Shape):
    id: Annotated[DocumentId, AfterValidator(clean_text)] | None = None
    title: Annotated[DocumentTitle, AfterValidator(clean_text)] = ""


class KnowledgeShape(Shape):
    slug: Slug
    name: Title = ""
    refresh_hours: float | None = Field(None, gt=0, le=100_000)
    documents: list[DocumentShape] | None = None  # left out, it changes none


class SearchRequest(Shape):
    query: Message
    history: list[str] = Field(
        [], max_length=1000, description="The customer's earlier messages, oldest first."
    )
    limit: int = Field(5, ge=1, le=MAX_RESULTS)


class AnswerRequest(Shape):
    answer: Text
    title: Title = Field("", description="By default the question, which may hold a customer's details.")
    knowledge: Slug | None = Field(None, description="By default the first that the agent searched.")


class Status(BaseModel):
    documents: int
    passages: int
    pending: int = Field(description="Documents that are not yet read, or lack vectors.")
    failed: int
    embedded: int = Field(description="Passages that the embedding model has been through.")
    model: str | None = Field(description="The embedding model. Without one, search goes by words.")
    error: str | None = Field(description="Why embedding is held up. It is tried again by itself.")
    run: str | None = Field(description="The latest indexing run.")


class DocumentReply(BaseModel):
    id: str
    title: str
    url: str | None
    origin: Literal["text", "file", "url", "sitemap"]
    state: Literal["pending", "ready", "failed"]
    error: str | None
    passages: int
    updated_at: datetime


class DocumentDetail(DocumentReply):
    text: str | None = Field(description="As it was given, if it was given as text.")


class PassageReply(BaseModel):
    headings: list[str]
    page: int | None
    text: str


class Accepted(BaseModel):
    documents: list[DocumentReply]


class Result(PassageReply):
    document: str
    title: str
    url: str | None
    score: float
    words: float = Field(description="How much of the query's wording it has: about 1 for all.")
    meaning: float | None = Field(description="The cosine of its nearest vector, where it has any.")


class SearchReply(BaseModel):
    results: list[Result]
    verdict: Literal["answer", "offer", "nothing"] = Field(
        description="What an agent with no model would do."
    )


class Question(BaseModel):
    id: str
    agent: str
    question: str
    count: int
    last_asked: datetime
    run: str = Field(description="The latest conversation that asked it.")
    page: str = Field(description="Where to read that conversation.")
    knowledge: list[str]
