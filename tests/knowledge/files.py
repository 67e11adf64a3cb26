"""One handbook, saved the ways that people save it."""

import io
import textwrap
import zipfile

RETURNS = (
    "You can send back any unworn item within 30 days of delivery. Print the prepaid label from your "
    "account, pack the item in its box, and leave the parcel at any post office."
)
REFUNDS = "Refunds go back to the card that you paid with, and take five to seven working days to appear."
SHIPPING = (
    "Orders placed before noon leave the warehouse on the same day. Couriers deliver from Monday to "
    "Saturday, and try twice before they take the parcel to a shop near you."
)
RATES = [["Region", "Cost", "Days"], ["Mainland", "4.99", "2"], ["Islands", "9.50", "5"]]
TABLE = "| Region | Cost | Days |\n| --- | --- | --- |\n| Mainland | 4.99 | 2 |\n| Islands | 9.50 | 5 |"
BLOCKS = [
    (1, "Handbook"),
    (2, "Returns"),
    (0, RETURNS),
    (3, "Refunds"),
    (0, REFUNDS),
    (2, "Shipping"),
    (0, SHIPPING),
]
PROSE = "\n\n".join(f"{'#' * level} {text}".strip() for level, text in BLOCKS)
MARKDOWN = f"{PROSE}\n\n{TABLE}"
SIZES = {0: 10, 1: 20, 2: 15, 3: 12}


def html():
    text = "".join(f"<h{level}>{text}</h{level}>" if level else f"<p>{text}</p>" for level, text in BLOCKS)
    rows = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in RATES)
    return f"{text}<table>{rows}</table>"


def word(styled=True):
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    for level, text in BLOCKS:
        if level and styled:
            document.add_heading(text, level - 1)
        else:
            document.add_paragraph().add_run(text).bold = bool(level)
    table = document.add_table(0, 3)
    for row in RATES:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def new_pdf():
    import fpdf

    document = fpdf.FPDF(unit="pt")
    document.add_page()
    return document


def set_style(document, level):
    document.set_font("helvetica", "B" if level else "", SIZES[level])


def pdf(password=None):
    """Two pages, with a running header and page numbers."""
    document = new_pdf()
    if password is not None:
        document.set_encryption(owner_password="owner", user_password=password)
    for number, blocks in enumerate([BLOCKS[:5], BLOCKS[5:]], 1):
        if number > 1:
            document.add_page()
        set_style(document, 0)
        document.text(30, 20, "Acme Ltd, confidential")
        document.text(280, 820, f"Page {number} of 2")
        document.set_y(60)
        for level, text in blocks:
            set_style(document, level)
            document.multi_cell(400, SIZES[level] * 1.3, text)
            document.ln(10)
    with document.table(width=300) as table:
        for row in RATES:
            table.row(row)
    return bytes(document.output())


def two_column_pdf(line_by_line):
    """The right column starts in the middle of a sentence."""
    document = new_pdf()
    set_style(document, 1)
    document.text(50, 50, "Handbook")
    lines = []
    for level, text in BLOCKS[1:]:
        lines += [(level, line) for line in textwrap.wrap(text, 40)] + [(0, "")]
    placed = [(n % 12, 50 + n // 12 * 260, *line) for n, line in enumerate(lines)]
    for row, x, level, text in sorted(placed) if line_by_line else placed:
        set_style(document, level)
        document.text(x, 90 + row * 14, text)
    return bytes(document.output())


def scan():
    from PIL import Image

    document = new_pdf()
    document.image(Image.new("L", (60, 85), 200), 0, 0, document.w, document.h)
    set_style(document, 0)
    document.text(30, 830, "Scanned with an app")
    return bytes(document.output())


def zipped(members):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


def zip_bomb():
    return zipped({"word/document.xml": b" " * 20 * 2**20})
