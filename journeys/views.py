"""The chat page."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from core.access.principals import principal_of, readable_run
from core.llm.targets import choose
from core.pages.shell import page, render_page
from journeys import runs
from journeys.models import Agent, Session
from journeys.rules import language

STARTERS = 4


def starters(agent: Agent, spoken: str) -> list[str]:
    """Something to try: an example of each of the first journeys, in the visitor's script if there is one."""
    published = agent.journeys.exclude(published=None).select_related("published")[:STARTERS]
    by_journey = []
    for row in published:
        document = row.published.content if row.published else {}
        public = [text for text in document.get("examples", []) if text not in document.get("private", [])]
        in_their_language = [text for text in public if language.detect(text) == spoken[:2]]
        by_journey.append(in_their_language or public)
    # Each journey's first example, then each one's second, and so on.
    in_turn = [examples[rank] for rank in range(STARTERS) for examples in by_journey if rank < len(examples)]
    return in_turn[:STARTERS]


@page("read")
def chat(request: HttpRequest, slug: str = "", id: UUID | None = None) -> HttpResponse:
    principal = principal_of(request)
    agents = list(Agent.objects.all())
    run = readable_run(principal, id, runs.KIND) if id else None
    if run:
        slug = run.subject
    agent = next((each for each in agents if slug in ("", each.slug)), None)
    if slug and not (agent or run):
        runs.find_agent(slug)  # raises, naming the nearest
    config = {
        "agent": agent.slug if agent else slug,
        "session": run and str(run.id),
        "greeting": language.pick(agent.greeting, get_language(), agent.language) if agent else "",
        "starters": starters(agent, get_language()) if agent else [],
        "mayAnswer": principal.can("operate"),
        "readOnly": not (principal.can("chat") and (not run or run.owner == principal.name)),
    }
    recent = Session.objects.filter(agent=config["agent"], run__owner=principal.name, trial=False)[:6]
    model = choose("writing", agent.models.get("writing")) if agent else None
    return render_page(
        request,
        "journeys/chat.html",
        _("Chat"),
        agents=agents,
        agent=agent,
        config=config,
        recent=recent,
        model=model,
    )
