"""Files as people save them."""

from datetime import date
from io import BytesIO

import pytest
from xlsxwriter import Workbook

from plait.tables import changes, delimited, importing, limits, plans, shape, workbooks
from plait.tables.plans import ImportOptions
from plait_sync.problems import Refusal
from tests.tables.sheets import DEALS, EMPTY, as_csv, column_of, contents, planned, rows_of

HEADER, *ROWS = rows_of(DEALS)
CLEAN = contents(planned(DEALS)[1])


def with_column(index, respell, **dialect):
    rows = [[respell(cell) if at == index and cell else cell for at, cell in enumerate(row)] for row in ROWS]
    return as_csv([HEADER, *rows], **dialect)


def with_dates(form):
    return with_column(3, lambda day: date.fromisoformat(day).strftime(form))


def grouped(number, thousands, decimals):
    return f"{float(number):,.2f}".translate(str.maketrans({",": thousands, ".": decimals}))


SAVED = {
    "semicolons and decimal commas": with_column(2, lambda n: n.replace(".", ","), delimiter=";"),
    "thousands with points": with_column(2, lambda n: grouped(n, ".", ","), delimiter=";"),
    "thousands with spaces": with_column(2, lambda n: grouped(n, "\u00a0", ",") + " ₽", delimiter="\t"),
    "dollars and brackets": with_column(
        2, lambda n: f"(${n[1:]})" if n[0] == "-" else f"${grouped(n, ',', '.')}"
    ),
    "a currency's code": with_column(2, lambda n: f"{n} EUR"),
    "a currency outside brackets": with_column(2, lambda n: f"CHF ({n[1:]})" if n[0] == "-" else f"CHF {n}"),
    "a title as wide as the table": f"Deals report,North,South,East,West,All offices\n{DEALS}",
    "a byte order mark and CRLF": "\ufeff" + DEALS.replace("\n", "\r\n"),
    "a named separator": "sep=|\n" + as_csv([HEADER, *ROWS], delimiter="|"),
    "a title": f"Deals, 2026\n\nExported by the sales team\n{DEALS}",
    "a padded title and a total": as_csv(
        [["Report", *[""] * 5], [""] * 6, HEADER, *ROWS, ["Total", "", "1324136.15"]]
    ),
    "a note underneath": f"{DEALS}\nPrices include tax\n",
    "a report's footer": f"{DEALS}\n\nPipeline\nAll rights reserved\nSales\n",
    "labelled lines above": f"Account:,4711,,,,\nPeriod:,2026\n{DEALS}",
    "subtotals": as_csv(
        [
            HEADER,
            *ROWS[:2],
            ["Total, north", "", "52180.50"],
            *ROWS[2:],
            ["Subtotal", "", "1271955.65"],
            ["Grand total", "", "1324136.15"],
        ]
    ),
    "a total without a name": as_csv([HEADER, *ROWS, ["", "", "1324136.15", "", "", "67%"]]),
    "codes kept by a formula": DEALS.replace(",007,", ',="007",').replace(
        ",0301234567", ',"=""0301234567"""'
    ),
    "a row of units": as_csv([HEADER, ["", "", "EUR"], *ROWS]),
    "empty rows and columns": as_csv(
        [[""], ["", *HEADER], *(r for row in ROWS for r in (["", *row, ""], [""] * 8))]
    ),
    "a repeated header": as_csv([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "spaces around values": as_csv([[f" {cell} " for cell in row] for row in [HEADER, *ROWS]]),
    "a code fence": f"```csv\n{DEALS}```\n",
    "a choice in another case": DEALS.replace("works,Won", "works,WON"),
    **{
        form: with_dates(form)
        for form in ("%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y")
    },
    "dates at midnight": with_dates("%Y-%m-%d 00:00:00"),
}


def test_a_clean_file_gets_its_types_and_keeps_codes_as_text():
    assert [type for _, type, _ in CLEAN] == ["text", "choice", "number", "date", "text", "text"]
    assert [list(row) for row in zip(*(values for *_, values in CLEAN), strict=True)] == ROWS


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_imports_as_the_clean_one(form):
    plan, table = planned(SAVED[form])
    assert (contents(table), plan.unclear, plan.invalid) == (CLEAN, [], 0)


@pytest.mark.parametrize(
    ("name", "written", "type", "stored"),
    [
        ("Code", ["007", "123"], "text", None),
        ("Contact", ["+79161234567", "+4930123456"], "text", None),
        ("Contact", ["89161234567", "89031112233"], "text", None),
        ("Zip", ["10115", "94105"], "text", None),
        ("Card", ["1234567890123456789", "5"], "text", None),
        ("Version", ["1.2.10", "3.4.11"], "text", None),
        ("Price", ["$5", "€6"], "text", None),
        ("Price", ["12 EUR", "€5", "3,5 eur"], "number", ["12", "5", "3.5"]),
        ("Price", ["12 EUR", "5 USD"], "text", None),
        ("Price", ["1 200 р.", "5руб"], "number", ["1200", "5"]),
        ("Price", ["$ (1,250.00)", "$ -", "$ 75.00"], "number", ["-1250.00", "0", "75.00"]),
        ("Change", ["(6.3)%", "(100.0%)", "2%"], "number", ["-6.3", "-100.0", "2"]),
        ("Revenue", ["1.25E7", "250000.0"], "number", ["12500000", "250000.0"]),
        ("Part", ["12E3", "45E6"], "text", None),
        ("At", ["2026/01/05 2:22:01 PM GMT+3"], "datetime", ["2026-01-05T12:22:01+01:00"]),
        ("Drawing", ["CAD1042", "CAD1043"], "text", None),
        ("Flat", ["12 B", "7 A"], "text", None),
        ("Price", ["$1,200", "$6"], "number", ["1200", "6"]),
        ("Share", ["12%", "0.5"], "text", None),
        ("Share", ["12%", "0.5 %"], "number", ["12", "0.5"]),
        ("Mass", ["1.5E+3", "2e-2", "１２"], "number", ["1500", "0.02", "12"]),
        ("Mass", ["1,234", "2,5"], "number", ["1.234", "2.5"]),
        ("Mass", ["1,234", "2.5"], "number", ["1234", "2.5"]),
        ("Mass", ["1.234", "5"], "number", None),
        ("Paid", ["Yes", "нет"], "checkbox", ["true", "false"]),
        ("Due", ["5 марта 2026 г.", "1 мая 2026"], "date", ["2026-03-05", "2026-05-01"]),
        ("Due date", ["46023", "46024"], "date", ["2026-01-01", "2026-01-02"]),
        (
            "At",
            ["2026-07-01 2:30 PM", "2026-01-01T00:00Z"],
            "datetime",
            ["2026-07-01T14:30:00+02:00", "2026-01-01T01:00:00+01:00"],
        ),
    ],
)
def test_a_column_is_read_by_what_all_its_values_say(name, written, type, stored):
    plan, table = planned(
        as_csv([["Item", name], *(["x", value] for value in written)]), zone="Europe/Berlin"
    )
    assert (contents(table)[1], plan.unclear) == ((name, type, stored or written), [])


@pytest.mark.parametrize(
    ("text", "option", "answers"),
    [
        (
            "Due\n01/01/2026\n03/04/2026\n",
            "date_order",
            {"day_first": "2026-04-03", "month_first": "2026-03-04"},
        ),
        ("Due\n01.01.2026\n03.04.2026\n", "date_order", {"day_first": "2026-04-03"}),
        ("Item;Due\nx;5\ny;1.234\n", "decimal", {".": "1.234", ",": "1234"}),
        ('Due\n5\n"1,234"\n', "decimal", {".": "1234", ",": "1.234"}),
    ],
)
def test_a_value_with_two_readings_gets_a_question(text, option, answers):
    with pytest.raises(Refusal, match=f"'Due' on line 3.*options.{option}"):
        plans.check_clear(planned(text)[0])
    for answer, value in answers.items():
        plan, table = planned(text, **{option: answer})
        assert (plan.unclear, column_of(table, "Due")[1]) == ([], value)


@pytest.mark.parametrize(
    ("above", "rows", "is_asked"),
    [
        ("Stock report, March", "Item,Count\ntea,4\nmilk,n/a\nsalt,6", False),
        ("Stock,March 2026", "Item,Count\ntea,4\nmilk,5", True),
        ("North shop,Front room", "Item,Count\ntea,4\nmilk,5", True),
        ("Contacts,Exported in 2026", "Item,Count\ntea,some\nmilk,few", True),
    ],
)
def test_a_title_as_wide_as_the_table_is_never_taken_for_its_header(above, rows, is_asked):
    plan, table = planned(text := f"{above}\n{rows}\n")
    assert [(it.option, it.line) for it in plan.unclear] == [("first_line", 1)] * is_asked
    if is_asked:
        assert column_of(planned(text, first_line="header")[1], above.partition(",")[0])[0] == "Item"
        table = planned(text, first_line="title")[1]
    assert contents(table) == contents(planned(rows)[1])
    assert column_of(table, "Item")[0] == "tea"


def test_one_column_of_numbers_tells_the_mark_of_the_others():
    assert column_of(planned("Price;Count\n2,5;1.200\n3;7\n")[1], "Count") == ["1200", "7"]


def test_a_file_without_a_header_or_with_a_short_one_loses_no_row():
    assert contents(planned("tea,4\nmilk,5\n")[1]) == [
        ("Column 1", "text", ["tea", "milk"]),
        ("Column 2", "number", ["4", "5"]),
    ]
    assert [name for name, *_ in contents(planned("Item,Kind\ntea,dry,4\nmilk,wet,5\n")[1])] == [
        "Item",
        "Kind",
        "Column 3",
    ]
    assert [name for name, *_ in contents(planned("Item,2025,2026,item\ntea,4,5,x\n")[1])] == [
        "Item",
        "2025",
        "2026",
        "item 2",
    ]


def test_a_row_that_only_looks_like_a_total_or_units_is_data():
    assert column_of(planned("Name,Sites\nNorth,4\nSouth,5\nTotal,70\n")[1], "Name")[-1] == "Total"
    assert column_of(planned("Name,Sites,Note\n,,urgent\nNorth,4,\nSouth,5,\n")[1], "Note")[0] == "urgent"


def test_invalid_rows_are_counted_named_and_kept():
    plan, table = planned(
        DEALS.replace("980.00", "n/a").replace("2026-07-04", "2026-02-30").replace("signed", "a,b")
    )
    assert plan.invalid == 3
    assert [(it.line, it.column, it.value) for it in plan.misfits] == [
        (4, "Amount", "n/a"),
        (6, "Closed", "2026-02-30"),
        (8, "Column 7", "b"),
    ]
    assert (table.named("Amount").type, column_of(table, "Amount")[1]) == ("number", "n/a")


def test_rows_that_the_table_has_are_skipped_and_repeats_in_the_file_are_the_persons_choice():
    table = planned("Item,Price\ntea,1.50\n")[1]
    text = "price;item\n1,5;tea\n1,5;tea\n2;milk\n2;milk\n"
    plan, after = planned(text, table)
    assert (plan.added, plan.present, plan.repeated, column_of(after, "Item")) == (
        3,
        1,
        2,
        ["tea", "tea", "milk", "milk"],
    )
    assert planned(text, after)[0].added == 0
    assert column_of(planned(text, table, skip_repeats=True)[1], "Item") == ["tea", "milk"]
    assert planned("Item,Price\ntea,9\n", table, key=["Item"])[0].added == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n,,\n", "is empty"),
        ('a,b\n1,2\n3,"open\n4,5\n', "line 3 has a quote"),
        ("a\n" + "x" * 32_001, "line 2 has over 32,000"),
        ("a\n" + "1\n" * (limits.MAX_ROWS + 1), "50,000 rows"),
        ("a," * 101, "100 columns"),
        (("a," * 100 + "\n") * 10_100, "1,000,000 cells"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_a_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        planned(text)


def test_text_that_a_spreadsheet_would_run_is_guarded_and_reads_back_as_it_was():
    texts = ["=1+1", "+7 916", "-x", "@sum", "'=kept", "＝1", "it's"]
    table = planned(
        as_csv([["=Name", "Amount"], *([f"'{text}" if text[0] == "'" else text, "-5"] for text in texts)])
    )[1]
    assert column_of(table, "=Name") == texts
    written = delimited.write(table)
    assert rows_of(written) == [
        ["'=Name", "Amount"],
        *([f"'{text}", "-5"] for text in texts[:-1]),
        ["it's", "-5"],
    ]
    assert contents(planned(written)[1]) == contents(table)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sum\n1,5\n2,25\n3\n", [("Sum", "number", ["1.5", "2.25", "3"])]),
        (
            "Account:,123\nPeriod:,March\n\nDay,Sum\n2026-01-02,5\n",
            [("Day", "date", ["2026-01-02"]), ("Sum", "number", ["5"])],
        ),
        ("HomePhone\n89161234567\n5550101\n", [("HomePhone", "text", ["89161234567", "5550101"])]),
        (
            "Firm,Wells\nShell,1\nTotal,1\nBP,3\n",
            [("Firm", "text", ["Shell", "Total", "BP"]), ("Wells", "number", ["1", "1", "3"])],
        ),
    ],
)
def test_a_narrow_file_keeps_its_header_and_its_values_whole(text, expected):
    assert contents(planned(text)[1]) == expected


def test_numbers_that_a_bare_comma_has_split_are_refused():
    with pytest.raises(Refusal, match=r"Line 2 .* split a number"):
        planned("Item,Price\ntea,1,200\nmilk,2,300.50\n")


def test_a_workbooks_numbers_are_read_as_it_shows_them_whatever_its_text_cells_say():
    with Workbook(out := BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Typed", "Weight", "Share", "Area", "Twice"])
        sheet.write_string(1, 0, "12,5")
        for x, (value, code) in enumerate(
            [(1.25, "0.000"), (0.125, "0.0%;[Red]-0.0%"), (21341234, r"00000\-0000")], 1
        ):
            sheet.write_number(1, x, value, book.add_format({"num_format": code}))
        sheet.write_formula(1, 4, "=B2*2", None, 2.5)
    draft = importing.plan(workbooks._read(out.getvalue(), ""), EMPTY, ImportOptions(), (), "Table").draft
    table = shape.read(changes.applied(EMPTY.maps, draft.changes))
    assert rows_of(delimited.write(table))[1] == ["12.5", "1.250", "12.5", "02134-1234", "2.5"]
