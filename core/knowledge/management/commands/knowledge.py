import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from core import commands
from core.knowledge import documents, reading, runs
from core.knowledge.models import Document, KnowledgeBase
from core.knowledge.schema import DocumentShape, KnowledgeShape, SearchRequest, Status
from core.knowledge.search import search
from core.runs.models import Status as RunStatus
from core.runs.wakeups import Wakeup, courier
from core.runs.worker import Worker, living_workers
from core.schema import parse

POLL_SECONDS = 0.5


class Command(commands.Command):
    help = "Add documents to a knowledge base, or search it."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="add or replace documents, and wait until they are indexed")
        add.add_argument("slug", help="the knowledge base, which is made if need be")
        add.add_argument(
            "sources", nargs="+", metavar="PATH_OR_URL", help="files, folders, pages and sitemaps"
        )
        find = actions.add_parser("search", help="show the passages that best match a question")
        find.add_argument("slug")
        find.add_argument("query")

    def handle(self, action: str, slug: str, **options: Any) -> None:
        if action == "add":
            self.add(slug, options["sources"])
        else:
            self.search(slug, options["query"])

    def search(self, slug: str, query: str) -> None:
        hits = search([documents.base_named(slug)], parse(SearchRequest, {"query": query}).query)
        for hit in hits:
            self.stdout.write(
                f"{hit.score:.2f}  {' / '.join([hit.document, *hit.headings])}\n{hit.excerpt}\n\n"
            )
        if not hits:
            self.stdout.write("Nothing was found.")

    def add(self, slug: str, sources: list[str]) -> None:
        addresses = [parse(DocumentShape, {"url": source}) for source in sources if "://" in source]
        files = self.files_by_id([Path(source) for source in sources if "://" not in source])
        base, is_new = KnowledgeBase.objects.get_or_create(slug=parse(KnowledgeShape, {"slug": slug}).slug)
        if is_new:
            self.stdout.write(f"Made the knowledge base '{slug}'.")
        began = timezone.now()
        problems = []
        for key, path in files.items():
            try:
                with path.open("rb") as file:
                    documents.add_file(base, file, path.name, key=key)
            except OSError as error:
                problems.append(f"{path}: {error.strerror}")
        documents.add(base, addresses)
        status = self.follow(base)
        failed = documents.listed(base).filter(state=Document.State.FAILED, updated_at__gte=began)
        problems += [f"{document.key}: {document.error}" for document in failed]
        self.stdout.write(
            f"'{slug}' has {status.documents - status.failed:,} documents and {status.passages:,} passages."
        )
        if problems:
            raise CommandError("\n".join(["These were not added:", *problems]))

    def files_by_id(self, paths: list[Path]) -> dict[str, Path]:
        """A file's id is its name, or its path within the folder that was given."""
        found: dict[str, Path] = {}
        for path in paths:
            if not path.exists():
                raise CommandError(f"Nothing was added: there is no file or folder {path}.")
            files = self.walk(path) if path.is_dir() else [(path.name, path)]
            for key, file in files:
                if found.setdefault(key, file) != file:
                    raise CommandError(
                        f"Nothing was added: {found[key]} and {file} would both be '{key}'. "
                        "Give the folder that holds both."
                    )
        return found

    def walk(self, folder: Path) -> Iterator[tuple[str, Path]]:
        """Without hidden files, and the lock files that Word leaves beside an open document."""
        for file in sorted(folder.rglob("*")):
            inside = file.relative_to(folder)
            if not file.is_file() or any(part.startswith((".", "~$", "__MACOSX")) for part in inside.parts):
                continue
            if file.suffix.lower() in reading.SUFFIXES:
                yield inside.as_posix(), file
            else:
                self.stdout.write(f"Skipped {file}: files of this type are not read.")

    def follow(self, base: KnowledgeBase) -> Status:
        shown = ""
        while (status := runs.status(base)).pending:
            done = status.documents - status.pending
            line = f"{done:,} of {status.documents:,} documents, {status.passages:,} passages"
            if status.model:
                line += f", {status.embedded:,} embedded"
            if status.error:
                line += f". Waiting to try again: {status.error}"
            if line != shown:
                self.stdout.write(f"\r{line}\x1b[K" if sys.stdout.isatty() else f"{line}\n", ending="")
                self.stdout.flush()
                shown = line
            self.keep_going(base)
            time.sleep(POLL_SECONDS)
        if shown and sys.stdout.isatty():
            self.stdout.write("")
        return status

    def keep_going(self, base: KnowledgeBase) -> None:
        """With no server up, nobody sweeps for a run that an earlier command left behind."""
        run = base.run
        if run is None or run.status == RunStatus.SUCCEEDED:
            runs.wake(base)
        elif run.status in (RunStatus.PAUSED, RunStatus.FAILED, RunStatus.CANCELLED):
            raise CommandError(f"The documents are stored, but the indexing run is {run.status}. {run.error}")
        elif courier.local and not living_workers().exists():
            Worker(1).handle(Wakeup.of(run), take_over=True)
