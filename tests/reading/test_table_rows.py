"""Which rows of a table are records, in any format."""

import random

import pytest
from pdfs import read

from doctally.reading import cues
from doctally.reading.rows import Values, table_blocks


def values(*texts, **more):
    return Values(list(texts), [False] * len(texts), **more)


def blocks_of(*lines, header_rows=1):
    return table_blocks([values(*line.split("|")) for line in lines], header_rows)


def kinds(*lines):
    return [block.kind for block in blocks_of(*lines)[1:]]


def test_a_cell_merged_downwards_is_marked_in_each_row_but_its_first():
    rows = [values("Site", "Grant"), values("Leeds", "$900"), values("York", "$900", merged_up=[False, True])]
    assert [block.merged for block in table_blocks(rows, 1)] == [[], [], [1]]


def test_a_merged_amount_enters_a_bare_sum_once():
    rows = [values("Site", "Grant"), values("Leeds", "900"), values("York", "900", merged_up=[False, True])]
    assert table_blocks([*rows, values("Hull", "50"), values("", "950")], 1)[-1].kind == "total"


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("name", ["Total", "Total Security Ltd", "Total Fitness", "Total care", "All Saints"])
def test_a_supplier_named_like_a_total_is_a_row(name, place):
    lines = ["Acme|Paint|120", "Bolt|Nails|75", "Crane|Hire|310"]
    lines.insert(place, f"{name}|Fuel|640")
    assert kinds("Supplier|Goods|Paid", *lines, "Total||1,145") == ["row"] * 4 + ["total"]


@pytest.mark.parametrize("name", ["Total", "Total Security Ltd", "Total Fitness"])
def test_a_figure_too_small_to_be_a_sum_is_a_record(name):
    assert kinds("Supplier|Paid", "Acme|120", "Bolt|75", f"{name}|90", "Crane|310") == ["row"] * 4


@pytest.mark.parametrize(
    "line",
    [
        "Carried forward||195",
        "Balance b/f||4,000",
        "1 May 2026|Balance brought forward|4,000",
        "Übertrag||195",
        "Zwischensumme||195",
        "Sub-total (tools)||195",
        "Total|2 suppliers|195",
        "Total|All goods|195",
        "North|Total|195",
        "All suppliers||195",
        "Total due||150",
        "Total [1]||195",
        "Total||12 days",
    ],
)
def test_sums_are_no_records(line):
    assert kinds("Supplier|Goods|Paid", "Acme|Paint|120", "Bolt|Nails|75", line) == ["row", "row", "total"]


def test_an_action_that_was_carried_forward_is_a_row():
    assert kinds("Action|Status|Days", "Paint|Done|3", "Roof|Carried forward|8", "Gate|Done|1") == ["row"] * 3


@pytest.mark.parametrize("place", range(4))
def test_a_name_without_amounts_is_a_row(place):
    lines = ["Acme|120", "Bolt|75", "Crane|310"]
    lines.insert(place, "Dunn|")
    assert kinds("Supplier|Paid", *lines, "Total|505") == ["row"] * 4 + ["total"]


@pytest.mark.parametrize("seed", range(20))
def test_plain_sections_and_their_subtotals_leave_exactly_the_records(seed):
    rng = random.Random(seed)
    write = rng.choice(["{:,}".format, "${:,}.00".format, lambda n: f"R{n:_}".replace("_", " ")])
    lines, expected, whole = ["Project|Lead|Cost"], [], 0
    for section in ["Roads", "Parks", "Halls"][: rng.randint(2, 3)]:
        costs = [rng.randint(100, 99_999) for _ in range(rng.randint(1, 4))]
        names = [rng.choice(["Mill Lane", "Total Fitness", "Depot roof"]) for _ in costs]
        label = rng.choice([f"Total {section}", f"{section} total", "Subtotal", "Total", ""][: 4 + (len(costs) > 1)])
        lines += [f"{section}||", *(f"{name}|Ng|{write(cost)}" for name, cost in zip(names, costs))]
        lines.append(f"{label}||{write(sum(costs))}")
        expected += ["group", *["row"] * len(costs), "total"]
        whole += sum(costs)
    assert kinds(*lines, f"Total||{write(whole)}") == [*expected, "total"]


def test_a_repeated_header_is_dropped():
    assert kinds("Name|Paid", "Acme|120", "Name|Paid", "Bolt|75") == ["row", "row"]


def test_a_header_over_several_columns_needs_no_merged_cells():
    table = blocks_of("Site|2024||2025|", "|Plan|Spent|Plan|Spent", "York|1|2|3|4", "Hull|5|6|7|8", header_rows=None)[0]
    assert table.cells == ["Site", "2024 Plan", "2024 Spent", "2025 Plan", "2025 Spent"]


def test_dates_head_columns_of_numbers_but_not_columns_of_dates():
    accounts = blocks_of("Item|31 March 2026|31 March 2025", "Cash|120|90", "Stock|75|60", header_rows=None)
    diary = blocks_of("Ann|15 Mar 26|York", "Bo|16 Mar 26|Hull", "Cy|17 Mar 26|Bath", header_rows=None)
    assert [block.kind for block in accounts] == ["table", "row", "row"]
    assert [block.kind for block in diary] == ["table", "row", "row", "row"]


def test_footnote_marks_stay_in_the_text_and_out_of_the_cells():
    table, row = blocks_of("Site|Cost [a]|Grade|Area", "Leeds*|1,200²|A*|40 m²")
    assert (table.cells, row.cells) == (["Site", "Cost", "Grade", "Area"], ["Leeds", "1,200", "A*", "40 m²"])
    assert row.text.startswith("Leeds* | 1,200²")


@pytest.mark.parametrize("text", ["R1 250 000", "1,25 Mio. €", "15 Mar 26", "Rs 12.5 lacs", "(1,200)", "450-", "<5%"])
def test_figures(text):
    assert cues.is_figure(text)


@pytest.mark.parametrize("text", ["Room 101", "2026", "March 2026", "3 new halls", "A4", "TOP 10", ""])
def test_what_is_no_figure(text):
    assert not cues.is_figure(text)


def test_a_pivot_tables_closing_rows_are_totals_even_without_figures(tmp_path):
    lines = [
        "Team,Asset,Type",
        "IT,A1,Laptop",
        ",,Laptop Total",
        ",A1 Total,",
        ",A2,Switch",
        "IT Total,,",
        "HR,A3,Desk",
    ]
    (tmp_path / "pivot.csv").write_text("\n".join(lines))
    assert [block.cells[1] for block in read(tmp_path / "pivot.csv").blocks if block.kind == "row"] == [
        "A1",
        "A2",
        "A3",
    ]
