"""A PDF's letters, gathered into lines by PDFium's account of where each one stands."""

import ctypes
import math
import unicodedata
from collections import defaultdict

import pypdfium2
import pypdfium2.raw as pdfium

from core.knowledge.reading.layout import Line, to_markdown
from core.knowledge.reading.sections import Content, Unreadable, split_sections

WORD_GAP = 0.9  # in font sizes: a wider gap parts cells or columns
JUSTIFIED_GAP = 2.5  # the same, after a space that the file really holds
BOLD_NAMES = (b"bold", b"black", b"heavy", b"cmbx", b"-medi")
LINE_END_HYPHEN = 2  # PDFium's code for it
STRAY_CHARACTERS = 40  # a scan may carry a stamp or a page number


def read_pdf(data: bytes) -> Content:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("The PDF is locked with a password. Save a copy without one.") from None
        raise Unreadable("The PDF is damaged, and cannot be opened.") from None
    pages = []
    scanned = 0
    for page in document:
        lines = _lines(page.get_textpage())
        if sum(len(line.text) for line in lines) < STRAY_CHARACTERS and _is_a_picture(page):
            scanned += 1
        pages.append(lines)
        page.close()
    if scanned == len(pages) or not any(pages):
        raise Unreadable("The PDF has no text: it is a scan or a picture. Run it through OCR first.")
    return split_sections(to_markdown(pages))


def _is_a_picture(page: pypdfium2.PdfPage) -> bool:
    for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = picture.get_bounds()
        if (right - left) * (top - bottom) * 2 > page.get_width() * page.get_height():
            return True
    return False


def _lines(page: pypdfium2.PdfTextPage) -> list[Line]:
    """In the order of drawing. Text that is turned comes last; slanted text is a watermark."""
    by_turn: dict[int, list[Line]] = defaultdict(list)
    matrix = pdfium.FS_MATRIX()
    box = pdfium.FS_RECTF()
    x = ctypes.c_double()
    y = ctypes.c_double()
    space = ""
    allowed_gap = WORD_GAP
    for index in range(page.count_chars()):
        letter = _letter(pdfium.FPDFText_GetUnicode(page, index))
        if letter.isspace():
            space = " "
            if not pdfium.FPDFText_IsGenerated(page, index):
                allowed_gap = JUSTIFIED_GAP
            continue
        pdfium.FPDFText_GetMatrix(page, index, matrix)
        turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
        if not letter or abs(turns - round(turns)) > 0.1:
            continue
        pdfium.FPDFText_GetLooseCharBox(page, index, box)
        pdfium.FPDFText_GetCharOrigin(page, index, x, y)
        upright = (-1j) ** round(turns)
        origin = complex(x.value, y.value) * upright
        corners = (complex(box.left, box.top) * upright, complex(box.right, box.bottom) * upright)
        right = max(corner.real for corner in corners)
        size = pdfium.FPDFText_GetFontSize(page, index) * math.hypot(matrix.c, matrix.d)
        lines = by_turn[round(turns) % 4]
        if lines and _goes_on(lines[-1], origin, max(size, lines[-1].size), allowed_gap):
            line = lines[-1]
            line.text += space + letter
            line.right = max(line.right, right)
            if space and line.bold:
                line.bold = _is_bold(page, index)
            if len(line.text) < 6 and letter.isalnum():  # a bullet or a large initial does not set the size
                line.size = round(size * 2) / 2
        else:
            lines.append(
                Line(letter, origin.real, right, -origin.imag, round(size * 2) / 2, _is_bold(page, index))
            )
        space = ""
        allowed_gap = WORD_GAP
    return [line for lines in sorted(by_turn.values(), key=len, reverse=True) for line in lines]


def _letter(code: int) -> str:
    if code == LINE_END_HYPHEN:
        return "-"
    if not 0 < code < 0xFFFE and not 0xFFFF < code <= 0x10FFFF:
        return ""
    if (
        0xFB00 <= code <= 0xFB06 or 0x2F00 <= code <= 0x2FDF
    ):  # ligatures, and radicals that stand for characters
        return unicodedata.normalize("NFKC", chr(code))
    if 0xF000 <= code <= 0xF0FF:  # Word's bullets come from symbol fonts
        return "•"
    return chr(code) if code >= 32 else " "


def _goes_on(line: Line, origin: complex, size: float, allowed_gap: float) -> bool:
    on_the_line = abs(-origin.imag - line.baseline) < size * 0.6
    return on_the_line and -size < origin.real - line.right < size * allowed_gap


def _is_bold(page: pypdfium2.PdfTextPage, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    pdfium.FPDFText_GetFontInfo(page, index, name, len(name), None)
    return any(mark in name.value.lower() for mark in BOLD_NAMES)
