"""What Word shows is what is read."""

import zipfile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import read, texts

from doctally import DoctallyError

NAMESPACES = (
    nsdecls("w", "w14", "m", "r", "c") + ' xmlns:o="urn:schemas-microsoft-com:office:office"'
    ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)
NUMBERED, BULLETED = '<w:pStyle w:val="ListNumber"/>', '<w:pStyle w:val="ListBullet"/>'
STRUCK, BOLD = "<w:strike/>", "<w:b/>"
STYLES = """
    <w:style w:type="character" w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>
    <w:style w:type="character" w:styleId="AlsoGone"><w:basedOn w:val="Gone"/></w:style>
    <w:style w:type="character" w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>
    <w:style w:type="paragraph" w:styleId="Guidance"><w:rPr><w:vanish/></w:rPr></w:style>"""


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(*parts, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(p if p.startswith('<') else run(p) for p in parts)}</w:p>"


def cell(*parts, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{''.join(p if p.startswith('<') else para(p) for p in parts)}</w:tc>"


def row(*cells, settings=""):
    return f"<w:tr><w:trPr>{settings}</w:trPr>{''.join(c if c[:6] == '<w:tc>' else cell(c) for c in cells)}</w:tr>"


def header(*names):
    return row(*(para(run(name, BOLD)) for name in names))


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def mark(step, data=""):
    return f'<w:r><w:fldChar w:fldCharType="{step}"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'


def form_field(data):
    return mark("begin", data) + mark("end")


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def symbol(font, code):
    return f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>'


def math(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def text_box(text):
    box = f"<w:txbxContent>{para(text)}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    return f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"


def elements(xml):
    return list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))


def reading_of(folder, *body, change=lambda document: None, **parts):
    document = docx.Document()
    document.styles.element.extend(elements(STYLES))
    document.element.body[0:0] = elements("".join(body))
    for kind, xml in parts.items():
        blob = f"<w:{kind} {NAMESPACES}>{xml}</w:{kind}>".encode()
        part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", blob, document.part.package)
        document.part.relate_to(part, getattr(RELATIONSHIP_TYPE, kind.upper()))
    change(document)
    document.save(folder / "a.docx")
    return read(folder / "a.docx")


@pytest.fixture
def shown(tmp_path):
    return lambda *body, **parts: [(b.kind, b.cells or b.text) for b in reading_of(tmp_path, *body, **parts).blocks]


@pytest.mark.parametrize(
    ("look", "paragraph_style", "is_live"),
    [
        (STRUCK, "Normal", False),
        ("<w:dstrike/>", "Normal", False),
        ("<w:vanish/>", "Normal", False),
        ('<w:color w:val="FFFFFF"/>', "Normal", False),
        ('<w:rStyle w:val="AlsoGone"/>', "Normal", False),
        ('<w:rStyle w:val="Secret"/>', "Normal", False),
        ("", "Guidance", False),
        ('<w:vanish w:val="false"/>', "Normal", True),
        ('<w:vanish w:val="0"/>', "Guidance", True),
        ('<w:rStyle w:val="Gone"/><w:strike w:val="off"/>', "Normal", True),
        ('<w:rStyle w:val="Secret"/>', "Guidance", True),
        ('<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000000"/>', "Normal", True),
        (f"<w:rPrChange><w:rPr>{STRUCK}</w:rPr></w:rPrChange>", "Normal", True),
    ],
)
def test_only_live_text_is_read(shown, look, paragraph_style, is_live):
    blocks = shown(para("Pets."), para(run("Not dogs.", look), settings=f'<w:pStyle w:val="{paragraph_style}"/>'))
    assert [text for _, text in blocks] == ["Pets.", "Not dogs."][: 1 + is_live]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["live", "inserted", "deleted", "moved", "struck", "hidden"]), max_size=12))
def test_any_mix_of_changes_leaves_the_live_words_in_order(tmp_path_factory, states):
    looks = {"struck": STRUCK, "hidden": "<w:vanish/>"}
    wrappers = {"inserted": "w:ins", "deleted": "w:del", "moved": "w:moveFrom"}
    runs = [
        "<{0}>{1}</{0}>".format(wrappers.get(state, "w:hyperlink"), run(f" w{n}", looks.get(state, "")))
        for n, state in enumerate(states)
    ]
    [block] = reading_of(tmp_path_factory.mktemp("word"), para("start", *runs)).blocks
    assert block.text.split()[1:] == [f"w{n}" for n, state in enumerate(states) if state in ("live", "inserted")]


def test_a_struck_item_keeps_its_number_and_a_deleted_one_gives_it_up(shown):
    deleted_end = NUMBERED + "<w:rPr><w:del/></w:rPr>"
    assert shown(
        para(f"<w:del>{run('Gone')}</w:del>", settings=deleted_end),
        para("Fix the ", settings=deleted_end),
        para("roof", settings=NUMBERED),
        para(run("Cancelled", STRUCK), settings=NUMBERED),
        para("Paint", settings=NUMBERED),
    ) == [("item", "1. Fix the roof"), ("item", "3. Paint")]


def test_deleted_and_struck_rows_and_cells_are_no_records(shown):
    number, deleted = para(settings=NUMBERED), cell("Old", settings="<w:cellDel/>")
    rows = [
        row(number, deleted, "Alpha"),
        row(number, "Beta", settings="<w:del/>"),
        row(number, "Gamma"),
        row(number, para(run("Delta", STRUCK))),
    ]
    assert shown(table(header("No", "Project"), *rows))[1:] == [("row", ["1.", "Alpha"]), ("row", ["2.", "Gamma"])]


@pytest.mark.parametrize(
    ("box", "sign"),
    [
        (form_field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (form_field('<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒"),
        (form_field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', symbol("Wingdings", "F06E")), "☒"),
        (control('<w14:checkbox><w14:checked w14:val="0"/></w14:checkbox>', run("○")), "☐"),
        (symbol("Wingdings", "F0FE"), "☒"),
        (symbol("Wingdings 2", "00A3"), "☐"),
        (run("þ", '<w:rFonts w:ascii="Wingdings"/>'), "☒"),
        (run("☑"), "☒"),
    ],
)
def test_check_boxes(shown, box, sign):
    assert shown(para(box, run("Fire", BOLD))) == [("item", f"{sign} Fire")]


@pytest.mark.parametrize(
    ("xml", "text"),
    [
        (symbol("Symbol", "F02D") + run("20 C, 5 ") + symbol("Symbol", "F06D") + run("g"), "−20 C, 5 µg"),
        (run("\uf0b3", '<w:rFonts w:ascii="Symbol"/>') + run(" 5"), "≥ 5"),
        ("<w:r><w:t>12</w:t><w:ptab/><w:t>450 EUR</w:t><w:ptab/><w:t>due</w:t></w:r>", "12 | 450 EUR due"),
        (f"<m:oMath>{math('4.5%')}</m:oMath>", "4.5%"),
        (f"<m:oMath>{math(1)}<m:f><m:num>{math(1)}</m:num><m:den>{math('n+2')}</m:den></m:f></m:oMath>", "1 1/(n+2)"),
        (f"<m:oMath><m:sSup><m:e>{math(10)}</m:e><m:sup>{math(3)}</m:sup></m:sSup></m:oMath>", "10³"),
        (f"<m:oMath><m:rad><m:deg/><m:e><m:d><m:e>{math('a-b')}</m:e></m:d></m:e></m:rad></m:oMath>", "√(a-b)"),
        (form_field('<w:ddList><w:result w:val="1"/><w:listEntry w:val="A"/><w:listEntry w:val="B"/></w:ddList>'), "B"),
        (form_field('<w:ddList><w:listEntry w:val="Open"/><w:listEntry w:val="Closed"/></w:ddList>'), "Open"),
        (mark("begin") + run("IF 1 = 1") + mark("separate") + run("Sir") + mark("end"), "Sir"),
        (form_field('<w:ddList><w:listEntry w:val="Select..."/><w:listEntry w:val="Closed"/></w:ddList>'), ""),
        (control("<w:dropDownList/>", run("Closed")), "Closed"),
        (control("<w:showingPlcHdr/>", run("Click or tap here to enter text.")), ""),
    ],
)
def test_values_that_are_not_typed_letters(shown, xml, text):
    assert shown(para("Value: ", xml))[0][1] == f"Value: {text}".strip()


def test_a_cell_has_its_entries_and_text_boxes_and_a_header_is_one_name(shown):
    head = row(para(run("Site", BOLD)), cell(para(run("Staff", BOLD)), para(run("On Duty", BOLD))))
    tasks = cell(para("fix roof", settings=BULLETED), para("paint hall", settings=BULLETED))
    rows = [
        row("York", cell("Ana Ruiz", "Bo Chen")),
        row("Hull", para("Cy Dale", text_box("Di Fox"))),
        row("Ely", tasks),
    ]
    assert [cells[1] for _, cells in shown(table(head, *rows))] == [
        "Staff On Duty",
        "Ana Ruiz; Bo Chen",
        "Cy Dale; Di Fox",
        "fix roof; paint hall",
    ]


def test_a_column_of_ticks_has_a_header_and_a_row_without_a_tick_is_a_row(shown):
    rows = (
        row("Project", "Insured"),
        row("Alpha", para(symbol("Wingdings", "F0FC"))),
        row("Beta", ""),
        row("Gamma", "☒"),
    )
    assert shown(table(*rows)) == [
        ("table", ["Project", "Insured"]),
        ("row", ["Alpha", "✓"]),
        ("row", ["Beta", ""]),
        ("row", ["Gamma", "☒"]),
    ]


def test_a_list_in_a_form_is_items_under_its_label(shown):
    actions = cell(para("Fix roof", settings=BULLETED), para("Buy van", settings=BULLETED))
    assert shown(table(row("Attendees", cell("Ana Ruiz", "Bo Chen")), row("Actions", actions))) == [
        ("field", "Attendees: Ana Ruiz; Bo Chen"),
        ("paragraph", "Actions:"),
        ("item", "• Fix roof"),
        ("item", "• Buy van"),
    ]


@pytest.mark.parametrize("head", ["", header("Field", "Details")])
def test_a_nested_table_is_a_table_with_the_label_of_its_cell(tmp_path, head):
    parts = table(header("Part", "Cost"), row("Seal", "$120"), row("Valve", "$45"))
    outer = table(head, row("Site", "Lode Fen"), row("Parts used", cell(parts, para())), row("Outcome", "Mended"))
    blocks = reading_of(tmp_path, outer).blocks
    [inner] = [position for position, block in enumerate(blocks) if block.cells == ["Part", "Cost"]]
    assert blocks[inner].label == "Parts used"
    assert [block.cells for block in blocks if block.parent == inner] == [["Seal", "$120"], ["Valve", "$45"]]
    assert not texts(blocks, "group")
    assert any("Mended" in text for text in texts(blocks))


def test_a_table_that_sets_sections_side_by_side_is_read_as_text(shown):
    title = '<w:pStyle w:val="Heading1"/>'
    columns = (cell(para(name, settings=title), para(name[0], settings=BULLETED)) for name in ("Risks", "Tasks"))
    assert [kind for kind, _ in shown(table(row(*columns)))] == ["heading", "item", "heading", "item"]


def test_an_amount_merged_over_rows_is_marked_in_all_but_the_first(tmp_path):
    first, more = cell("$1,000", settings='<w:vMerge w:val="restart"/>'), cell(para(), settings="<w:vMerge/>")
    rows = [header("Project", "Budget"), row("Alpha", first), row("Beta", more), row("Gamma", "$1,000")]
    blocks = reading_of(tmp_path, table(*rows)).blocks[1:]
    assert [(block.cells[1], block.merged) for block in blocks] == [("$1,000", []), ("$1,000", [1]), ("$1,000", [])]


def test_rows_are_kept_where_all_are_marked_as_headers(shown):
    rows = (row(*cells, settings="<w:tblHeader/>") for cells in (["Town", "Homes"], ["York", "12"], ["Hull", "30"]))
    assert [kind for kind, _ in shown(table(*rows))] == ["table", "row", "row"]


def test_notes_count_up_and_go_with_a_deleted_mark(shown):
    marks = {n: f'<w:r><w:footnoteReference w:id="{n}"/></w:r>' for n in (4, 7)}
    notes = "".join(f'<w:footnote w:id="{n}">{para(text)}</w:footnote>' for n, text in ((4, "Old."), (7, "Net.")))
    body = para("It is 650", f"<w:del>{marks[4]}</w:del>", marks[7], '<w:r><w:commentReference w:id="0"/></w:r>')
    assert shown(body, footnotes=notes, comments=f'<w:comment w:id="0">{para("Check it.")}</w:comment>') == [
        ("paragraph", "It is 650 [1]"),
        ("footnote", "[1] Net."),
        ("footnote", "Comment: Check it."),
    ]


def test_only_the_headers_and_footers_that_show_are_read(shown):
    def add_margins(document):
        section = document.sections[0]
        section.first_page_header.add_paragraph("Switched off")
        section.header._element.extend(elements(para("Ref 12", text_box("Draft")) + para(run("Old", STRUCK))))
        section.footer.add_paragraph("Wren Bakery")

    margins = [text for kind, text in shown(para("Text."), change=add_margins) if kind == "margin"]
    assert sorted(margins) == ["Draft", "Ref 12", "Wren Bakery"]


def test_what_is_embedded_is_named_as_unread(tmp_path):
    chunk, chart = "<w:altChunk/>", "<w:r><w:drawing><c:chart/></w:drawing></w:r>"
    sheet = "<w:r><w:object><o:OLEObject/></w:object></w:r>"
    reading = reading_of(tmp_path, chunk, para("Text.", chart, chart, sheet, f"<w:del>{sheet}</w:del>"))
    assert reading.unread_parts == ["an embedded document", "2 charts", "an embedded object"]
    with pytest.raises(DoctallyError, match="only an embedded document"):
        reading_of(tmp_path, chunk)


def repacked(folder, change):
    """`change` gives each file of the archive its new content, or None."""
    reading_of(folder, para("The fee is 650."))
    with zipfile.ZipFile(folder / "a.docx") as old, zipfile.ZipFile(folder / "b.docx", "w") as new:
        for name in old.namelist():
            if (content := change(name, old.read(name))) is not None:
                new.writestr(name, content)
    return read(folder / "b.docx")


def test_strict_open_xml_and_a_missing_picture_are_no_obstacle(tmp_path):
    def as_strict(name, content):
        for family in (b"wordprocessingml", b"officeDocument"):
            content = content.replace(b"schemas.openxmlformats.org/%s/2006" % family, b"purl.oclc.org/ooxml/" + family)
        return None if name.endswith(".jpeg") else content

    assert texts(repacked(tmp_path, as_strict).blocks) == ["The fee is 650."]


@pytest.mark.parametrize("broken", [None, b"<w:document"])
def test_a_damaged_part_is_named(tmp_path, broken):
    with pytest.raises(DoctallyError, match=r"damaged.*word/document\.xml"):
        repacked(tmp_path, lambda name, content: broken if name == "word/document.xml" else content)
