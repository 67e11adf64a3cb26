"""Telling a file's format, and choosing its reader."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from core.errors import TooLarge
from core.knowledge.reading import process
from core.knowledge.reading.sections import Content, Unreadable

SUFFIXES = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".txt": "markdown",
    ".rst": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
    ".docx": "word",
    ".csv": "csv",
    ".tsv": "csv",
}
SUPPORTED = "Save it as PDF, Word (.docx), HTML, Markdown, text or CSV."
DEFAULT_LIMIT = 50 * 2**20
READ_IN_PLACE_BYTES = 100_000
MAX_UNPACKED_RATIO = 100  # real Word files reach about 30
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\x00", b"MM\x00*")
PDF_START = re.compile(rb"\s*(\xef\xbb\xbf)?%PDF-")
HTML_START = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)", re.IGNORECASE)


def read_document(data: bytes, name: str, limit: int = DEFAULT_LIMIT) -> Content:
    """Raises `Unreadable`, or `TooLarge` past `limit` bytes."""
    check_size(len(data), limit)
    kind = detect_format(data, name, limit)
    if kind in ("pdf", "word") or len(data) > READ_IN_PLACE_BYTES:
        return process.read_apart(data, kind)
    return read_as(data, kind)


def read_text(text: str, limit: int = DEFAULT_LIMIT) -> Content:
    """Markdown or plain text that needs no decoding."""
    data = text.encode(errors="replace")
    check_size(len(data), limit)
    if len(data) > READ_IN_PLACE_BYTES:
        return process.read_apart(data, "text")
    return read_as(data, "text")


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise TooLarge(f"The file is too large: the limit is {limit / 2**20:.3g} MB.")


def detect_format(data: bytes, name: str, limit: int = DEFAULT_LIMIT) -> str:
    """The first bytes count for more than the name. This is quick, and refuses what is plainly unreadable."""
    named = SUFFIXES.get(PurePosixPath(name.lower()).suffix)
    if not data.strip():
        raise Unreadable("The file is empty.")
    if PDF_START.match(data) or (named == "pdf" and b"%PDF-" in data[:1024]):
        return "pdf"
    if data.startswith(b"PK\x03\x04"):
        if any(member.startswith("word/") for member in archive_names(data, limit)):
            return "word"
        raise Unreadable(
            f"The file is a zip archive, a spreadsheet or another unsupported format. {SUPPORTED}"
        )
    if data.startswith(OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("The file is locked with a password. Save a copy without one.")
        raise Unreadable(f"The file is in an old Office format. {SUPPORTED}")
    if data.startswith(PICTURES):
        raise Unreadable("The file is a picture or a scan, with no text. Run it through OCR first.")
    if data.startswith(b"{\\rtf"):
        raise Unreadable(f"The file is in Rich Text Format. {SUPPORTED}")
    if HTML_START.match(data):
        return "html"
    if named in ("pdf", "word"):
        raise Unreadable("The file is damaged, or is not what its name says.")
    return named or "markdown"


def archive_names(data: bytes, limit: int) -> list[str]:
    """The files in a zip archive that is safe to unpack. `zipfile` unpacks no more than the stated sizes."""
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("The file is damaged: it is a zip archive that cannot be opened.") from None
    unpacked = sum(member.file_size for member in members)
    if unpacked > limit * 4 or unpacked > max(len(data) * MAX_UNPACKED_RATIO, limit / 5):
        raise TooLarge(
            f"The file is too large once unpacked ({unpacked / 2**20:,.0f} MB), and may be a zip bomb."
        )
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable("The file is locked with a password. Save a copy without one.")
    return [member.filename for member in members]


def read_as(data: bytes, kind: str) -> Content:
    """Read in this process. Each format's libraries are imported when it is first met."""
    if kind == "pdf":
        from core.knowledge.reading.pdf import read_pdf as reader
    elif kind == "word":
        from core.knowledge.reading.markup import read_word as reader
    elif kind == "html":
        from core.knowledge.reading.markup import read_html as reader
    elif kind == "csv":
        from core.knowledge.reading.plain import read_csv as reader
    elif kind == "text":
        from core.knowledge.reading.plain import read_utf8 as reader
    else:
        from core.knowledge.reading.plain import read_markdown as reader
    try:
        content = reader(data)
    except RecursionError:
        raise Unreadable("The file is nested too deeply.") from None
    if not content.sections:
        raise Unreadable("The file has no text.")
    return content
