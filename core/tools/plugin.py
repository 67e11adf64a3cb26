from django.utils.translation import gettext_lazy as _

from core.bundles import sections
from core.runs import kinds
from core.tools import function, http, trials  # noqa: F401  (http registers its kind)
from core.tools.bundles import ToolSection
from core.tools.specs import register_kind

sections.register(ToolSection())
register_kind(function.KIND)
kinds.register(kinds.Kind(trials.KIND, _("Trial of a tool"), trials.step, is_trial=lambda run: True))
