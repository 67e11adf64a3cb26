"""A run's artifacts for people: listed, compared and zipped."""

import difflib
import io
import zipfile
from typing import Any

from django.db.models.functions import Length

from agents.models import Artifact
from agents.rules.paths import side_by_side
from core.errors import NotFound
from core.runs.models import Event, Run
from core.runs.redaction import MARK


def listing(run: Run) -> list[dict[str, Any]]:
    """Each file with its versions, in the order in which they first appeared."""
    rows = Artifact.objects.filter(run=run).order_by("round", "path", "version")
    found: dict[str, list[dict[str, Any]]] = {}
    for row in rows.values("path", "version", "role", "action", "round", characters=Length("content")):
        found.setdefault(row["path"], []).append({key: value for key, value in row.items() if key != "path"})
    return [
        {"path": path, "version": len(versions), "versions": versions} for path, versions in found.items()
    ]


def find(run: Run, path: str, version: int = 0) -> Artifact:
    """A version of a file; 0 is the newest."""
    rows = Artifact.objects.filter(run=run, path=path).order_by("version")
    if row := (rows.filter(version=version) if version else rows).last():
        return row
    raise NotFound(f"This run has no {f'version {version} of' if version else 'file'} '{path}'.")


def difference(old: Artifact, new: Artifact) -> str:
    lines = difflib.unified_diff(
        old.content.splitlines(), new.content.splitlines(), str(old), str(new), lineterm=""
    )
    return "\n".join(lines)


def newest(run: Run) -> dict[str, Artifact]:
    """The newest version of each file, under a name that can be unpacked beside the others."""
    rows = {row.path: row for row in Artifact.objects.filter(run=run).order_by("version", "path").iterator()}
    return {name: rows[path] for path, name in side_by_side(rows).items()}


def zipped(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, row in newest(run).items():
            entry = zipfile.ZipInfo(name, row.created_at.timetuple()[:6])
            entry.external_attr = 0o100644 << 16  # a plain file that cannot be executed
            archive.writestr(entry, row.content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def redact(event: Event, **signal: Any) -> None:
    """The files that a redacted message carried go with its text."""
    rows = Artifact.objects.filter(run_id=event.run_id)
    if event.kind == "message" and rows.exists():
        for file in event.data.get("files", ()):
            rows.filter(path=file["path"], version=file["version"]).update(content=MARK)
