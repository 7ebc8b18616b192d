"""What keeps a large library quick leaves its answers as they are. Speed itself is for benchmarks/."""

import shutil
from dataclasses import replace

import pytest
from conftest import codes, library_of
from pdfs import PROSE, flow, heading, item, table

from doctally import Library
from doctally.answering import part
from doctally.lookup import hybrid
from doctally.models.neural import Reader, Reranker
from doctally.records import building
from doctally.store import cache, records
from doctally.store.vectors import Vectors
from doctally.tally.planner import choosing
from doctally.tally.planner.shortlist import Tier

TOWNS = ["Leeds", "York", "Hull", "Bath", "Derby", "Exeter", "Dover", "Ely"]
QUESTIONS = [
    "How many projects are there?",
    "Which projects are completed?",  # the documents say "Done" and "Finished"
    "How many projects are in Leeds?",
    "Which projects are in Hull or Dover?",
    "Which projects are not completed?",
    "How many projects cost more than $250?",
    "What is the total budget of all projects?",
    "How many projects does our portfolio hold?",
    "What is the total budget?",
    "How many tasks are there?",
    "How many urgent tasks are there?",
    "List the KPIs",
    "How many programs are there?",
    "List all the email addresses",
    "List all locations",
    "How many unicorns are there?",
]


def register(path, towns, status):
    rows = [[f"{town} Bridge", town, status, f"${100 * n}"] for n, town in enumerate(towns, 1)]
    return flow(path, heading("Projects"), table([["Project", "Location", "Status", "Budget"], *rows]))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    with Library(folder / "library") as library:
        library.add(register(folder / "north.pdf", TOWNS[:3], "Done"))
        library.add(register(folder / "south.pdf", TOWNS[3:6], "Finished"))
        library.add(register(folder / "east.pdf", TOWNS[6:], "Planned"))
        library.add(flow(folder / "kpis.pdf", heading("KPIs"), item("Uptime"), item("Churn"), item("Margin")))
        library.add(flow(folder / "uk.pdf", heading("Programmes"), item("Clean Air"), item("Safe Roads")))
        library.add(flow(folder / "note.pdf", "Our portfolio will hold. Write to ann@example.org or bo@example.org."))
        library.add(flow(folder / "prose.pdf", PROSE))
        for name, title in enumerate(["Urgent tasks", "Urgent tasks", "Urgent tasks", "Tasks", "Activities"]):
            jobs = (item(f"Paint gate {name}. This is urgent."), item(f"Oil pump {name}"), item(f"Mend roof {name}"))
            library.add(flow(folder / f"jobs{name}.pdf", heading("Site report", 20), PROSE, heading(title), *jobs))
    return folder / "library"


@pytest.fixture
def calls(monkeypatch):
    def calls(owner, name):
        made, function = [], getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args: made.append(args) or function(*args))
        return made

    return calls


def items(home, question):
    with Library(home) as library:
        return [one.name for one in library.ask(question).items]


class OneTier:
    def __init__(self, _, corpus):
        self.left = iter([Tier(0, False, corpus.catalogues(corpus.documents))])

    def take(self, limit=None):
        return next(self.left, None)


@pytest.mark.parametrize("question", QUESTIONS)
def test_passing_documents_over_loses_no_item(mixed, monkeypatch, question):
    shortlisted = items(mixed, question)
    monkeypatch.setattr(choosing, "Tiers", OneTier)
    assert items(mixed, question) == shortlisted
    assert shortlisted or "unicorns" in question


def test_keeping_only_each_documents_first_reading_changes_no_answer(tmp_path, monkeypatch):
    def answers():
        first = library.ask("How many items are there?")
        other = library.ask("How many items are there?", reading=first.alternatives[0].id)
        return [replace(answer, trace={}) for answer in (first, other)]

    lists = "## Fruit\n\n- {0} apples\n- {0} pears\n\n## Tools\n\n1. {0} saw\n2. {0} drill\n3. {0} file"
    with library_of({f"{colour}.md": lists.format(colour) for colour in ("Red", "Green")}, tmp_path) as library:
        in_full = answers()
        monkeypatch.setattr(choosing, "KEPT_IN_FULL", 0)
        assert answers() == in_full


@pytest.mark.parametrize("towns", ["Hull or Dover", "Hull and Dover", "Hull, Bath or Dover", "Hull, Bath, and Dover"])
def test_each_alternative_may_be_met_in_another_document(mixed, towns):
    with Library(mixed) as library:
        answer = library.ask(f"Which projects are in {towns}?")
    assert [one.name for one in answer.items] == [f"{town} Bridge" for town in TOWNS if town in towns]
    assert not {"no_match", "condition_not_applied"} & set(codes(answer))


def test_a_value_that_no_document_has_counts_none(mixed):
    with Library(mixed) as library:
        assert library.ask("How many projects are in Tokyo?").count == 0


def test_a_document_without_the_questions_words_is_not_searched(mixed, calls):
    searched = calls(choosing, "choice_in")
    assert items(mixed, "How many projects are in Leeds?") == ["Leeds Bridge"]
    assert len({args[0] for args in searched}) == 1


def test_a_document_with_the_words_in_different_places_is_not_searched(library, tmp_path, calls):
    library.add(register(tmp_path / "north.pdf", TOWNS[:3], "Done"))
    sections = "## Projects\n\n- Mill\n- Quay", "## Offices\n\nWe have moved to Leeds.", "## Staff\n\nAll is well."
    (tmp_path / "south.md").write_text("\n\n".join(["# News", *sections]))
    library.add(tmp_path / "south.md")
    searched = calls(choosing, "choice_in")
    assert [item.name for item in library.ask("Which projects are in Leeds?").items] == ["Leeds Bridge"]
    assert [args[0].document.name for args in searched] == ["north.pdf"]


def test_a_passage_that_many_files_share_does_not_crowd_out_the_rest(library, models, tmp_path):
    notice = "The cost of lighthouse repairs is reviewed when the lighthouse needs repairs."
    for n in range(55):
        (path := tmp_path / f"{n}.txt").write_text(notice + "\n" * n)
        library.add(path)
    library.add(flow(tmp_path / "accounts.pdf", f"{PROSE} Repairs to the lighthouse came to $48,200. {PROSE}"))
    with library._snapshot() as corpus:
        question, settings = "When is the cost of lighthouse repairs reviewed?", library._settings
        found = hybrid.search([question], 20, hybrid.Weights(0.8, 0.2), corpus, models, settings)
        first, second, *_ = corpus.chunks(found).values()
    assert "reviewed" in first.text
    assert "$48,200" in second.text


def test_a_new_file_redoes_nothing_for_the_others(mixed, home, tmp_path, calls):
    with Library(shutil.copytree(mixed, home)) as library:
        assert library.ask(QUESTIONS[0]).count == 8
        library.ask("What is the budget of York Bridge?")
        spies = [calls(records, name) for name in ("chunk_keywords", "chunk_vectors")]
        new = library.add(register(tmp_path / "west.pdf", ["Truro", "Wells"], "Done"))
        assert library.ask(QUESTIONS[0]).count == 10
        assert "$200" in library.ask("What is the budget of Wells Bridge?").text
    assert [{args[1] for args in made} for made in spies] == [{new.id}] * 2


def test_a_new_process_neither_counts_words_nor_reads_documents_to_mend_a_typo(mixed, calls):
    counted, read = calls(records, "chunk_keywords"), calls(records, "blocks")
    with Library(mixed) as library:
        answer = library.ask("What is the budget of Exetre Bridge?")
        assert answer.searched_for == "What is the budget of Exeter Bridge?" and "$300" in answer.text
        assert not counted and len(read) < len(library.documents()) / 2


def test_a_word_is_known_until_its_last_document_goes(tmp_path):
    with library_of({"a.txt": "Walrus and narwhal", "b.txt": "A walrus", "c.txt": "Walrus"}, tmp_path) as library:
        library.remove("a.txt")
        library.remove("b.txt")
        with library._snapshot() as corpus:
            assert corpus.spellings() == {"walrus": "Walrus"}
            assert (len(corpus.postings("walrus")), len(corpus.postings("narwhal")), corpus.extent) == (1, 0, (1, 1))


def test_a_few_documents_of_a_large_library_are_searched_as_chroma_would(mixed, models, monkeypatch, calls):
    (vector,) = models.embedder.embed_queries(["Who mends the bridge?"])
    with Library(mixed) as library, library._snapshot() as everything:
        few = everything.narrowed([one for one in library.documents() if not one.name.startswith("jobs")])
        by_chroma, asked = few.nearest(vector, 4), calls(Vectors, "nearest")
        monkeypatch.setattr("doctally.store.corpus.MANY_CHUNKS", 0)
        assert (few.nearest(vector, 4), asked) == (by_chroma, [])


def test_a_count_reads_stored_records_and_finds_none_anew(mixed, calls):
    found_anew, read_whole = calls(building, "find_series"), calls(records, "blocks")
    indexed = calls(records, "chunk_keywords")
    assert len(items(mixed, QUESTIONS[0])) == 8
    assert not found_anew and not read_whole and not indexed


def test_look_ups_in_more_blocks_than_the_cache_holds_stay_within_it(mixed, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BLOCKS", 8)
    with Library(mixed) as library:
        assert "$200" in library.ask("What is the budget of York Bridge?").text
        assert 0 < library._cache._block_count <= 8


def test_a_plain_fact_stops_the_reranker_and_the_reader_early(library, tmp_path, calls, monkeypatch):
    sections = [[heading(f"Harbour {n}"), f"Harbour {n} has {n + 3} berths. {PROSE} {PROSE}"] for n in range(24)]
    keeper = [heading("Lighthouse"), "The lighthouse is kept by Marta Quillfeather."]
    library.add(flow(tmp_path / "a.pdf", *(one for section in [*sections, keeper] for one in section)))
    scored, read = calls(Reranker, "score"), calls(Reader, "read")
    assert "Quillfeather" in library.ask("Who keeps the lighthouse?").text
    assert (sum(len(texts) for *_, texts in scored[:-1]), len(read)) == (2, 1)
    scored.clear()
    monkeypatch.setattr(part, "WARNED_BELOW", 1.1)
    assert "Quillfeather" in library.ask("Who keeps the lighthouse?").text
    assert [len(texts) for *_, texts in scored if len(texts) > 2] == [18]  # a doubt brings the other candidates
    scored.clear()
    assert library.ask("Who painted the chapel?").status == "not_found"
    assert sum(len(texts) for *_, texts in scored) >= 20
