"""Questions that an agent could not answer, until an author answers or dismisses them."""

from collections.abc import Sequence
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Max, QuerySet

from core.errors import NotFound, Refusal
from core.jsonutil import clean_text, digest, shorten
from core.knowledge import documents, word_index, words
from core.knowledge.models import Document, KnowledgeBase, Unanswered
from core.knowledge.schema import AnswerRequest, DocumentShape, Question
from core.matching import lexical
from core.runs.context import Step
from core.runs.kinds import page_of

MAX_CHARACTERS = 1000


def record_unanswered(step: Step, key: str, agent: str, slugs: Sequence[str], question: str) -> None:
    """Stored with the step's commit. A replay or a fork does not count the question again."""
    if step.replaying:
        return
    question = shorten(clean_text(" ".join(question.split())), MAX_CHARACTERS)
    row = Unanswered(
        id=step.id_for(key),
        run_id=step.run.id,
        agent=agent,
        bases=list(slugs),
        question=question,
        wording=digest(sorted(words.query_terms(question)) or lexical.words(question)),
    )
    step.write(lambda: Unanswered.objects.bulk_create([row], ignore_conflicts=True))


def withdraw_unanswered(step: Step, key: str) -> None:
    """The customer has since chosen one of the titles that were offered."""
    step.write(lambda: Unanswered.objects.filter(id=step.id_for(key)).delete())


def groups(agent: str = "") -> QuerySet:
    """Questions of one wording count as one. The most often asked come first."""
    rows = Unanswered.objects.all()
    if agent:
        rows = rows.filter(agent=agent)
    counted = rows.values("agent", "wording").annotate(count=Count("id"), last_asked=Max("created_at"))
    return counted.order_by("-count", "-last_asked")


def describe(group: dict) -> Question | None:
    """None if it has just been answered or erased."""
    rows = Unanswered.objects.filter(agent=group["agent"], wording=group["wording"])
    latest = rows.select_related("run").defer("run__state").order_by("-created_at").first()
    if latest is None:
        return None
    return Question(
        id=str(latest.id),
        agent=latest.agent,
        question=latest.question,
        count=group["count"],
        last_asked=group["last_asked"],
        run=str(latest.run_id),
        page=page_of(latest.run),
        knowledge=latest.bases,
    )


def _question(id: UUID) -> Unanswered:
    if question := Unanswered.objects.filter(id=id).first():
        return question
    raise NotFound("There is no such question. It may have been answered already.")


def dismiss(id: UUID) -> None:
    question = _question(id)
    Unanswered.objects.filter(agent=question.agent, wording=question.wording).delete()


@transaction.atomic
def answer(id: UUID, given: AnswerRequest) -> tuple[KnowledgeBase, str]:
    """Make the answer a document. Returns its base and its id."""
    question = _question(id)
    slug = given.knowledge or next(iter(question.bases), None)
    if slug is None:
        raise Refusal("The agent searched no knowledge base. Name one in 'knowledge'.")
    base = documents.base_named(slug)
    dismiss(id)
    document = DocumentShape(
        id=f"answer-{id.hex[:12]}", title=given.title or question.question, text=given.answer
    )
    documents.add(base, [document])
    if document.title == DocumentShape(title=question.question, text=given.answer).title:
        base.documents.filter(key=document.key).update(asked_in=question.run_id)
    return base, document.key


def erase_titles(answers: QuerySet[Document]) -> None:
    """An answer is the author's, and stays. Its title is a customer's words, and gives way to its own first ones."""
    erased = list(answers.filter(key__isnull=False))
    for answer in erased:
        title = shorten(words.prose(answer.text), 60)
        documents.add(answer.base, [DocumentShape(id=answer.key, title=title, text=answer.text)])
    if erased:
        word_index.forget_deleted()
