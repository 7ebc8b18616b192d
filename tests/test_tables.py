import random

import pytest
from pdfs import PROSE, draw, flow, heading, read, table, texts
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


def test_every_chunk_of_a_table_has_its_caption_and_headers(path, models):
    rows = [["Site", "Cost"], *([f"Depot {n}", f"{n}00"] for n in range(1, 90))]
    blocks = read(flow(path, "Table 4: Repairs", table(rows))).blocks
    chunks = chunk_blocks(blocks, models.embedder.count_tokens, models.embedder.token_limit)
    assert len(chunks) > 2 and all("Table 4: Repairs" in c.text and "; Cost: " in c.text for c in chunks)
