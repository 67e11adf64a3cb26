from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from core import commands
from core.bundles.loading import load_examples
from core.management.commands.load import naming_errors, read_file
from journeys.models import Agent
from journeys.rehearsals import files, junit, runner, stored
from journeys.runs import find_agent


class Command(commands.Command):
    help = "Run saved conversation tests. Exits 1 if any fails."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "names", nargs="*", metavar="FILE", help="bundles to rehearse; they are not stored"
        )
        parser.add_argument("--agent", metavar="SLUG", help="only this agent's rehearsals")
        parser.add_argument("--drafts", action="store_true", help="test the drafts, not what is published")
        parser.add_argument("--junit", metavar="FILE", type=Path, help="write a JUnit XML report")

    def handle(
        self, names: list[str], agent: str | None, drafts: bool, junit: Path | None, **options: Any
    ) -> None:
        if names and drafts:
            raise CommandError("--drafts is for stored rehearsals; a file's journeys are tested as they are.")
        load_examples()
        outcomes = []
        rehearsed = self.from_files(names, agent) if names else self.from_database(agent, drafts)
        for outcome in rehearsed:
            outcomes.append(outcome)
            self.show(outcome)
        failed = sum(not outcome.passed for outcome in outcomes)
        if outcomes:
            self.stdout.write(f"{len(outcomes) - failed} passed, {failed} failed.")
        else:
            self.stdout.write("There are no rehearsals.")
        if junit:
            self.write_report(junit, outcomes)
        if failed:
            raise SystemExit(1)

    def from_files(self, names: list[str], agent: str | None) -> Iterator[runner.Outcome]:
        sources = [(name, read_file(name)) for name in names]
        loaded = []
        with transaction.atomic():
            for name, source in sources:
                with naming_errors(name):
                    loaded += files.load(source)
            cases = [case for case in files.cases(loaded) if agent in (None, case.rehearsal.agent)]
            transaction.set_rollback(True)
        if not cases:
            raise CommandError(f"There is nothing to rehearse in {', '.join(names)}.")
        yield from runner.rehearse_all(cases)

    def from_database(self, slug: str | None, drafts: bool) -> Iterator[runner.Outcome]:
        agents = [find_agent(slug)] if slug else Agent.objects.exclude(rehearsals=None)
        for agent in agents:
            yield from stored.run(agent, drafts, [])
            for each in stored.summary(agent, drafts)["coverage"]:
                taken = each["transitions"] - len(each["uncovered"])
                self.stdout.write(
                    f"      {agent.slug}/{each['journey']}: {taken} of {each['transitions']} transitions covered"
                )

    def show(self, outcome: runner.Outcome) -> None:
        verdict = self.style.SUCCESS("pass") if outcome.passed else self.style.ERROR("FAIL")
        self.stdout.write(f"{verdict}  {outcome.slug} ({outcome.seconds:.1f} s)")
        for problem in outcome.problems:
            self.stdout.write(f"        {problem}")

    def write_report(self, path: Path, outcomes: list[runner.Outcome]) -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(junit.report(outcomes), encoding="utf-8")
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}") from None
