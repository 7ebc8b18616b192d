"""DOCX, Markdown and text; other languages; limits."""

import sys
import textwrap
import unicodedata

import docx
import pytest
from conftest import codes
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st
from pdfs import PROSE, flow, heading, item, read, table, texts
from reportlab.platypus import PageBreak

from doctally import DoctallyError, Library, Settings
from doctally.events import ignore
from doctally.reading import isolated
from doctally.reading.markdown import read_markdown
from doctally.reading.plain import decode, read_plain
from doctally.reading.tree import build_tree

ROWS = [["Town", "Homes", "Cost"], ["York", "120", "450"], ["Hull", "", "320"]]
TREE = [
    ("heading", None, "Plan"),
    ("paragraph", 0, PROSE),
    ("heading", 0, "Works"),
    ("field", 2, "Lead: Ann Lee"),
    ("item", 2, "1. Roads"),
    ("item", 4, "• Kerbs"),
    ("item", 2, "2. Parks"),
    ("table", 2, ROWS[0]),
    ("row", 7, ROWS[1]),
    ("row", 7, ROWS[2]),
]
MARKDOWN = f"""# Plan

{textwrap.fill(PROSE)}

## Works
**Lead:** Ann Lee

1. Roads
   - Kerbs
1. Parks

| Town | Homes | Cost |
|---|---|---|
| York | 120 | 450 |
| Hull | | 320 |
"""
PLAIN = f"""Plan
====

{textwrap.fill(PROSE)}

Works
-----
Lead: Ann Lee

1. Roads
   • Kerbs
2. Parks

Town   Homes   Cost
York     120    450
Hull            320
"""


def word_file(path):
    document = docx.Document()
    document.add_heading("Plan", 1)
    document.add_paragraph(PROSE)
    document.add_paragraph().add_run("Works").bold = True
    changed = (
        "<w:del {0}><w:r><w:delText>Bo</w:delText></w:r></w:del>",
        "<w:ins {0}><w:r><w:t>Ann Lee</w:t></w:r></w:ins>",
    )
    document.add_paragraph("Lead: ")._p.extend(parse_xml(xml.format(nsdecls("w"))) for xml in changed)
    for text, style in [("Roads", "List Number"), ("Kerbs", "List Bullet 2"), ("Parks", "List Number")]:
        document.add_paragraph(text, style)
    for row, values in zip(document.add_table(3, 3).rows, ROWS):
        for cell, value in zip(row.cells, values):
            cell.text = value
    document.save(path)


def pdf_file(path):
    items = [item("Roads", "1."), item("Kerbs", depth=2), item("Parks", "2.")]
    flow(path, heading("Plan", 18), PROSE, heading("Works"), "Lead: Ann Lee", *items, table(ROWS))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.pdf", pdf_file),
        ("a.DOCX", word_file),
        ("a.md", lambda path: path.write_text(MARKDOWN, encoding="utf-8")),
        ("a.TXT", lambda path: path.write_text(PLAIN, encoding="utf-8")),
    ],
)
def test_every_format_gives_the_same_tree(tmp_path, name, write):
    write(tmp_path / name)
    assert [(b.kind, b.parent, b.cells or b.text) for b in read(tmp_path / name).blocks] == TREE


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_usual_encodings_and_line_ends_give_the_same_text(encoding, line_end):
    text = f"{PROSE}\nCafé Müller paid £40 – “in full”.\nSeñor Ibáñez signed.\n"
    assert decode(text.replace("\n", line_end).encode(encoding)) == text
    assert decode(unicodedata.normalize("NFD", text).encode()) == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("latin-1", "The fee is £5."),
        ("shift_jis", "本社は東京都にあります。従業員は三百人です。会議は毎週月曜日に開かれます。"),
        ("gb18030", "公司总部位于上海市。员工人数为三百人。我们的会议在每个星期一举行，大家都要参加。"),
        ("euc_kr", "본사는 서울에 있습니다. 직원은 삼백 명입니다."),
        ("cp1251", "Главный офис компании находится в Москве, и в нём работают триста человек."),
        ("cp1253", "Τα κεντρικά γραφεία της εταιρείας βρίσκονται στην Αθήνα."),
        ("cp1250", "Główna siedziba spółki znajduje się w Łodzi i zatrudnia trzysta osób."),
        pytest.param("cp1252", f"{PROSE} " * 3000 + "The fee is €5.", id="one sign at the end of a long file"),
    ],
)
def test_legacy_encodings(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(("encoding", "lead"), [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("cp1252", PROSE)])
@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["The fee is €500.", "£5", "§ 4", "20°C", "José", "it’s", "|---|", "x²"]), max_size=6))
def test_a_few_signs_never_lead_to_another_encoding(encoding, lead, parts):
    text = " ".join([lead, *parts]).strip()
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["BM é", "ID3 tags é", "a +AGEAYgBj- b", "x ~{<:Ky~} y", "# coding: latin-1\né €"])
def test_utf_8_is_read_rightly_whatever_it_looks_like(text):
    assert decode(text.encode()) == text


@given(st.lists(st.sampled_from([*"\n\n\n  \t|-=#*>:", "1.", "Word", "x y", "TITLE", "•", "12"]), max_size=40))
def test_any_text_becomes_a_tree_and_keeps_its_words(parts):
    text = "".join(parts)
    for reader in (read_plain, read_markdown):
        blocks = build_tree(reader(text))
        assert all(block.parent is None or block.parent < n for n, block in enumerate(blocks))
    assert " ".join(texts(read_plain(text))).count("Word") == text.count("Word")


def test_other_languages_are_found_by_keyword_and_answered_with_a_warning(library, tmp_path):
    cases = {
        "Wer leitet die Bäckerei?": "Jürgen Größ leitet die Bäckerei.",
        "Où est le théâtre?": "Le théâtre est à Besançon.",
        "¿Cuándo abre la peluquería?": "La peluquería abre el miércoles.",
        "公司总部在哪里？": "公司总部位于上海市。",
        "会議はいつですか？": "会議は毎週月曜日に開かれます。",
    }
    for number, sentence in enumerate(cases.values()):
        (tmp_path / f"{number} 名前?.txt").write_text(sentence, encoding="utf-8")
        library.add(tmp_path / f"{number} 名前?.txt")
    for question, sentence in cases.items():
        answer = library.ask(question)
        assert (answer.text, codes(answer)) == (sentence, ["not_english"])
        assert answer.citations[0].page is None


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"plain words", "not a DOCX"),
        ("a.doc", b"\xd0\xcf\x11\xe0 rest", "old Office format"),
        ("a.txt", bytes(range(256)), "not text"),
        ("a.txt", b" \n\n", "holds no text"),
        ("a.gif", b"GIF89a", "not a PDF, DOCX, XLSX, .* or TIFF file"),
    ],
)
def test_a_file_that_is_not_what_it_says_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DoctallyError, match=cause):
        read(tmp_path / name)


def test_limits_are_named_with_their_setting(home, tmp_path):
    (tmp_path / "big.txt").write_bytes(b"a" * 2**21)
    library = Library(home, Settings(max_file_mb=1, max_pages=1))
    with pytest.raises(DoctallyError, match=r"2\.0 MB.*DOCTALLY_MAX_FILE_MB"):
        library.add(tmp_path / "big.txt")
    with pytest.raises(DoctallyError, match=r"2 pages.*DOCTALLY_MAX_PAGES"):
        library.add(flow(tmp_path / "long.pdf", "One", PageBreak(), "Two"))


def test_one_process_reads_file_after_file_and_is_replaced_when_it_has_died(tmp_path):
    def read_one(text):
        reading = isolated.read_isolated(flow(tmp_path / "a.pdf", text), None, Settings(), ignore)
        assert [block.text for block in reading.blocks] == [text]
        [worker] = isolated._idle
        return worker.process

    isolated.stop_idle()
    first = read_one("One")
    assert read_one("Two") is first
    first.kill()
    first.wait()
    assert (second := read_one("Three")) is not first
    isolated.stop_idle()
    assert second.poll() is not None


@pytest.mark.parametrize(("fault", "cause"), [("time.sleep(600)", "no progress"), ("os.abort()", "crashed the parser")])
def test_a_parser_that_hangs_or_crashes_costs_one_file(home, tmp_path, monkeypatch, fault, cause):
    path = flow(tmp_path / "a.pdf", PROSE)
    isolated.stop_idle()
    with monkeypatch.context() as patch, pytest.raises(DoctallyError, match=cause):
        patch.setattr(
            isolated, "WORKER", (sys.executable, "-c", f"import os, sys, time; sys.stdin.buffer.read(1); {fault}")
        )
        Library(home, Settings(page_timeout=2)).add(path)
    with Library(home) as library:
        assert library.add(path).pages == 1
