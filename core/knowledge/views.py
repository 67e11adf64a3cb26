from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from core.access.principals import principal_of
from core.knowledge import documents, reading, runs
from core.knowledge.bundles import fits_an_export
from core.knowledge.models import KnowledgeBase, Unanswered
from core.pages.shell import page, render_page


@page("read")
def bases_page(request: HttpRequest) -> HttpResponse:
    bases = [(base, runs.status(base)) for base in KnowledgeBase.objects.all()]
    return render_page(request, "knowledge/bases.html", _("Knowledge"), bases=bases)


@page("read")
def base_page(request: HttpRequest, slug: str) -> HttpResponse:
    base = documents.base_named(slug)
    return render_page(
        request,
        "knowledge/base.html",
        str(base),
        base=base,
        is_exported=fits_an_export(base),
        suffixes=",".join(reading.SUFFIXES),
        megabytes=settings.REPERTORY_MAX_DOCUMENT_BYTES // 2**20,
        options={"slug": base.slug, "mayEdit": principal_of(request).can("author")},
    )


@page("read")
def unanswered_page(request: HttpRequest) -> HttpResponse:
    return render_page(
        request,
        "knowledge/unanswered.html",
        _("Unanswered questions"),
        agents=Unanswered.objects.values_list("agent", flat=True).distinct().order_by("agent"),
        options={
            "bases": [[base.slug, str(base)] for base in KnowledgeBase.objects.all()],
            "mayEdit": principal_of(request).can("author"),
        },
    )
