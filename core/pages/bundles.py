"""Import and export in admin."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from core.bundles import loading
from core.bundles.sections import in_order
from core.errors import Refusal
from core.formats.writing import to_json, to_yaml
from core.pages.shell import page, render_page


@page("read")
def bundles_page(request: HttpRequest) -> HttpResponse:
    sections = [
        {"name": section.name, "title": section.model._meta.verbose_name_plural, "names": names}
        for section in in_order()
        if (names := list(section.rows().values_list(section.key, flat=True)))
    ]
    return render_page(request, "core/bundles.html", _("Import and export"), sections=sections)


@page("read")
@require_POST
def export(request: HttpRequest) -> HttpResponse:
    if not (chosen := request.POST.getlist("only")):
        raise Refusal(_("Choose at least one thing to export."))
    bundle = loading.dump(chosen)
    if request.POST.get("format") == "json":
        ending = "json"
        text = to_json(bundle)
    else:
        ending = "yaml"
        text = to_yaml(bundle)
    return HttpResponse(
        text,
        content_type=f"application/{ending}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="repertory-{timezone.localdate()}.{ending}"'},
    )
