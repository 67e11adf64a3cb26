"""Files given to a task: read once when it starts, and kept beside the run so that its state stays small."""

import base64
import binascii
import functools
import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated
from uuid import UUID

from django.conf import settings
from pydantic import Field, model_validator

from core.errors import Refusal, TooLarge
from core.jsonutil import JsonObject, clean, clean_text
from core.knowledge import reading
from core.schema import Shape
from orchestration.models import InputFile
from orchestration.rules.files import Content, File
from orchestration.rules.samples import sample
from orchestration.tables import TableError, read_table
from orchestration.tables.excel import workbook_text
from orchestration.tables.grid import split_sheets

MAX_CHARACTERS = 10_000_000
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")
SHOWN_CHARACTERS = 1500


class Upload(Shape):
    """A file as it is sent: its `text`, or its bytes as `base64`."""

    name: Annotated[str, Field(min_length=1, max_length=255)]
    text: str | None = None
    base64: str | None = None

    @model_validator(mode="after")
    def _has_one_body(self) -> "Upload":
        if (self.text is None) == (self.base64 is None):
            raise ValueError("give the file's 'text', or its bytes as 'base64'")
        return self

    @classmethod
    def of(cls, name: str, data: bytes) -> "Upload":
        return cls(name=name, base64=base64.b64encode(data).decode())


@dataclass
class ReadFile:
    name: str
    text: str
    content: Content

    def outline(self) -> JsonObject:
        """What the state, the events and the model get."""
        room = 300 if self.content.keys() & {"rows", "data"} else SHOWN_CHARACTERS
        content = {key: sample(value, SHOWN_CHARACTERS) for key, value in self.content.items()}
        return {"name": self.name, "text": sample(self.text, room), **content}


def read(upload: Upload) -> ReadFile:
    """Raises a `Refusal` that names the file. This can take seconds, so call it outside a transaction."""
    name = clean_text(PurePosixPath(upload.name.replace("\\", "/")).name or upload.name)
    try:
        text = upload.text
        if text is None:
            text = _text_of(name, _bytes(upload))
        if len(text) > MAX_CHARACTERS:
            raise TooLarge(f"The file is too large: a task takes {MAX_CHARACTERS:,} characters of text.")
    except TableError as error:
        raise Refusal(f"{name}: {error}") from None
    except Refusal as refusal:
        raise type(refusal)(f"{name}: {refusal.message}") from None
    text = clean_text(text.removeprefix("\ufeff"))
    return ReadFile(name, text, _content(PurePosixPath(name.lower()).suffix, text))


def _bytes(upload: Upload) -> bytes:
    try:
        return base64.b64decode("".join((upload.base64 or "").split()), validate=True)
    except (binascii.Error, ValueError):
        raise Refusal("Its 'base64' is not valid.") from None


def _text_of(name: str, data: bytes) -> str:
    limit = settings.REPERTORY_MAX_DOCUMENT_BYTES
    reading.check_size(len(data), limit)
    if data.startswith(b"PK\x03\x04") and "xl/workbook.xml" in reading.archive_names(data, limit):
        return workbook_text(data)
    if name.lower().endswith(".xls") and data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refusal("The file is in Excel's old format. Save it as .xlsx or CSV.")
    if reading.detect_format(data, name, limit) in ("pdf", "word", "html"):
        return reading.read_document(data, name, limit).text
    return reading.decode_text(data)


def _content(suffix: str, text: str) -> Content:
    """An ambiguous table is no reason to refuse the file: `query_csv` may need only its clear parts."""
    try:
        if suffix == ".json":
            return {"data": clean(json.loads(text))}
        if suffix in (".jsonl", ".ndjson"):
            return {"data": [clean(json.loads(line)) for line in text.split("\n") if line.strip()]}
    except (ValueError, RecursionError) as error:
        return {"problem": f"It is not valid JSON: {error}"}
    if suffix not in TABLES:
        return {}
    content = _rows(text)
    if sheets := split_sheets(text):
        found = {name: _rows(sheet) for name, sheet in sheets.items()}
        content["sheets"] = {name: each["rows"] for name, each in found.items() if "rows" in each}
    return content


def _rows(text: str) -> Content:
    try:
        return {"rows": read_table(text).certain_records()}
    except TableError as error:
        return {"problem": str(error)}


def input_name(file_name: str, taken: Collection[str]) -> str:
    """What a free task's steps call a file: `Sales 2030.csv` is `inputs.sales_2030`."""
    stem = re.sub(r"\W+", "_", PurePosixPath(file_name).stem.lower()).strip("_")[:60]
    if not stem.isidentifier():
        stem = f"file_{stem}".rstrip("_")
    name = stem
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


def store(run_id: UUID, found: dict[str, ReadFile]) -> None:
    for input, file in found.items():
        InputFile.objects.create(
            run_id=run_id, input=input, name=file.name, text=file.text, content=file.content
        )


def copy(source_id: UUID, run_id: UUID) -> None:
    rows = InputFile.objects.filter(run_id=source_id)
    store(run_id, {row.input: ReadFile(row.name, row.text, row.content) for row in rows})


def load(run_id: UUID, input: str) -> File:
    rows = InputFile.objects.filter(run_id=run_id, input=input)
    name, text = rows.values_list("name", "text").get()
    return File.of(name, text, functools.cache(rows.values_list("content", flat=True).get))
