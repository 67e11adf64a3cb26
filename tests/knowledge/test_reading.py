import pytest

from core.errors import Refusal
from core.knowledge.reading import Section, process, read_document
from core.knowledge.reading.formats import detect_format, read_as
from tests.knowledge import files

LINKS = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Women", "Men", "Sale"))
FRAMES = {
    "none": "{}",
    "landmarks": f"<header><nav><ul>{LINKS}</ul></nav></header><main>{{}}</main><footer>© Acme</footer>",
    "divs": (
        f'<div class="top"><ul>{LINKS}</ul></div><div class="page has-sidebar"><div>{{}}</div>'
        '<div class="sidebar"><h3>Offers</h3><p>Ten percent off.</p></div></div>'
        '<div id="cookie-banner">We use cookies. <button>OK</button></div><div id="footer">© Acme</div>'
    ),
    "layout table": f"<table><tr><td><ul>{LINKS}</ul></td><td>{{}}</td></tr></table>",
    "site title": '<header><h1><a href="/">Acme</a></h1><p>Free delivery!</p></header>{}<aside>Ad</aside>',
    "scripts": "<script>var a = '<p>no</p>'</script><style>p {{}}</style><form>{}</form><!-- old -->",
}


def read(data, name):
    """In this process, which is quicker."""
    return read_as(data, detect_format(data, name))


def test_sections_keep_their_heading_path_and_page():
    content = read_document(files.pdf(), "handbook.pdf")

    assert content.title == "Handbook"
    assert content.sections == (
        Section(("Handbook", "Returns"), files.RETURNS, 1),
        Section(("Handbook", "Returns", "Refunds"), files.REFUNDS, 1),
        Section(("Handbook", "Shipping"), f"{files.SHIPPING}\n\n{files.TABLE}", 2),
    )


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.md", lambda: files.MARKDOWN.encode()),
        ("a.txt", lambda: files.MARKDOWN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", lambda: files.MARKDOWN.encode("utf-16")),
        ("a.md", lambda: f"---\ntitle: 'Handbook'\nlayout: page\n---\n{files.MARKDOWN}".encode()),
        ("a.docx", files.word),
        ("no name", files.pdf),
        ("opens without a password.pdf", lambda: files.pdf(password="")),
    ],
)
def test_every_format_reads_the_same(name, saved):
    assert read(saved(), name).text == files.MARKDOWN


@pytest.mark.parametrize("frame", FRAMES)
def test_a_page_reads_the_same_with_menus_around_it(frame):
    assert read(FRAMES[frame].format(files.html()).encode(), "a.html").text == files.MARKDOWN


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_one_after_the_other(line_by_line):
    assert read(files.two_column_pdf(line_by_line), "a.pdf").text == files.PROSE


def test_bold_lines_serve_as_headings():
    sections = read(files.word(styled=False), "a.docx").sections

    assert Section(("Refunds",), files.REFUNDS) in sections


def test_folded_questions_are_headings_and_their_answers_are_kept():
    page = (
        "<title>FAQ</title><details><summary>Abroad?</summary>Yes, to <b>30</b> countries.</details>"
        '<div class="card-header"><button aria-expanded="false">Pay later?</button></div><div hidden>No.</div>'
    )

    content = read(page.encode(), "a.html")

    assert content.title == "FAQ"
    assert content.sections == (
        Section(("Abroad?",), "Yes, to 30 countries."),
        Section(("Pay later?",), "No."),
    )


def test_a_merged_cell_is_repeated_in_its_rows():
    page = "<table><tr><th>Zone<th>Cost<tr><td rowspan=2>EU<td>5<tr><td>a|b</table>"

    assert read(page.encode(), "a.html").text.endswith("| EU | 5 |\n| EU | a\\|b |")


def test_a_comment_in_a_code_block_is_no_heading():
    text = "# Install\n\n```sh\n# as root\nmake\n```"

    assert read(text.encode(), "a.md").sections == (Section(("Install",), "```sh\n# as root\nmake\n```"),)


@pytest.mark.parametrize(
    "text",
    [
        "Region,Cost,Days\nMainland,4.99,2\nIslands,9.50,5\n",
        "sep=;\r\nRegion;Cost;Days;;\r\n;;;;\r\nMainland; 4.99;2;;\r\nIslands;9.50;5;;\r\n",
        '"Region"\t"Cost"\t"Days"\nMainland\t4.99\t2\n\nIslands\t9.50\t5',
    ],
)
def test_csv_is_a_table(text):
    assert read(text.encode(), "a.csv").text == files.TABLE


def test_each_question_of_a_csv_is_a_section():
    content = read(b'Answer;Question\n"Yes;\nfree.";Do you ship?\n30 days;Can I return it?\n', "faq.csv")

    assert content.sections == (
        Section(("Do you ship?",), "Yes;\nfree."),
        Section(("Can I return it?",), "30 days"),
    )


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Returns cost £5 – it’s the café’s rule.", "cp1252"),
        ("Rücksendungen sind für Mitglieder gebührenfrei.", "cp1252"),
        ("收到商品后三十天内可以退货。", "gbk"),
        ("退货", "utf-8"),
        ("Возврат в течение 30 дней.", "utf-8"),
        ("é", "utf-8"),
        ("Zoë,3", "cp1252"),
        ("Goë Nîfö-Taçtädô,Oslo,red", "utf-8"),
    ],
)
def test_text_is_read_as_windows_saves_it(text, encoding):
    assert read(text.encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("a.pdf", files.scan, "scan"),
        ("a.png", lambda: b"\x89PNG\r\n", "picture"),
        ("a.pdf", lambda: files.pdf(password="secret"), "password"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0", "old Office format"),
        ("a.docx", files.zip_bomb, "zip bomb"),
        ("a.xlsx", lambda: files.zipped({"xl/workbook.xml": "x"}), "unsupported format"),
        ("a.docx", lambda: files.word()[:5000], "damaged"),
        ("a.pdf", lambda: files.pdf()[:300], "damaged"),
        ("a.pdf", lambda: b"Not found", "not what its name says"),
        ("a.exe", lambda: bytes(range(256)) * 4, "not text"),
        ("a.txt", lambda: b" \n", "empty"),
        ("a.html", lambda: b"<div id=app></div><script>start()</script>", "no text"),
    ],
)
def test_a_refusal_names_the_cause(name, saved, cause):
    with pytest.raises(Refusal, match=cause):
        read(saved(), name)


def test_a_file_past_the_limit_is_refused():
    with pytest.raises(Refusal, match="the limit is 1 MB"):
        read_document(b"x" * (2**20 + 1), "a.txt", limit=2**20)


def test_a_reader_that_fails_or_hangs_costs_only_its_file(monkeypatch):
    with pytest.raises(Refusal, match="damaged"):
        read_document(files.zipped({"word/document.xml": "<unclosed"}), "a.docx")
    monkeypatch.setattr(process, "WALL_SECONDS", 0.001)
    with pytest.raises(Refusal, match="Split it"):
        read_document(files.pdf(), "a.pdf")
