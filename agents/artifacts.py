"""A run's artifacts for people: listed, compared, previewed, zipped and redacted."""

import difflib
import io
import json
import zipfile
from typing import Any

from django.db.models.functions import Length
from pydantic import BaseModel

from agents.models import Artifact
from agents.rules.files import pages, preview
from agents.rules.paths import side_by_side
from core.errors import NotFound, Refusal
from core.runs.models import Event, Run
from core.runs.redaction import MARK


class ArtifactVersion(BaseModel):
    version: int
    role: str
    action: str
    round: int
    characters: int


class ArtifactSummary(BaseModel):
    path: str
    version: int
    versions: list[ArtifactVersion]


def listing(run: Run) -> list[ArtifactSummary]:
    """Each file with its versions, in the order in which they first appeared."""
    rows = Artifact.objects.filter(run=run).order_by("round", "path", "version")
    found: dict[str, list[ArtifactVersion]] = {}
    for row in rows.values("path", "version", "role", "action", "round", characters=Length("content")):
        found.setdefault(row["path"], []).append(ArtifactVersion.model_validate(row))
    return [ArtifactSummary(path=path, version=len(each), versions=each) for path, each in found.items()]


def find(run: Run, path: str, version: int = 0) -> Artifact:
    """A version of a file; 0 is the newest."""
    rows = Artifact.objects.filter(run=run, path=path).order_by("version")
    wanted = "file"
    if version:
        rows = rows.filter(version=version)
        wanted = f"version {version} of"
    if row := rows.last():
        return row
    raise NotFound(f"This run has no {wanted} '{path}'.")


def difference(old: Artifact, new: Artifact) -> str:
    lines = difflib.unified_diff(
        old.content.splitlines(), new.content.splitlines(), str(old), str(new), lineterm=""
    )
    return "\n".join(lines)


def newest(run: Run) -> dict[str, Artifact]:
    """The newest version of each file, under a name that can be unpacked beside the others."""
    rows = {row.path: row for row in Artifact.objects.filter(run=run).order_by("version", "path").iterator()}
    return {name: rows[path] for path, name in side_by_side(rows).items()}


def preview_of(page: Artifact) -> str:
    """A version of a page, with the newest versions of the files that it loads."""
    if not pages.is_page(page.path):
        raise Refusal(f"Only an HTML file has a preview, and '{page.path}' is not one.")
    files = {row.path: row.content for row in [*newest(page.run).values(), page]}
    try:
        return preview.self_contained(page.path, files)
    except preview.TooLargeToPreview:
        raise Refusal(f"'{page.path}' loads too much to be previewed. Download the zip instead.") from None


def zipped(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, row in newest(run).items():
            entry = zipfile.ZipInfo(name, row.created_at.timetuple()[:6])
            entry.external_attr = 0o100644 << 16  # a plain file that cannot be executed
            archive.writestr(entry, row.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def redact(event: Event, data: dict[str, Any], **signal: Any) -> list[str]:
    """Empty the files that a redacted message carried. Returns the texts of which the run has other copies."""
    if event.kind != "message" or "cause_by" not in data:
        return []
    texts = []
    for file in data.get("files", ()):
        rows = Artifact.objects.filter(run_id=event.run_id, path=file["path"], version=file["version"])
        for content in rows.values_list("content", flat=True):
            # In the journal, the arguments of `write_file` are a text of JSON.
            texts += [content, json.dumps(content)[1:-1], json.dumps(content, ensure_ascii=False)[1:-1]]
        rows.update(content=MARK)
    output = data.get("output")
    if isinstance(output, dict):
        texts += [output.get("stdout", ""), output.get("stderr", "")]
    return texts
