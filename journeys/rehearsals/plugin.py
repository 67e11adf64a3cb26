from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.pages.navigation import add
from core.runs import erasure, kinds
from journeys.rehearsals import recording, simulated_customer, simulation
from journeys.rehearsals.bundles import RehearsalSection
from journeys.rehearsals.models import Rehearsal

sections.register(RehearsalSection())
sections.register_examples(__file__)
kinds.register(
    kinds.Kind(
        "simulation",
        _("Simulated customers"),
        simulation.step,
        parts={"play": simulated_customer.play},
        url=lambda run: reverse("simulation-page", args=[run.id]),
    )
)
erasure.register(Rehearsal, "source", recording.forget)
erasure.keep_out_of_admin_log(Rehearsal)
add("chat", _("Rehearsals"), "checklist", reverse_lazy("rehearsals-page"))
add("chat", _("Simulated customers"), "theater_comedy", reverse_lazy("simulations-page"))
