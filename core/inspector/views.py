from uuid import UUID

from django.http import HttpRequest, HttpResponse

from core.access.principals import principal_of, readable_run
from core.inspector.describing import label_of
from core.inspector.forks import can_fork
from core.jsonutil import shorten
from core.pages.shell import page, render_page
from core.runs.kinds import KINDS, page_of
from core.runs.models import Opening


@page("read")
def inspector(request: HttpRequest, id: UUID) -> HttpResponse:
    principal = principal_of(request)
    run = readable_run(principal, id)
    kind = KINDS.get(run.kind)
    openings = Opening.objects.only("source", "offset")
    setup = {
        "id": str(run.id),
        "events": run.event_count,
        "mayControl": principal.can("operate") or (principal.can("run") and run.owner == principal.name),
        "mayAnswer": principal.can("operate"),
        "mayFork": bool(kind and can_fork(run) and principal.can("run")),
        "mayEdit": principal.can("author") and bool(run.definition_id),
        "hasCurrent": bool(kind and kind.forking.current),
    }
    return render_page(
        request,
        "core/inspector.html",
        shorten(str(run), 60),
        run=run,
        label=label_of(run.kind),
        own_page=page_of(run) if kind and kind.url else None,
        origin=openings.filter(run=run, source__isnull=False).first(),
        forks=openings.filter(source=run)[:20],
        tabs=kind.inspector_tabs if kind else (),
        setup=setup,
    )
