import uuid
from typing import Any

from django.db import models, transaction
from django.utils.translation import gettext_lazy as _

from core import db
from core.runs.models import Run


class KnowledgeBase(models.Model):
    """A set of documents. Whoever changes its documents or passages locks this row first."""

    slug = models.CharField(
        _("slug"), max_length=100, unique=True, help_text=_("What agents and tools call it, such as 'help'.")
    )
    name = models.CharField(_("name"), max_length=200, blank=True)
    refresh_hours = models.FloatField(
        _("hours between refreshes"),
        null=True,
        blank=True,
        help_text=_("How often documents at addresses are fetched again. Leave it empty for never."),
    )
    run = models.ForeignKey(Run, models.SET_NULL, null=True, editable=False, related_name="+")
    error = models.TextField(blank=True, editable=False)  # why embedding is held up
    # Totals for BM25.
    passage_count = models.IntegerField(default=0, editable=False)
    word_count = models.BigIntegerField(default=0, editable=False)
    # Vectors can be compared only within a space. A new model, or a new size, starts another.
    embedder = models.TextField(blank=True, editable=False)
    dimensions = models.IntegerField(default=0, editable=False)  # 0 until the first vector is stored
    space = models.UUIDField(default=uuid.uuid4, editable=False)
    generation = models.IntegerField(default=1, editable=False)  # counts the spaces

    class Meta:
        verbose_name = _("knowledge base")
        verbose_name_plural = _("knowledge bases")
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.name or self.slug

    @transaction.atomic
    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        # Or the indexing run could store passages after Django has listed those to delete.
        KnowledgeBase.objects.select_for_update().filter(id=self.id).first()
        return super().delete(*args, **kwargs)

    def locked(self) -> "KnowledgeBase":
        """The row as it is now, held until the transaction ends."""
        return KnowledgeBase.objects.select_for_update(no_key=True).get(id=self.id)


class Document(models.Model):
    class Origin(models.TextChoices):
        TEXT = "text"
        FILE = "file"
        URL = "url"
        SITEMAP = "sitemap"  # an address that a sitemap listed

    class State(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        FAILED = "failed"  # the passages of its last good version stay
        DELETED = "deleted"  # hidden at once; the indexing run clears it away

    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="documents", db_index=False)
    key = models.CharField(max_length=500, null=True)  # noqa: DJ001  (its public id; a deleted one has none)
    origin = models.CharField(max_length=10, choices=Origin)
    declared = models.BooleanField(default=False)  # by a bundle, so a later bundle may remove it
    state = models.CharField(max_length=10, choices=State, default=State.UNREAD)
    revision = models.IntegerField(default=0)  # rises with each replacement, so stale work is dropped
    error = models.TextField(blank=True)
    given_title = models.CharField(max_length=200, blank=True)
    title = models.CharField(max_length=500, blank=True)  # the one given, else the one found, else its id
    url = models.TextField(blank=True)
    checksum = models.CharField(max_length=64, blank=True)
    updated_at = models.DateTimeField()
    asked_in = models.UUIDField(null=True)  # the run whose customer's question is its title
    text = models.TextField(blank=True)  # last, so that SQLite reaches the other columns without reading it

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        constraints = [models.UniqueConstraint(fields=["base", "key"], name="knowledge_one_document_a_key")]
        indexes = [
            models.Index(fields=["base", "state"], name="knowledge_document_state"),
            models.Index(fields=["asked_in"], name="knowledge_document_asked"),
        ]

    def __str__(self) -> str:
        return self.title


class Upload(models.Model):
    """A file's bytes, kept until they have been read."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True)
    name = models.TextField()
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class Passage(models.Model):
    """A section, or a piece of a long one.

    Migration 0002 indexes `words`. On SQLite it does so by triggers, which are lost whenever Django
    rebuilds the table: a migration that alters this model must make them again.
    """

    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="passages", db_index=False)
    document = models.ForeignKey(Document, models.CASCADE, related_name="passages")
    generation = models.IntegerField(default=0)  # below its base's, it has yet to be embedded
    position = models.IntegerField()
    page = models.IntegerField(null=True)
    checksum = models.CharField(max_length=64)
    headings = db.Document(default=list)  # below the document's title
    words = models.TextField()
    text = models.TextField()

    class Meta:
        verbose_name = _("passage")
        verbose_name_plural = _("passages")
        indexes = [models.Index(fields=["base", "generation", "document"], name="knowledge_passage_pending")]

    def __str__(self) -> str:
        return self.text[:60]


class Term(models.Model):
    """How many passages hold a word. PostgreSQL does not count that, and SQLite does so only slowly."""

    word = models.CharField(max_length=80, primary_key=True)  # as in `Passage.words`
    base = models.ForeignKey(KnowledgeBase, models.CASCADE, related_name="+")
    passages = models.IntegerField()

    def __str__(self) -> str:
        return self.word


class Window(models.Model):
    """The embedding of a stretch of a passage. Within a space, rows are committed in the order of their ids."""

    passage = models.ForeignKey(Passage, models.CASCADE, related_name="windows")
    space = models.UUIDField()
    start = models.IntegerField()
    end = models.IntegerField()
    vector = models.BinaryField()  # 16-bit floats

    class Meta:
        indexes = [models.Index(fields=["space", "id"], name="knowledge_window_space")]

    def __str__(self) -> str:
        return f"{self.start}-{self.end}"


class Unanswered(models.Model):
    """One time that an agent could not answer. It holds a customer's words, so it is deleted with its run."""

    id = models.UUIDField(primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    agent = models.CharField(max_length=100)
    bases = db.Document(default=list)  # the slugs of those that were searched
    question = models.TextField()
    wording = models.CharField(max_length=64)  # the same for questions that differ only in small words
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["agent", "wording"], name="knowledge_unanswered_wording")]

    def __str__(self) -> str:
        return self.question[:60]
