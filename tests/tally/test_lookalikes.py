"""A value is not another that merely holds its words, and a page's stamp is not passed over."""

import pytest
from conftest import codes
from pdfs import flow
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject

from doctally import Library

PROJECTS = [
    ("Wall", "York", "Completed – signed off", "Won"),
    ("Mill", "New York", "In Progress – prototype complete", "Lost"),
    ("Quay", "York, England", "Completed", "Won"),
    ("Dock", "Hull", "Planned", "Won"),
]


@pytest.fixture(scope="module")
def works(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookalikes")
    sections = [
        f"## {name}\n\nCity: {city}\n\nStatus: {status}\n\nOutcome: {won}" for name, city, status, won in PROJECTS
    ]
    (folder / "works.md").write_text("\n\n".join(["# Plan", "Our work.", "# Projects", *sections]), encoding="utf-8")
    with Library(folder / "library") as library:
        library.add(folder / "works.md")
        yield library


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which projects are in York?", ["Wall", "Quay"]),
        ("Which projects are in New York?", ["Mill"]),
        ("Which projects are completed?", ["Wall", "Quay"]),
        ("Which projects did we lose?", ["Mill"]),
    ],
)
def test_a_value_is_told_from_its_lookalikes(works, question, expected):
    assert [item.name for item in works.ask(question).items] == expected


def test_an_answer_from_a_void_page_says_so(library, tmp_path):
    writer = PdfWriter(clone_from=flow(tmp_path / "plain.pdf", "The monthly fee is 500 EUR."))
    stamp = {
        "/Subtype": NameObject("/Stamp"),
        "/Name": NameObject("/SBVoid"),
        "/Rect": ArrayObject(map(FloatObject, (300, 500, 450, 560))),
    }
    writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in stamp.items()}))
    writer.write(tmp_path / "void.pdf")
    library.add(tmp_path / "void.pdf")
    answer = library.ask("What is the monthly fee?")
    assert "500" in answer.text and "stamped" in codes(answer)
