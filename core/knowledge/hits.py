"""What a search gives. Like `citations`, `verdict` and `words`, this is plain Python that rules may import."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    """A document that a reply was answered from."""

    document: str
    title: str
    url: str | None


@dataclass(frozen=True)
class Quote:
    source: Source
    text: str


@dataclass(frozen=True)
class Hit:
    """A passage that a search found."""

    number: int  # from 1, best first; what a model cites
    passage: int  # its row
    knowledge: str  # the base's slug
    document: str  # the document's id
    document_row: int  # unlike the id, never used again after a deletion
    title: str
    url: str | None
    headings: tuple[str, ...]
    page: int | None
    text: str
    excerpt: str  # the part of `text` that matches best, of at most 900 bytes
    score: float
    words: float  # BM25 for the question alone, where about 1 means all of its words
    meaning: float | None  # the cosine with the question alone
    coverage: float  # the share of the question's subject that it mentions, by rarity
    calibrated: bool  # whether `meaning` is the built-in model's, whose scale is known

    @property
    def label(self) -> str:
        """What to call it in a list of choices."""
        return self.headings[-1] if self.headings else self.title

    @property
    def source(self) -> Source:
        return Source(self.document, self.title, self.url)
