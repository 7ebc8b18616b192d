"""XLSX and CSV give the blocks that the same table gives in a PDF."""

import csv
import io
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from pdfs import flow, read, table

from doctally.errors import DoctallyError
from doctally.events import ignore
from doctally.reading.files import read_file
from doctally.reading.number_formats import shown
from doctally.text.values import Convention, style_of, value_of

HEADER = ["Project", "Lead", "Budget"]
ROWS = [["Dock", "Lee, Ann", "500"], ["Pier", "Bob Ray", "250"], ["Mill", "Cy Day", "125"]]
TOTAL = ["Total", "", "875"]
TABLE = [("table", HEADER), *(("row", row) for row in ROWS)]
STAFF = [["Name", "Salary"], ["Di Fox", "40"], ["Ed Orr", "45"]]
STAFF_TABLE = [("table", STAFF[0]), ("row", STAFF[1]), ("row", STAFF[2])]


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([int(value) if str(value).isdigit() else value or None for value in row])
    return book


def saved(book, tmp_path):
    book.save(tmp_path / "a.xlsx")
    return read(tmp_path / "a.xlsx")


def read_csv(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    return read(tmp_path / "a.csv")


def outline(reading):
    return [(block.kind, block.cells or block.text) for block in reading.blocks]


@pytest.fixture(params=["xlsx", ",", ";", "\t", "|"])
def sheet(request, tmp_path):
    def write(*rows):
        if request.param == "xlsx":
            return outline(saved(book_of(rows), tmp_path))
        csv.writer(text := io.StringIO(), delimiter=request.param).writerows(rows)
        return outline(read_csv(tmp_path, text.getvalue()))

    return write


def test_a_sheet_gives_the_same_blocks_as_a_pdf(sheet, tmp_path):
    in_pdf = outline(read(flow(tmp_path / "a.pdf", table([HEADER, *ROWS, TOTAL]))))
    assert sheet(HEADER, *ROWS, TOTAL) == in_pdf == [*TABLE, ("total", TOTAL)]


def test_titles_notes_and_gaps_are_no_part_of_the_table(sheet):
    head, first, *rest = (["", row[0], "", *row[1:]] for row in (HEADER, *ROWS))
    rows = [["Works, 2026"], ["Printed", "3 May 2026"], [], head, [], first, [], [], *rest, ["Source: the council"]]
    lines = [("heading", "Works, 2026"), ("field", "Printed: 3 May 2026")]
    assert sheet(*rows) == [*lines, *TABLE, ("field", "Source: the council")]


def test_tables_under_and_beside_each_other_are_separate(sheet):
    assert sheet(HEADER, *ROWS, [], *STAFF) == [*TABLE, *STAFF_TABLE]
    assert sheet(HEADER, *ROWS, [], ["Staff"], *STAFF) == [*TABLE, ("heading", "Staff"), *STAFF_TABLE]
    assert sheet(*STAFF, [], HEADER, *ROWS) == [*STAFF_TABLE, *TABLE]
    beside = ([*left, "", *right] for left, right in zip([HEADER, *ROWS], [*STAFF, ["", ""]]))
    assert sheet(*beside) == [*TABLE, *STAFF_TABLE]


def test_a_gap_before_a_row_without_figures_or_a_repeated_header_parts_nothing(sheet):
    open_row = ["Lock", "Di Fox", "TBD"]
    rows = sheet(HEADER, ROWS[0], [], HEADER, ROWS[1], [], open_row, ROWS[2])
    assert rows == [*TABLE[:3], ("row", open_row), TABLE[3]]


@pytest.mark.parametrize("rows", [[["Name", "Town"], ["Ann", "Hull"], ["Bob", "York"]], [["Name"], ["Ann"], ["Bob"]]])
def test_a_table_of_words_has_its_header(sheet, rows):
    assert sheet(*rows) == [("table", rows[0]), ("row", rows[1]), ("row", rows[2])]


def test_a_title_after_a_gap_starts_a_table_of_words_unless_the_rows_above_have_one_too(sheet):
    people, teams = [["Ann", "Hull"], ["Bob", "York"]], [["Team", "Colour"], ["Owls", "Blue"]]
    kinds = [kind for kind, _ in sheet(["Name", "Town"], *people, [], ["Teams"], *teams)]
    assert kinds == ["table", "row", "row", "heading", "table", "row"]
    kinds = [
        kind for kind, _ in sheet(["Name", "Town"], ["North"], *people, [], ["South"], ["Cy", "Bath"], ["Di", "Ely"])
    ]
    assert kinds == ["table", "group", "row", "row", "group", "row", "row"]


@pytest.mark.parametrize(
    "rows",
    [
        [["Name", "Cost", ""], ["A", "5", ""], ["B", "TBD", "check"], ["C", "8", ""]],
        [["Name", "Cost"], ["A", "5"], ["B", "pending"], ["C", "on hold"]],
        [["Name", "Cost", "", "State", "Lead"], ["A", "5", "", "Open", "Ann"], ["B", "7", "", "Done", ""]],
        [["Amount"], ["5,50"], ["7,25"]],
        [["Name"], ["Lee, Ann"], ["Ray, Bob"]],
        [HEADER],
    ],
)
def test_an_uneven_table_stays_one(sheet, rows):
    assert [kind for kind, _ in sheet(*rows)] == ["table", *["row"] * (len(rows) - 1)]


def test_a_single_column_goes_on_after_a_gap(sheet):
    rows = sheet(["Name"], ["Ann"], ["Bob"], [], ["Cy"], [], ["Source: the roll"])
    assert [kind for kind, _ in rows] == ["table", "row", "row", "row", "field"]


def test_a_line_break_in_a_cell_parts_entries_but_not_a_header(sheet):
    rows = sheet(["Project", "Site\nStaff", "Days"], ["Dock", "Ann Lee\nBob Ray", "3"])
    assert rows == [("table", ["Project", "Site Staff", "Days"]), ("row", ["Dock", "Ann Lee; Bob Ray", "3"])]


def test_a_csv_that_cannot_be_parted_says_where(tmp_path):
    reading = read_csv(tmp_path, "Name,Cost,Town\nDock,5,Hull\nPier,1,200,York\nMill,7,Bath\n")
    assert [block.cells[0] for block in reading.blocks] == ["Name", "Dock", "Mill"]
    assert reading.unread_parts == ["line 3 (with more values than the header)"]
    with pytest.raises(DoctallyError, match="quotation mark on line 2 is never closed"):
        read_csv(tmp_path, 'Name,Cost\n"Dock,5\nPier,6\n')


def test_what_is_hidden_or_struck_out_is_not_live(tmp_path):
    rows = [HEADER, ROWS[0], ["Old", "Ed", "9"], ["Cut", "Flo", "8"], *ROWS[1:]]
    book = book_of([[row[0], "secret", "secret", *row[1:]] for row in rows])
    sheet = book.active
    sheet.title = "Works"
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[3].hidden = True
    for cell in sheet[4]:
        cell.font = Font(strike=True)
    sheet["D5"] = CellRichText(TextBlock(InlineFont(strike=True), "Gus Poe "), "Bob Ray")
    for name in ("Staff", "Draft"):
        other = book.create_sheet(name)
        for row in STAFF:
            other.append(row)
    book["Draft"].sheet_state = "hidden"
    reading = saved(book, tmp_path)
    assert outline(reading) == [("heading", "Works"), *TABLE, ("heading", "Staff"), *STAFF_TABLE]
    assert [block.part for block in reading.blocks] == ["Works"] * 5 + ["Staff"] * 4


def test_a_raised_mark_is_no_digit_of_its_amount(tmp_path):
    book = book_of([HEADER, *ROWS])
    book.active["C2"] = CellRichText("500", TextBlock(InlineFont(vertAlign="superscript"), "1"))
    assert outline(saved(book, tmp_path)) == TABLE


def test_a_csv_of_too_many_cells_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("1,2,3\n" * 100)
    with pytest.raises(DoctallyError, match="300 cells"):
        read_file(tmp_path / "a.csv", None, 1, ignore)


def test_merged_cells_name_columns_and_count_once(tmp_path):
    book = book_of([["Works"], ["Project", "Cost"], ["", "Plan", "Spent"], ["Dock", 500, 30], ["Pier", "", 40]])
    for span in ("A1:C1", "A2:A3", "B2:C2", "B4:B5"):
        book.active.merge_cells(span)
    assert [(block.cells or block.text, block.merged) for block in saved(book, tmp_path).blocks] == [
        ("Works", []),
        (["Project", "Cost Plan", "Cost Spent"], []),
        (["Dock", "500", "30"], []),
        (["Pier", "500", "40"], [1]),
    ]


@pytest.mark.parametrize(("result", "last"), [(875, ("total", ["Everything", "", "875"])), (0, None)])
def test_a_formula_gives_its_stored_result_or_is_unread(tmp_path, result, last):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([HEADER, *ROWS, ["Everything"]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C5", "=SUM(C2:C4)", value=result)
    reading = read(tmp_path / "a.xlsx")
    assert outline(reading)[-1] == last if last else "0" not in reading.blocks[-1].cells
    assert reading.unread_parts == ([] if last else ["1 formula with no stored result in Sheet1"])


def test_a_formula_without_any_result_is_unread(tmp_path):
    reading = saved(book_of([HEADER, *ROWS, ["Lock", "Di Fox", "=C2*2"]]), tmp_path)
    assert reading.unread_parts == ["1 formula with no stored result in Sheet"]


def test_a_long_sheet_is_read_whole_or_refused_by_its_cells(tmp_path):
    book = book_of([HEADER, *([f"Site {number}", "Ann Lee", number + 1] for number in range(5000))])
    book.active["XFD1048576"].font = Font(bold=True)
    assert sum(block.kind == "row" for block in saved(book, tmp_path).blocks) == 5000
    with pytest.raises(DoctallyError, match=r"15,00\d cells.*DOCTALLY_MAX_PAGES"):
        read_file(tmp_path / "a.xlsx", None, 10, ignore)


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1200, '"$"#,##0', "$1,200"),
        (-1200.5, "#,##0.00\\ [$€-407];[Red]#,##0.00\\ [$€-407]", "-1,200.50 €"),
        (0, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)', "$0"),
        (10.4, "0", "10.4"),
        (0.1 + 0.2, "General", "0.3"),
        (1.234, "General", "1.2340"),
        (0.125, "0%", "12.5%"),
        (1_500_000, '£0.0,,"M"', "£1.5M"),
        (1.5e-9, "0.00E+00", "0.0000000015"),
        (42, "00000", "00042"),
        (5550123, "000\\-0000", "555-0123"),
        (1, '"Yes";;"No"', "Yes"),
        (7, ";;;", ""),
        (True, "General", "TRUE"),
        (datetime(2026, 2, 1), "dd/mm/yy", "2026-02-01"),
        (datetime(2026, 2, 1, 9, 30), "m/d/yy h:mm", "2026-02-01 09:30"),
        (date(2026, 3, 1), "mmm-yy", "March 2026"),
        (time(9, 5), "h:mm AM/PM", "09:05"),
    ],
)
def test_a_value_reads_as_its_cell_shows_it(value, code, text):
    assert shown(value, code) == text


@given(
    st.decimals(-(10**7), 10**7, places=3) | st.integers(-9999, 9999).map(Decimal),
    st.sampled_from(["General", "0", "#,##0", "0.000", "#,##0.00 €", "$#,##0;($#,##0)"]),
    st.booleans(),
)
def test_a_number_keeps_its_value_in_any_language(number, code, is_english):
    text = shown(float(number), code, commas_are_clear=is_english)
    style = style_of("Cost", [text], Convention(is_english=is_english))
    assert (value_of(text, style).amount.value, style.doubt) == (number, "")
