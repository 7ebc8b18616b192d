import random

import pytest
from pdfs import HEIGHT, PROSE, draw, flow, heading, read, table, texts
from reportlab.lib import colors
from reportlab.platypus import PageBreak

from doctally.indexing.chunks import chunk_blocks

RULINGS = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, colors.black)],
    "none": [],
    "rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, colors.black)],
    "columns": [("BOX", (0, 0), (-1, -1), 0.5, colors.black), ("LINEAFTER", (0, 0), (-1, -1), 0.5, colors.black)],
    "header": [("LINEBELOW", (0, 0), (-1, 0), 0.5, colors.black)],
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.pdf"


def cells(blocks):
    return [block.cells for block in blocks if block.cells]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("repeat", [True, False])
@pytest.mark.parametrize("ruling", RULINGS)
def test_any_table_comes_back_whole_across_pages(path, ruling, repeat, seed):
    rng = random.Random(seed)
    notes = ["", "Late", "Paid in full", "Waiting for the county to approve the revised drawings"]
    names = ["Harbour", "Old Mill", "North Street Library and Community Hall"]
    rows = [["Site", "Note", "Cost", "Start"]] + [
        [f"{rng.choice(names)} {n}", rng.choice(notes), f"${rng.randrange(99999):,}", f"0{rng.randint(1, 9)}/2026"]
        for n in range(rng.choice([4, 40, 90]))
    ]
    align = [("VALIGN", (0, 0), (-1, -1), rng.choice(["TOP", "MIDDLE", "BOTTOM"]))]
    grid = table(rows, [130, 170, 70, 70], ruled=False, repeat=repeat, style=RULINGS[ruling] + align)
    blocks = read(flow(path, heading("Works"), PROSE, grid, PROSE, footer="Register")).blocks
    assert cells(blocks) == rows
    assert texts(blocks, "paragraph") == [PROSE, PROSE]
    pages = [block.page for block in blocks if block.kind == "row"]
    assert pages == sorted(pages) and (len(set(pages)) > 1) == (len(rows) > 10)


@pytest.mark.parametrize("count", range(37, 43))
@pytest.mark.parametrize("repeat", [True, False])
def test_a_last_row_alone_on_its_page_is_kept(path, count, repeat):
    rows = [["Site", "Note", "Cost"], *([f"Depot {n}", "Paid", f"{n}50"] for n in range(count - 2))]
    assert cells(read(flow(path, table(rows, ruled=False, repeat=repeat), footer="Register")).blocks) == rows


def test_merged_cells_reach_every_place_they_cover(path):
    rows = [
        ["Region", "Town", "Sales", ""],
        ["", "", "2024", "2025"],
        ["North", "York", "1", "2"],
        ["", "Hull", "3", "4"],
    ]
    spans = [("SPAN", *ends) for ends in [((0, 0), (0, 1)), ((1, 0), (1, 1)), ((2, 0), (3, 0)), ((0, 2), (0, 3))]]
    assert cells(read(flow(path, table(rows, style=spans, header_rows=2))).blocks) == [
        ["Region", "Town", "Sales 2024", "Sales 2025"],
        ["North", "York", "1", "2"],
        ["North", "Hull", "3", "4"],
    ]


@pytest.mark.parametrize("ruled", [True, False])
def test_groups_and_totals_are_no_rows(path, ruled):
    rows = [["Item", "Qty", "Cost"], ["<b>Tools</b>", "", ""], ["Saw", "1", "20"], ["Axe", "2", "30"]]
    rows += [["Subtotal", "3", "50"], ["<b>Food</b>", "", ""], ["Tea", "1", "5"], ["Total", "4", "55"]]
    blocks = read(flow(path, "Table 1: Purchases", table(rows, ruled=ruled))).blocks
    assert [b.kind for b in blocks[2:]] == ["group", "row", "row", "total", "group", "row", "total"]
    assert [blocks[b.parent].text for b in blocks if b.kind == "row"] == ["Tools", "Tools", "Food"]


def test_two_tables_on_neighbouring_pages_stay_two(path):

    first, second = [["Name", "Age"], ["Ann", "31"], ["Bo", "45"]], [["Town", "Homes"], ["York", "9"], ["Hull", "7"]]
    assert texts(read(flow(path, table(first), PageBreak(), table(second))).blocks, "table") == [
        "Name | Age",
        "Town | Homes",
    ]


def test_a_table_set_in_two_strips_is_one_list(path):
    rows = [["No.", "Country"] * 2, ["1", "Chad", "3", "Mali"], ["2", "Fiji", "4", "Peru"]]
    assert [row[1] for row in cells(read(flow(path, table(rows))).blocks)] == [
        "Country",
        "Chad",
        "Fiji",
        "Mali",
        "Peru",
    ]


def test_accounts_keep_each_figure_under_its_year(path):
    rows = [("", "2025", "2024"), ("Net sales", "1,920", "1,630"), ("Interest", "(17)", ""), ("Tax", "", "13")]

    def page(canvas):
        for n, (label, *figures) in enumerate(rows):
            canvas.drawString(72, 700 - 16 * n, label)
            for x, figure in zip((380, 480), figures):
                canvas.drawString(x - 80, 700 - 16 * n, "$" if n == 1 else "")
                canvas.drawRightString(x, 700 - 16 * n, figure)
        canvas.drawString(72, 800, "Drawn last, as a header often is")

    assert cells(read(draw(path, page)).blocks) == [
        ["", "2025", "2024"],
        ["Net sales", "$ 1,920", "$ 1,630"],
        ["Interest", "(17)", ""],
        ["Tax", "", "13"],
    ]


def kinds(blocks):
    return [block.kind for block in blocks if block.kind != "table"]


def placed(rows, xs, step=18):
    return [(x, 100 + step * n, text) for n, row in enumerate(rows) for x, text in zip(xs, row) if text]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_bold_row_that_carries_a_subtotal_titles_a_group(path, ruled):
    rows = [["Item", "Cost"], ["<b>Tools</b>", "50"], ["Saw", "20"], ["Axe", "30"]]
    rows += [["<b>Food</b>", "9"], ["Tea", "5"], ["Jam", "4"], ["<b>Van</b>", "70"], ["Oil", "8"], ["Map", "3"]]
    assert kinds(read(flow(path, table(rows, ruled=ruled))).blocks) == ["group", "row", "row"] * 2 + ["row"] * 3


def test_a_sum_without_a_label_is_a_total(path):
    rows = [["Gift", "Sum"], ["Cadets", "1,250"], ["Choir", "(50)"], ["", "1,200"], ["School", "40"], ["", "15"]]
    assert kinds(read(flow(path, table(rows))).blocks) == ["row", "row", "total", "row", "row"]


def test_names_whose_other_cells_are_empty_are_rows(path):
    rows = [["Name", "Note"], ["Ann", ""], ["Bo", "Late"], ["Cy", ""], ["Di", ""]]
    assert kinds(read(flow(path, table(rows))).blocks) == ["row"] * 4


def test_a_header_repeated_with_a_new_first_cell_titles_a_group(path):
    def wines(colour):
        return [[colour, "Glass", "Bottle"], [f"House {colour}", "5", "20"], [f"Best {colour}", "8", "32"]]

    blocks = read(flow(path, table(wines("White") + wines("Pink")), PageBreak(), table(wines("Red")))).blocks
    assert blocks[0].cells == ["", "Glass", "Bottle"]
    assert texts(blocks, "group") == ["White", "Pink", "Red"] and len(texts(blocks, "row")) == 6


def test_another_header_in_the_same_frame_starts_a_table(path):
    rows = [["Role", "Rate", "Hours"], ["Tutor", "30", "12"], ["<b>Kit</b>", "<b>Qty</b>", "<b>Price</b>"]]
    blocks = read(flow(path, table([*rows, ["Prism", "1", "16"], ["Lamp", "2", "9"]]))).blocks
    assert texts(blocks, "table") == ["Role | Rate | Hours", "Kit | Qty | Price"]


def test_title_rows_stay_out_of_the_header(path):
    rows = [["Budget", "", ""], ["Team Four", "", ""], ["Task", "Days", "Cost"], ["Plan", "2", "80"], ["Dig", "3", "9"]]
    spans = [("SPAN", (0, row), (-1, row)) for row in (0, 1)]
    blocks = read(flow(path, table(rows, style=spans, header_rows=3))).blocks
    assert texts(blocks, "caption") == ["Budget", "Team Four"] and cells(blocks) == rows[2:]


def test_a_plain_header_is_known_by_the_dates_under_it(path):
    rows = [["Week", "Letter"], *([f"{day}th May", letter] for day, letter in enumerate("SATPIN", 4))]
    assert cells(read(flow(path, table(rows, header_rows=0))).blocks) == rows


def test_a_header_on_top_of_the_frame_belongs_to_it(path):
    rows = [["Day", "Rival", "Venue"], ["Saturday", "Ghent", "Home"], ["Sunday", "Liege", "Away"]]
    grid = table(rows, ruled=False, style=[("GRID", (0, 1), (-1, -1), 0.5, colors.black)])
    assert cells(read(flow(path, grid)).blocks) == rows


def test_entries_in_a_cell_are_parted_and_wrapped_lines_are_not(path):
    long = "The Friends of North Street Library And Community Hall"
    rows = [["Club", "Led by"], ["Choir", "Ann Lee<br/>Bo Chan"], ["Chess", long], ["Art", "Cy Dunn"]]
    blocks = read(flow(path, table(rows, [80, 150]))).blocks
    assert [row[1] for row in cells(blocks)[1:]] == ["Ann Lee; Bo Chan", long, "Cy Dunn"]


def test_links_drawn_last_do_not_fuse_rows(path):
    rows = [["Part", "Shop", "Kind"], *([f"Board {n}", f"Shop {n}", f"Type {n}"] for n in "ABCDE")]
    words = sorted(placed(rows, (72, 220, 360)), key=lambda word: word[2] in ("Shop B", "Shop C", "Shop D"))
    assert cells(read(draw(path, words)).blocks) == rows


def test_rules_hold_together_a_table_drawn_column_by_column(path):
    rows = [["Name", "Author", "Licence"], *([f"Tool {n}", f"Team {n}", f"Free {n}"] for n in "ABCDE")]

    def page(canvas):
        for x, y, text in sorted(placed(rows, (72, 220, 360))):
            canvas.drawString(x, HEIGHT - y, text)
            canvas.line(x - 5, HEIGHT - y - 5, x + 145, HEIGHT - y - 5)

    assert cells(read(draw(path, page)).blocks) == rows


def test_bullets_with_dates_at_the_margin_are_a_list(path):
    rows = [["• Watson Prize for Research", "2022"], ["• Best Poster", "2019"], ["• College Scholarship", "2015"]]
    assert texts(read(draw(path, placed(rows, (72, 480)))).blocks, "item") == [" ".join(row) for row in rows]


def test_an_entry_of_two_lines_is_one_row(path):
    words = []
    for y, town in zip((100, 129, 158), ("Oslo", "Lima", "Pune")):
        words += [(72, y, "Keynote on Games", 10, "Helvetica-Bold"), (450, y, town)]
        words += [(72, y + 12, "Winter School"), (450, y + 12, "2022")]
    rows = [block.cells for block in read(draw(path, words)).blocks if block.kind == "row"]
    assert [row[0] for row in rows] == ["Keynote on Games; Winter School"] * 3


def test_lists_in_boxes_side_by_side_are_lists(path):
    dos, donts = ["1. Keep receipts", "2. Ask early", "3. Sign forms"], ["1. Share codes", "2. Pay cash"]
    blocks = read(flow(path, table([["Do", "Avoid"], ["<br/>".join(dos), "<br/>".join(donts)]]))).blocks
    assert texts(blocks) == ["Do", *dos, "Avoid", *donts]


def test_what_a_spreadsheet_hides_stays_out_of_other_cells(path):
    rows = [["Item", "Cost"], ["Rent of the hall and the yard behind it", "200"], ["Tea", "15"]]

    def page(canvas):
        canvas.grid([70, 150, 400], [715, 695, 675, 655])
        for y, (name, cost) in zip((700, 680, 660), rows):
            canvas.saveState()
            cell = canvas.beginPath()
            cell.rect(70, y - 5, 80, 20)
            canvas.clipPath(cell, stroke=0)
            canvas.drawString(72, y, name)
            canvas.restoreState()
            canvas.drawRightString(390, y, cost)
            canvas.setFillAlpha(0)
            canvas.drawString(390, y, ")" * cost.isdigit())
            canvas.setFillAlpha(1)

    assert cells(read(draw(path, page)).blocks) == rows


def test_every_chunk_of_a_table_has_its_caption_and_headers(path, models):
    rows = [["Site", "Cost"], *([f"Depot {n}", f"{n}00"] for n in range(1, 90))]
    blocks = read(flow(path, "Table 4: Repairs", table(rows))).blocks
    chunks = chunk_blocks(blocks, models.embedder.count_tokens, models.embedder.token_limit)
    assert len(chunks) > 2 and all("Table 4: Repairs" in c.text and "; Cost: " in c.text for c in chunks)
