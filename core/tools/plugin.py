from core.bundles import sections
from core.tools import http  # noqa: F401  (registers its kind)
from core.tools.bundles import ToolSection

sections.register(ToolSection())
