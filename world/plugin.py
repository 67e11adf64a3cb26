from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.commands import ServeFlag, add_serve_flag
from core.pages import navigation
from core.runs import engine, kinds, queues, status
from world import access, replay, runs, step
from world.bundles import WorldSection
from world.models import World
from world.parts import chat, thinking

queues.register("ticks", queues.Priority.REALTIME)
kinds.register(
    kinds.Kind(
        runs.KIND,
        _("World"),
        step.advance,
        queue="ticks",
        endless=True,
        keeps_state=True,
        parts={"think": thinking.think, "chat": chat.answer},
        pauses_at_budget=False,
        replay=replay.replay,
        url=lambda run: reverse("world", args=[run.subject]),
    )
)
engine.stepped.connect(chat.on_step)
status.changed.connect(chat.on_status)
sections.register(WorldSection())
sections.register_examples(__file__)
add_serve_flag(
    ServeFlag(
        "--open-world", "let local clients use the village unsigned", access.OPEN_SETTING, loopback_only=True
    )
)

navigation.add_group(
    "world",
    _("Village"),
    order=40,
    card=navigation.Card(
        _("Visit the village"), _("Characters gather, trade and talk, and you can join in.")
    ),
)
navigation.add("world", _("Live map"), "cottage", reverse_lazy("village"))
navigation.add("world", _("Worlds"), "public", reverse_lazy("admin:world_world_changelist"))
navigation.add("world", _("NPC profiles"), "face", reverse_lazy("admin:world_npcprofile_changelist"))


@receiver(pre_delete, sender=World)
def end_run(instance: World, **_: Any) -> None:
    with runs.locked(instance) as world:
        runs.end(world)
