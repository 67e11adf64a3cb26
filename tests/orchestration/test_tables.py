"""Tables as people save them give the clean table's answer, or an error that names the cause."""

import datetime
import io

import openpyxl
import pytest

from core.tools import ToolError
from orchestration.builtin.queries import query_csv, query_json
from orchestration.tables import TableError
from orchestration.tables.excel import workbook_text

SUM = "sum([].amount)"
COUNT = "length(@)"


def ask(lines, query, **options):
    return query_csv(lines.replace(" / ", "\n"), query, **options)


@pytest.mark.parametrize(
    ("lines", "query", "answer"),
    [
        # Numbers
        ("item;amount / Tea;1,50 / Cake;12,25 / Bun;3", "sum([].to_number(amount))", 16.75),
        ("item;price;amount / Nails;0,05;1.200 / Hinges;2,50;30 / Screws;0,08;2.500", SUM, 3730),
        ("item;amount / Rent;1.200,50 € / Tea;-3,00 € / Fee;1 000", SUM, 2197.5),
        ('item,amount / Rent,"$1,200.50" / Refund,($20.50) / Fee,5- / Gift,n/a / Tip,', SUM, 1175),
        ('item,amount / Rent,"1,200" / Flat,"1,20,000"', SUM, 121200),
        ("item\tamount / Rent\t1'200.5 / Tea\t−0.5 / Bun\t１０", SUM, 1210),
        ("item,amount / Tea,1.200 / Cake,0.1 / Bun,0.2", SUM, 1.5),
        ("item;amount / Nails;1.200 / Hinges;30", COUNT, 2),
        ("name;amount / Doe, J;1,5 / Roe, R;2,5", SUM, 4),
        ("item,amount,tags / Tea,10,a;b / Cake,20,c;d", SUM, 30),
        ("| item | amount | / |---|---| / | Tea | 10 | / | Cake | 20 |", SUM, 30),
        (
            "id,phone,zip / 1042,+4915112345678,0150",
            "[?id=='1042'].[phone, zip]",
            [["+4915112345678", "0150"]],
        ),
        ("item,paid / Tea,TRUE / Cake,FALSE", "[?paid==`true`].item", ["Tea"]),
        ('item,amount / "Jumbo" nails,10 / 5" screws,20 / 6" bolts,1', SUM, 31),
        # Totals
        ("item,amount / Tea,10 / Cake,25 / Total,35", SUM, 35),
        ("item,amount / Tea,10 / Cake,25 / GRAND TOTAL (EUR):,35", COUNT, 2),
        ("item,amount / Total,35 / Tea,10 / Cake,25", SUM, 35),
        ("item,amount / Tea,10 / Cake,25 / ,35", SUM, 35),
        ("item,amount / Tea,10 / Cake,25 / Subtotal,35 / VAT,7 / Total due,42", SUM, 42),
        ("item,amount / Tea,10 / Cake,20 / Total,30 / Average,15", SUM, 30),
        ("项目,amount / 茶,10 / 饼,25 / 合计,35", SUM, 35),
        ("area,item,amount / N,a,1 / N,b,2 / N Total,,3 / S,c,4 / S Total,,4 / Total,,7", SUM, 7),
        ("item,amount / Tea,10 / Cake,25 / Total,35", "[?item=='Total'].amount", [35]),
        ("item,amount / Tea,10 / Cake,25 / Total Care toothpaste,35", SUM, 70),
        ("item,amount / Tea,10 / Total Care toothpaste,4 / Summer hat,14", SUM, 28),
        ("supplier,city,amount / Shell,Oslo,10 / Total,Paris,4", SUM, 14),
        ("item,amount / Tea,10 / Cake,20 / Bun,30", SUM, 60),
        ("item,amount / Tea,10 / Cake,25 / Balance due,35", SUM, 35),
        ("item,amount / Tea,10 / Cake,25 / Balance,30", SUM, 65),
        ("item,amount / Tea,10 / Cake,20 / 2 items,30", SUM, 30),
        ("item,amount / Tea,10 / Cake,25 / Carried forward,35 / Brought forward,35 / Bun,5", SUM, 40),
        ("item,amount / Tea,10 / Cake,25 / Total,35 / Count,2 / Max,25 / Min,10", SUM, 35),
        ("item,amount / Tea,10 / Cake,20 / Rows:,2", SUM, 30),
        ("name,amount / Ann,10 / Bo,25 / Max,25", SUM, 60),
        ("item,shop,amount / Tea,A,10.5 / Cake,B,25.25 / Stock,,35.75", SUM, 35.75),
        ("day,item,amount / 2030-01-05,Tea,10.5 / 2030-01-06,Cake,25.25 / 2030-01-07,Paid,35.75", COUNT, 3),
        ("item,amount / Tea,10 / Cake,20 / Jumlah,30", SUM, 30),
        ("item,amount / Tea,10 / Cake,20 / Both,30", "[?item=='Tea'].amount", [10]),
        ("name,town,amount / Ann,Oslo,10 / Bo,Lima,25 / Max,,25 / Cy,Rome,5", SUM, 65),
        ("name,amount / Ann,30 / Bo,20 / Bill,50", SUM, 100),
        ("period,amount / Q1,10 / Q2,20 / Q3,30", SUM, 60),
        ("item,amount / Fruit, / Apple,3 / Pear,4 / ,7 / Veg, / Leek,5 / ,5", SUM, 12),
        ("name,amount / Ann,5 / Bo,5 / Cy,10 / Di,5 / Ed,5 / Flo,10", SUM, 40),
        ("item,amount / a,10 / b,12 / c,22 / d,20 / e,5 / f,25 / Total,94", SUM, 94),
        ("area,item,amount / N,a,10 / N,b,20 / N,Total,30 / S,c,4 / S,Total,4", SUM, 34),
        ("city,supplier,amount / Oslo,Shell,10 / Oslo,Total,10", SUM, 20),
        # Sections and footers
        ("item,amount / Drinks, / Tea,10 / Milk,12 / Food, / Cake,20 / Bun,5", SUM, 47),
        ("item,amount / Drinks, / Tea,10 / Milk,12 / Drinks,22 / Food, / Cake,20 / Bun,5 / Food,25", SUM, 47),
        ("item,amount / Drinks, / Tea,10 / Total drinks,10 / Food, / Cake,20 / Total food,20", COUNT, 2),
        ("item,amount / Drinks, / Tea,10 / Milk,12 /  / Food, / Cake,20", COUNT, 3),
        ("id,amount / Drinks, / 1,10 / Food, / 2,20", COUNT, 2),
        (
            "area,item,amount / North,, / ,Tea,10 / ,Bun,5 / South,, / ,Tea,4",
            "sum([?area=='North'].amount)",
            15,
        ),
        ("item,amount / Tea, / Cake,20 / Bun, / Jam,3", COUNT, 4),
        ("item,amount / Tea,10 / Cake,20 / Confidential", COUNT, 2),
        ("item,qty,amount / Tea,1,10 / Cake,2,20 / ,,Unaudited", SUM, 30),
        ("name / Ann / Bo /  / Confidential", COUNT, 2),
        ("name,note / Ann,late / Bo,ill / Cy", COUNT, 3),
        ("event,time / Start,09:00 / End,", COUNT, 2),
        ("english,french / name,nom / house,maison / dog,chien", COUNT, 3),
        # Commas that split nothing
        ("item,qty,amount / Tea,1,10 / Cake,3 / Bun,2,15", SUM, 25),
        ("post,likes,comments / a,120,45 / b,300,120", "sum([].likes)", 420),
        ("item,amount,notes / Tea,10,2 cups / Cake,20, / Bun,5,100 g", SUM, 35),
        # Titles and notes
        ("Our people,Head office / who,where / Ann,Oslo / Bo,Lima", COUNT, 2),
        ("Acme Ltd,Oslo /  / Pet,Keeper / Rex,Ann / Tom,Bo", COUNT, 2),
        ("Guests / name / Ann / Bo", COUNT, 2),
        ("Pet,Keeper /  / Rex,Ann / Tom,Bo", COUNT, 2),
        ("Word,Meaning / name,title / cat,animal", COUNT, 2),
        ("ITEM,AMOUNT / Tea,10 / Cake,20", SUM, 30),
        ("Amount,amount / 1,10 / 2,20", SUM, 30),
        ("Staff list,Head office / name,town / Ann,Oslo / Bo,Bergen", COUNT, 2),
        ("From,2030-01-01,To,2030-02-01 / item,qty,price,amount / Tea,1,10,10", COUNT, 1),
        ("Sales / item,amount / Tea,10 / Page 1 of 2, / Sales / Item,Amount / Cake,20", COUNT, 2),
        ("item,amount / Tea,10 / Cake,20 / Generated on,2030-01-05", COUNT, 2),
        ("item,amount / Tea,10 / Cake,20 /  / Confidential", COUNT, 2),
        ("area,item,amount / N,Tea,10 / ,Cake,25 / S,Tea,4 / ,Bun,1", SUM, 40),
        ("Sales report,March 2030 / item,amount / Tea,10 / Cake,20", COUNT, 2),
        ("Sales report,,, / item,amount,, / Tea,10,paid,cash / Cake,20,,", COUNT, 2),
        ("Sales report / ,amount / Tea,10 / Cake,20", COUNT, 2),
        ("Account,12345 / Date,2030-01-05 /  / day,item,amount / 2030-01-02,Tea,10", COUNT, 1),
        ("Acme Ltd,Oslo / thing,worth / Tea,10 / Cake,20", "sum([].worth)", 30),
        ("Staff report,March 2030 / name,city / Ann,Oslo / Bo,Lima", COUNT, 2),
        ("Sales report / amount / 10 / 20", COUNT, 2),
        ("item,amount / Tea,10 / item,amount / Cake,20 /  / Exported by Ann on Monday", COUNT, 2),
        ("item,amount / Tea,pending / Cake,20", COUNT, 2),
        ("item,amount / Tea, / Cake,20 / Bun,", COUNT, 3),
        ("item,2029,2030 / Tea,10,20 / Cake,1,2", COUNT, 2),
        ("name,city / Ann,Oslo / Bo,Lima", COUNT, 2),
        ("name,note / Ann,late / Bo,5", COUNT, 2),
        ("item,amount", COUNT, 0),
        ("Period:,01/03/2030 / By:,Ann / item,amount / Tea,10", COUNT, 1),
        ("report,status / A,open / B,done", COUNT, 2),
        ("who,score 2030 / Ann,high / Bo,low", COUNT, 2),
        ("Staff,Oslo office / name,role / Ann,cook / Bo,clerk", COUNT, 2),
        ("code,amount / #A1,10 / #B2,", COUNT, 2),
        ("item,amount / Tea,10 / Refund,-10 / Total,0", COUNT, 2),
        ("item,amount / ,EUR / Tea,10", COUNT, 1),
        ("item,status / Tea,Paid / Cake,paid. / Bun,open", "length([?status=='paid'])", 2),
        # Dates
        ("due date,amount / 47488,1", "[?\"due date\"=='2030-01-05'].amount", [1]),
        ("day,amount / 31/01/2030,1 / 01/02/2030,2", "sum([?day>='2030-02-01'].amount)", 2),
        ("day;amount / 01.02.2030;1 / 5 Jan 2030;2", "sort([].day)", ["2030-01-05", "2030-02-01"]),
        ("day,amount / 1/31/2030,1 / 2/1/2030,2", "[?day=='2/1/2030'].amount", [2]),
        ("day,amount / 01/02/2030,1 / 03/04/2030,2", SUM, 3),
    ],
)
def test_a_table_gives_the_clean_tables_answer(lines, query, answer):
    assert ask(lines, query) == answer


@pytest.mark.parametrize(
    ("lines", "query", "cause"),
    [
        ("item,amount / Rent,1,200 / Tea,30", SUM, "more cells on line 2"),
        ("item,amount / Tea,1,50 / Cake,2,25", SUM, "more cells on line 2"),
        ("item,amount, / Rent,1,200, / Tea,30,", SUM, "1,200 on line 2"),
        ("item,amount,note / Rent,1,200 / Tea,30", SUM, "1,200 on line 2"),
        ("item,amount,note / Rent,1,200, / Tea,30,hot", SUM, "1,200 on line 2"),
        ("item,amount,note / Rent,1,200 / Tea,30,hot", SUM, "1,200 on line 2"),
        ("item,amount, / Tea,1,50 / Bun,3,", SUM, "1,50 on line 2"),
        ("item,amount / Tea,10 / Cake,25 / Bun,7 / Stock,42", SUM, "line 5 .* is data or a total"),
        ("area,item,amount / N,Tea,10 / ,Cake,25 / S,Tea,4 / ,Bun,1", "[?area=='N']", "Fill the labels down"),
        ("item,amount / Tea,10 / Cake,20 / Whole lot,30", SUM, "line 4 .* is data or a total"),
        ("item,amount / Tea,10 / Cake,20 / Totl,30", SUM, "data or a total"),
        ("day,amount / 2030-01-05,10 / 2030-01-06,20 / January,30", SUM, "data or a total"),
        (
            "item,amount / Tea,10 / Milk,12 / Drinks,22 / Cake,20 / Bun,5 / Food,25",
            SUM,
            "line 4 .* a subtotal",
        ),
        (
            "item,amount / Drinks,22 / Tea,10 / Milk,12 / Food,25 / Cake,20 / Bun,5",
            SUM,
            "line 2 .* a subtotal",
        ),
        ("area,item,amount / N,a,10 / N,b,20 / N,,30 / S,c,4 / S,d,5 / S,,9", SUM, "line 4 .* a subtotal"),
        ("item,amount / Drinks, / Tea,10 / Milk,12 / Food, / Cake,20 / Bun,5", COUNT, "section's heading"),
        ("item,amount / Tea,10 / Cake,20 / Acme", COUNT, "line 4 .* is data or a footer"),
        ("Acme Ltd,Oslo / Pet,Keeper / Rex,Ann / Tom,Bo", COUNT, "could be the header"),
        ("item,amount,notes / Rent,1,200 / Van,2,500 / Tea,30,", SUM, "1,200 on line 2"),
        ("item,amount,payer,why / Rent,1,200,Ann / Tea,30,Bo, / Bun,3,Cy,ok", SUM, "'1,200' on line 2"),
        ("name,city,notes / Doe, John,Oslo / Ann,Oslo,", "[?city=='Oslo']", "'Doe, John' on line 2"),
        ("item,qty,amount / Tea,1,10 / Cake,20 / Bun,2,15", SUM, "A cell is missing on line 3"),
        ("month,amount / Jan,120 / Feb,80 / Spring,200", SUM, "data or a total"),
        ("item,amount / Apple,3 / Fruit total,3 / Leek,5 / Veg total,5", SUM, "line 3 .* data or a total"),
        ("amount / 1,50 / 12,25", SUM, "more cells on line 2"),
        ("item;amount / Nails;1.200 / Hinges;30", SUM, "could be 1.2 or 1200"),
        ("item;amount / Nails;1.200 / Hinges;30", "@", "could be 1.2 or 1200"),
        ("item,amount / Tea,$10 / Cake,€20", SUM, "mixes currencies"),
        ("item,amount / Tea,10 / Cake,12 kg", "sum([].to_number(amount))", "12 kg"),
        ("item,amount / Tea,10 / Cake,#REF!", "length([?amount > `5`])", "#REF!"),
        ("item,amount / Tea,10 / Cake,25 / Total,40", SUM, "whether line 4 .* is a total"),
        ("item,amount / Tea,10 / Cake,25 / Total treats,35", SUM, "line 4 .* is data or a total"),
        ("item,amount / Tea,10 / Cake,25 / Total monthly spending,35", SUM, "data or a total"),
        ("item,amount / Tea,10 / Cake,25 / All items,35", SUM, "data or a total"),
        ("item,amount,amount / Tea,10,11", SUM, "2 columns named 'amount'"),
        ("Tea,10 / Cake,20", COUNT, "no header"),
        ("Acme Ltd,Oslo / thing,worth / Tea,10 / Cake,20", COUNT, "could be the header"),
        ("item,amount / Tea,10 /  / city,people / Oslo,5", COUNT, "second table"),
        ('item,amount / "Tea,10 / Cake,20', COUNT, "Line 2 .* quote"),
        (
            "day,amount / 01/02/2030,1 / 03/04/2030,2",
            "[?day>='2030-02-01']",
            "could be 2030-02-01 or 2030-01-02",
        ),
        ("day,amount / 01/02/2030,1 / 03/04/2030,2", "max([].day)", "day_first"),
        ("", COUNT, "empty"),
    ],
)
def test_an_ambiguous_table_is_an_error_that_names_the_cause(lines, query, cause):
    with pytest.raises(ToolError, match=cause):
        ask(lines, query)


def test_options_settle_what_the_table_leaves_open():
    lines = "day;amount / 01/02/2030;1.200"
    assert ask(lines, "[0]", decimal=",", day_first=True) == {"day": "2030-02-01", "amount": 1200}
    assert ask(lines, "[0]", decimal=".", day_first=False) == {"day": "2030-01-02", "amount": 1.2}


def test_json_numbers_in_text_are_read_and_a_misspelt_key_is_no_zero():
    data = [{"price": "250.00"}, {"price": "90", "error": None}]
    assert query_json(data, "[sum([].price), max([].price), length([?price > `100`])]") == [340, "250.00", 1]
    assert query_json(data, "length([?warning])") == 0
    for query in ("sum([].cost)", "length([?prise > `1`])"):
        with pytest.raises(ToolError, match="its keys are: price"):
            query_json(data, query)


def workbook(merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_a_workbook_is_read_past_its_title_merged_labels_and_total():
    rows = [
        ["Sales report"],
        [],
        ["area", "day", "amount"],
        ["North", datetime.datetime(2030, 1, 5), 1200.125],
        [None, datetime.datetime(2030, 2, 5), 0.1 + 0.2],
        ["Total", None, "=SUM(C4:C5)"],
    ]
    text = workbook_text(workbook("A4:A5", Cover=[["Read me first"]], Sales=rows))
    assert query_csv(text, "[].[area, day, amount]") == [
        ["North", "2030-01-05", 1200.125],
        ["North", "2030-02-05", 0.3],
    ]


def test_a_workbook_names_its_sheets_and_a_formula_without_a_result():
    text = workbook_text(
        workbook(Jan=[["item", "amount"], ["Tea", 1]], Feb=[["item", "amount"], ["Tea", "=1+1"]])
    )
    assert query_csv(text, SUM, sheet="Jan") == 1
    with pytest.raises(ToolError, match="one of: Jan, Feb"):
        query_csv(text, SUM)
    with pytest.raises(ToolError, match="NOT CALCULATED"):
        query_csv(text, SUM, sheet="Feb")
    with pytest.raises(TableError, match="damaged"):
        workbook_text(b"PK\x03\x04 and no more")
