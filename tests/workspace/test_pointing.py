"""From a click or two to a set that is stored, counted and remembered."""

import pytest
from pdfs import PROSE, flow, heading, item, para, table

from doctally import Library, Settings
from doctally.events import ignore
from doctally.reading.blocks import Block
from doctally.rebuilding import rebuild
from doctally.records.pointing import Pointed, Spot, Trait, anchors_of, in_words
from doctally.store.chats import Turn
from doctally.workspace import correcting, pointed
from doctally.workspace.workspace import Workspace

QUESTION = "How many works are there?"
WORKS = {"Quay wall": "$1,200", "Old lock": "$300", "Weir": "$45", "Tow path": "$5"}


@pytest.fixture
def workspace(home):
    with Workspace(home) as workspace:
        yield workspace


@pytest.fixture
def add(workspace, tmp_path):
    def add(text, name="plan.md"):
        (tmp_path / name).write_text(text)
        workspace.add(tmp_path / name, replace=True)

    return add


class User:
    def __init__(self, workspace, question=QUESTION):
        self.workspace, self.answer = workspace, workspace.ask(question)
        digests = {document.name: document.digest for document in workspace.documents()}
        self.pointing = pointed.begin(workspace, Turn(question, None, self.answer, digests=digests))
        self.digest = digests[min(digests)]

    def click(self, text, word=""):
        blocks = self.pointing.opened(self.digest).tree.blocks
        at = next(at for at, block in enumerate(blocks) if text in block.text)
        start = blocks[at].text.index(word)
        spot = Spot(at, start, start + len(word))
        marked = [one for one in self.pointing.marked().get(self.digest, {}) if one.overlaps(spot)]
        self.pointing.drop(self.digest, marked[0]) if marked else self.pointing.add(self.digest, spot)
        return self.names

    @property
    def names(self):
        return [name for names in self.pointing.marked().values() for name in names.values()]

    def finish(self):
        plan = pointed.finish(self.workspace, self.answer, self.pointing)
        return self.workspace.ask(self.answer.question, plan=plan.to_dict())


def total(library, answer, column):
    return library.run(answer.plan | {"compute": {"op": "sum", "column": column}}).headline.figure


def report(works=WORKS):
    """The works stand among other headings, and only their labels tell them apart."""
    sections = [f"## {name}\n\nCost: {cost}\n\nStatus: Open" for name, cost in works.items()]
    return "\n\n".join(["# Canal", *sections[:2], f"## Weather\n\n{PROSE}", *sections[2:], f"## Staffing\n\n{PROSE}"])


def test_small_tables_over_pages_become_records_with_their_rows_as_fields(workspace, tmp_path):
    forms = [table([["Ref", f"W-{n}"], ["Scheme", name], ["Cost", WORKS[name]]]) for n, name in enumerate(WORKS)]
    workspace.add(flow(tmp_path / "forms.pdf", *(part for form in forms for part in (form, *[PROSE] * 10))))
    user = User(workspace)
    user.click("Quay wall")
    assert user.names == [*WORKS]
    answer = user.finish()
    assert answer.items[2].fields == {"Ref": "W-2", "Cost": "$45"}
    assert answer.items[3].evidence[0].page > 1
    assert total(workspace, answer, "Cost") == "$1,550"


def test_a_code_joins_rows_and_paragraphs_and_one_section_can_be_chosen(workspace, tmp_path):
    rows = [["No.", "Rule"], ["R-1.1", "Lock the gate"], ["R-1.2", "Sweep the yard"]]
    loose = [para(f"R-2.{number} Count the {what} every week.") for number, what in enumerate(["keys", "vans", "oars"])]
    story = [heading("Yard"), table(rows), item("Wear boots"), heading("Stores"), PROSE, *loose]
    workspace.add(flow(tmp_path / "rules.pdf", *story))
    user = User(workspace, "How many rules are there?")
    user.click("R-1.1")
    assert [name[:5] for name in user.click("R-2.0")] == ["R-1.1", "R-1.2", "R-2.0", "R-2.1", "R-2.2"]
    user.pointing.start_from({}, once=False)
    user.click("R-2.0")
    extents = {extent.count: extent for extent in user.pointing.extents(user.digest, False)}
    user.pointing.go_to(extents[5 if user.pointing.count() == 3 else 3].step)
    assert user.pointing.count() in extents
    offers = {(one.offer, one.effect) for one in (*extents.values(), *user.pointing.extents(user.digest, False))}
    assert ("Mark all 5 in the whole document", "adds “R-1.1 | Lock the gate” and others") in offers
    assert ("Keep only 3 under “Stores”", "drops “R-1.1 | Lock the gate” and others") in offers


def test_a_rule_is_worded_without_a_double_negative():
    traits = [Trait("kind", "headings"), Trait("marker", "without a marker", negated=True)]
    assert in_words([*traits, Trait("page", "3", negated=True)]) == "headings, with a marker, not on page 3"


def test_a_drop_teaches_unless_only_that_one_is_meant(workspace, add):
    states = ["Open", "Shut", "Open", "Shut", "Shut", "Open", "Open"]
    add("\n".join(["Lock,State", *(f"Lock {number},{state}" for number, state in enumerate(states))]), "locks.csv")
    user = User(workspace, "How many can a boat pass?")
    assert len(user.click("Lock 0")) == 7
    assert len(user.click("Lock 1")) == 6
    assert user.click("Lock 3") == ["Lock 0", "Lock 2", "Lock 5", "Lock 6"]
    user.pointing.switch()
    assert user.names == ["Lock 0", "Lock 2", "Lock 4", "Lock 5", "Lock 6"]
    user.pointing.undo()
    assert len(user.names) == 6


def test_names_inside_sentences_count_once_and_neighbouring_words_join(workspace, add):
    add(
        "# Minutes\n\nThe pump was checked by Anna Keller and Tom Baker.\n\nLater Anna Keller rang Maria Lopez.\n\n"
        "We need a spare seal kit soon, as the last seal kit is gone and no seal holds."
    )
    user = User(workspace, "How many people are named?")
    user.click("The pump", "Baker")
    if "Maria Lopez" not in user.names:
        user.click("Later", "Maria")
    assert [one.name for one in user.finish().items] == ["Anna Keller", "Tom Baker", "Maria Lopez"]
    counted = User(workspace, "List all people")
    counted.pointing.start_from(*pointed.counted_in(workspace, counted.answer, counted.pointing))
    assert counted.pointing.count() == 3
    assert counted.click("Later", "Anna") == ["Tom Baker", "Maria Lopez"]
    other = User(workspace, "How many kits are there?")
    other.click("We need", "seal")
    assert other.click("We need", "kit") == ["seal kit", "seal kit"]


def test_the_like_is_found_in_other_documents(workspace, add):
    for name, count in (("a.md", 2), ("b.md", 3)):
        resolved = (f"RESOLVED: that grant {name}{number} be paid.\n\n{PROSE}" for number in range(count))
        add("\n\n".join([f"# Meeting {name}", "Chair: Ann Lee", *resolved]), name)
    user = User(workspace, "How many resolutions are there?")
    assert len(user.click("RESOLVED")) == 2
    user.pointing.look_elsewhere(user.digest)
    answer = user.finish()
    assert answer.count == 5
    for set_id in answer.plan["sets"]:
        pointed.delete(workspace, set_id)
    assert not [one for one in workspace.sets() if "pointed" in one.title]
    assert not correcting.made_in(workspace, workspace.documents()[0])


def test_the_set_is_listed_remembered_revised_carried_and_erased(workspace, add, home):
    add(report())
    user = User(workspace)
    user.click("Quay wall")
    if "Weather" in user.names:
        user.click("Weather")
    assert user.names == [*WORKS]
    user.pointing.one_by_one = True
    user.click("Weir")
    assert total(workspace, user.finish(), "Cost") == "$1,505"
    again = User(workspace)
    assert again.names == ["Quay wall", "Old lock", "Tow path"]
    again.click("Weir")
    answer = again.finish()
    assert [(one.title, one.count) for one in workspace.sets() if "pointed" in one.title] == [(answer.counted, 4)]
    assert [one.name for one in workspace.ask("Which of those cost over $100?", history=[answer]).items] == [*WORKS][:2]

    workspace.rename("plan.md", "canal.md")
    workspace.reindex("canal.md")
    workspace.close()
    with (home / "library.sqlite3").open("r+b") as database:
        database.truncate(database.seek(0, 2) - 4096)
    assert any("Made a new database" in str(line) for line in rebuild(Settings(home=home), ignore))
    with Library(home) as program:
        assert program.ask("List the works").counted == "works that you pointed at"

    add(report({"Quay wall": "$1,200", "Sluice": "$7", "Weir": "$50", "Tow path": "$5"}), "canal.md")
    newer = workspace.ask(QUESTION)
    assert [one.name for one in newer.items] == ["Quay wall", "Sluice", "Weir", "Tow path"]
    assert (total(workspace, newer, "Cost"), newer.warnings[0].code) == ("$1,262", "check_the_marks")
    workspace.remove("canal.md")
    workspace.close()
    assert b"Sluice" not in (home / "library.sqlite3").read_bytes()


def test_marks_that_are_gone_do_not_pass_their_question_to_other_marks(workspace, add):
    add("Lock,State\nUpper,Open\nLower,Open", "locks.csv")
    user = User(workspace, "How many locks can a boat pass?")
    user.click("Upper")
    user.finish()
    add("Lock,State\nNorth,Shut\nSouth,Shut\nWest,Shut", "locks.csv")
    other = User(workspace, "How many locks need repair?")
    other.click("North")
    other.finish()
    assert "your_plan" not in workspace.ask("How many locks can a boat pass?").trace


def test_a_condition_on_the_marks_outlasts_their_revision(workspace, add):
    add("Lock,State\nUpper,Open\nMiddle,Shut\nLower,Open", "locks.csv")
    user = User(workspace, "How many can a boat pass?")
    assert len(user.click("Upper")) == 3
    (own,) = user.finish().plan["sets"]
    plan = {"sets": [{"id": own, "where": [{"column": "State", "value": "Open"}]}]}  # as "Count these too" leaves it
    workspace.ask(user.answer.question, plan=plan)
    assert User(workspace, user.answer.question).finish().count == 2


def test_marks_are_found_again_among_twins_and_in_changed_lines():
    def blocks(*pages):
        return [Block("paragraph", text, page) for page, texts in enumerate(pages, 1) for text in texts]

    old = blocks(["Carried.", "Weir costs $4"], ["Carried.", "Carried.", "We rang Ann Lee."])
    marks = {Spot(1): "Weir", Spot(2): "first", Spot(3): "second", Spot(4, 8, 15): "Ann Lee"}
    new = blocks(["Of the Weir", "Weir costs $5", "Carried."], ["Ann Lee rang.", "Carried.", "Carried."])
    found = Pointed("id", "things", anchors_of(old, marks)).found_in(new)
    assert found == {Spot(1): "Weir", Spot(4): "first", Spot(5): "second", Spot(3, 0, 7): "Ann Lee"}
