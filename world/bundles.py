"""The `worlds` section of a bundle."""

from collections.abc import Iterator
from typing import Any

from core.bundles.sections import Section
from core.errors import Problem
from core.llm.models import Model
from core.schema import suggest
from world import definitions, editing, providers, runs
from world.models import World


class WorldSection(Section):
    name = "worlds"
    order = 80
    model = World
    shape = definitions.WorldShape

    def save(self, item: definitions.WorldShape) -> None:
        world = World.objects.select_for_update(no_key=True).filter(slug=item.slug).first() or World()
        definitions.write(world, item)
        providers.drop_stray_key(world)
        world.save()
        runs.refresh(world)

    def check(self, item: definitions.WorldShape) -> Iterator[Problem]:
        wanted = [
            (position, profile.agent) for position, profile in enumerate(item.characters) if profile.agent
        ]
        known = editing.agent_slugs() if wanted else []
        for position, agent in wanted:
            if agent not in known:
                message = f"there is no agent named '{agent}'{suggest(agent, known)}"
                yield Problem(("characters", position, "agent"), message)

    def warnings(self, item: definitions.WorldShape) -> Iterator[str]:
        world = self.find(item.slug)
        if item.model and not Model.objects.filter(name=item.model).exists():
            yield f"there is no model named '{item.model}', so the default is used"
        if item.settings.llm_provider == "local" and providers.address(world) != world.approved_address:
            yield "its local model is not used until someone with the 'admin' scope saves the world's settings"

    def needs(self, item: definitions.WorldShape) -> list[str]:
        return [f"models/{item.model}"] if item.model else []

    def dump(self, row: World) -> dict[str, Any]:
        return definitions.document(row)
