import importlib

from django.conf import settings

from core.bundles import sections
from core.tools import http  # noqa: F401  (registers its kind)
from core.tools.section import ToolSection

sections.register(ToolSection())

for module in settings.REPERTORY_TOOL_MODULES:
    importlib.import_module(module)
