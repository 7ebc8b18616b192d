"""The people, places and organisations that a document is taken to name."""

import pytest

from doctally import Library
from doctally.indexing.names import attendees_in, people_in

DOCUMENTS = {
    "letter.md": """Dear Mr. Thompson,

We met on Harold Wilson Road. The depot at Albert Drive is closed, and Nathan Lane has signed for the keys.""",
    "paper.md": """# Flood Risk in Upland Towns

Maria Gonzalez, Peter Okafor and Li Wei

University of Leeds

## Abstract

Rivers rise faster than they did. Smith et al. (2019) agree, and so does Olivia Grant.

## References

1. Robert Miller and Susan Clark. Rivers of England. Oxford University Press, London, 2019.
2. David Evans, Karen White. Floods. Springer, Berlin, 2020.""",
    "minutes.md": """# Parish Council

Present: Ann Lee Bo Chen Carlos Diaz Priya Nair

## Business

John Smith proposed the motion, and Mary Jones seconded it.""",
}


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    with Library(folder / "library") as library:
        for name, text in DOCUMENTS.items():
            (folder / name).write_text(text)
            library.add(folder / name)
        yield library


@pytest.mark.parametrize(
    ("document", "question", "expected"),
    [
        ("letter.md", "List all people", "Thompson, Nathan Lane"),
        ("paper.md", "List all people", "Maria Gonzalez, Peter Okafor, Li Wei, Olivia Grant"),
        ("paper.md", "List the authors", "Maria Gonzalez, Peter Okafor, Li Wei"),
        ("paper.md", "List all organisations", "University of Leeds"),
        ("minutes.md", "How many people were present?", "Ann Lee, Bo Chen, Carlos Diaz, Priya Nair"),
        ("minutes.md", "List the people in the Business section", "John Smith, Mary Jones"),
    ],
)
def test_only_those_who_are_meant(named, document, question, expected):
    assert [item.name for item in named.ask(question, [document]).items] == expected.split(", ")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Cllr A. Hughes (Chair) Cllr B. Watts", ["A. Hughes", "B. Watts"]),
        ("Ed Wong / Flo Grey", ["Ed Wong", "Flo Grey"]),
        ("Maria Jose Garcia Lopez, Bo Chen", ["Maria Jose Garcia Lopez", "Bo Chen"]),
    ],
)
def test_an_attendance_line_is_parted_into_names(line, expected):
    assert attendees_in(line) == expected


def test_a_long_name_is_parted_only_beside_a_known_one():
    assert people_in("John Smith Mary Jones", known={"Mary Jones"}) == ["John Smith", "Mary Jones"]
    assert people_in("Maria Jose Garcia Lopez", known={"Mary Jones"}) == ["Maria Jose Garcia Lopez"]
