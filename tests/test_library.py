import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import SAMPLES
from pdfs import flow

from doctally import DoctallyError, Library, PasswordError, Settings
from doctally.store import records, schema

FIXTURES = Path(__file__).with_name("fixtures")
QUESTION = "Who keeps the lighthouse?"


def note(path, keeper="Marta Quillfeather", **options):
    return flow(path, f"The lighthouse is kept by {keeper}. It was built in Plymouth.", **options)


def names(library):
    return [document.name for document in library.documents()]


def test_the_same_content_twice_is_one_document(library, tmp_path):
    first = library.add(note(tmp_path / "a.pdf"))
    assert library.add(shutil.copy(tmp_path / "a.pdf", tmp_path / "b.pdf")) == first
    assert [(d.name, d.pages) for d in library.documents()] == [("a.pdf", 1)]


def test_two_files_with_one_name_are_both_kept(library, tmp_path):
    library.add(note(tmp_path / "plan.pdf"))
    assert library.add(note(tmp_path / "other" / "plan.pdf", "John Baker")).name == "plan (2).pdf"
    assert "John Baker" in library.ask(QUESTION, ["plan (2).pdf"]).text
    assert "John Baker" in library.ask("Who keeps the lighthouse in plan (2).pdf?").text
    assert "Quillfeather" in library.ask("Who keeps the lighthouse in plan.pdf?").text


def test_replace_takes_the_old_document_away(library, home, tmp_path):
    library.add(note(tmp_path / "plan.pdf"))
    library.add(note(tmp_path / "plan.pdf", "John Baker"), replace=True)
    assert names(library) == ["plan.pdf"]
    assert [item.name for item in library.ask("List all people").items] == ["John Baker"]
    assert len(list((home / "originals").iterdir())) == 1


def test_nothing_of_a_removed_document_is_left(library, home, tmp_path):
    library.add(SAMPLES / "Travel_Policy.pdf")
    library.add(note(tmp_path / "secret-keeper.pdf", pageCompression=0))
    assert "Quillfeather" in library.ask(QUESTION).text
    library.remove("secret-keeper.pdf")
    assert library.ask(QUESTION).status == "not_found"
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()
    assert b"quillfeather" not in stored and b"secret-keeper" not in stored
    library.close()
    with Library(home) as reopened:
        assert reopened.ask(QUESTION).status == "not_found"
        assert "Plymouth" not in [item.name for item in reopened.ask("List all locations").items]


def test_an_add_that_fails_half_way_leaves_the_library_as_it_was(library, home, tmp_path, monkeypatch):
    library.add(note(tmp_path / "plan.pdf"))
    insert = records.insert

    def insert_and_fail(*args):
        insert(*args)
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(records, "insert", insert_and_fail)
    with pytest.raises(DoctallyError, match="disk is full"):
        library.add(note(tmp_path / "plan.pdf", "John Baker"), replace=True)
    assert names(library) == ["plan.pdf"]
    assert "Quillfeather" in library.ask(QUESTION).text
    assert len(list((home / "originals").iterdir())) == 1


def test_an_open_library_sees_what_another_process_adds_and_removes(library, home, tmp_path):
    def command(*args):
        subprocess.run([sys.executable, "-m", "doctally", "--home", home, *args], check=True)

    library.add(SAMPLES / "Travel_Policy.pdf")
    assert library.ask(QUESTION).status == "not_found"
    command("add", note(tmp_path / "a.pdf"))
    assert "Quillfeather" in library.ask(QUESTION, ["a.pdf"]).text
    assert "Plymouth" in [item.name for item in library.ask("List all locations").items]
    command("remove", "a.pdf")
    assert library.ask(QUESTION).status == "not_found"


@pytest.mark.parametrize("harm", ["lost", "damaged"])
def test_chroma_is_rebuilt_from_sqlite(library, home, tmp_path, harm):
    library.add(note(tmp_path / "a.pdf"))
    library.close()
    if harm == "lost":
        shutil.rmtree(home / "chroma")
    else:
        (home / "chroma" / "chroma.sqlite3").write_bytes(b"not a database" * 500)
    assert [item.name for item in Library(home).ask("List all locations").items] == ["Plymouth"]


def test_a_document_with_an_older_stamp_is_read_again_from_its_original(library, home, tmp_path):
    library.add(note(tmp_path / "a.pdf"))
    (tmp_path / "a.pdf").unlink()
    with closing(sqlite3.connect(home / "library.sqlite3")) as db, db:
        db.execute("UPDATE documents SET ingest_version = 0")
        db.execute("DELETE FROM blocks")
    events = []
    assert "Quillfeather" in library.ask(QUESTION, on_event=events.append).text
    assert "Updating a.pdf: reading" in [event.message for event in events]


def test_another_embedder_never_meets_the_old_vectors(library, home, tmp_path, models):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense

    from doctally.models.download import hub_model

    narrow = SentenceTransformer(str(hub_model(Settings().embedder, print)))
    narrow.append(Dense(384, 64))
    narrow.save(str(tmp_path / "narrow"), create_model_card=False)
    library.add(note(tmp_path / "a.pdf"))
    with Library(home, Settings(embedder=str(tmp_path / "narrow"))) as other:
        other.add(SAMPLES / "Travel_Policy.pdf")
        assert "Quillfeather" in other.ask(QUESTION).text
    with closing(sqlite3.connect(home / "library.sqlite3")) as db:
        assert db.execute("SELECT DISTINCT length(vector) FROM chunks").fetchall() == [(64 * 4,)]
    assert "Quillfeather" in library.ask(QUESTION).text


def test_migrations_run_once_and_keep_the_documents(library, home, tmp_path, monkeypatch):
    library.add(note(tmp_path / "a.pdf"))
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ["CREATE TABLE later (x)"]))
    assert names(Library(home)) == names(Library(home)) == ["a.pdf"]
    monkeypatch.undo()
    before = (home / "library.sqlite3").read_bytes()
    with pytest.raises(DoctallyError, match="Upgrade Doctally"):
        Library(home)
    assert (home / "library.sqlite3").read_bytes() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        ((SAMPLES / "Travel_Policy.pdf").read_bytes()[:1500], "truncated"),
        (b"<html>Not found</html>", "not a PDF"),
        (b"%PDF-1.7\nrubbish\n%%EOF", "damaged"),
    ],
    ids=["empty", "truncated", "html", "damaged"],
)
def test_a_bad_file_is_refused_with_its_cause(library, tmp_path, content, cause):
    (tmp_path / "bad.pdf").write_bytes(content)
    with pytest.raises(DoctallyError, match=rf"^Cannot read bad\.pdf: .*{cause}.*$"):
        library.add(tmp_path / "bad.pdf")
    assert library.documents() == []


def test_a_locked_file_needs_its_password_once(library, home, tmp_path):
    path = note(tmp_path / "locked.pdf", encrypt="open-sesame")
    with pytest.raises(PasswordError, match="locked"):
        library.add(path)
    with pytest.raises(PasswordError, match="wrong"):
        library.add(path, password="guess")
    library.add(path, password="open-sesame")
    with closing(sqlite3.connect(home / "library.sqlite3")) as db, db:
        db.execute("UPDATE documents SET ingest_version = 0")
    assert "Quillfeather" in library.ask(QUESTION).text
    assert not any(b"open-sesame" in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_an_empty_library_says_so(library):
    with pytest.raises(DoctallyError, match="library is empty"):
        library.ask(QUESTION)


def test_settings_come_from_the_environment_and_dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("DOCTALLY_SPECIFIC_K=7\nANOTHER_PROGRAM=1\n")
    monkeypatch.setenv("DOCTALLY_GENERAL_K", "9")
    assert (Settings().specific_k, Settings().general_k) == (7, 9)
    monkeypatch.setenv("DOCTALLY_GENERAL_K", "many")
    with pytest.raises(DoctallyError, match="DOCTALLY_GENERAL_K"):
        Settings()
    with pytest.raises(DoctallyError, match="no such setting"):
        Settings(general_k=5, colour="red")


@pytest.mark.parametrize("archive", sorted(FIXTURES.glob("format-*.zip")), ids=lambda path: path.stem)
def test_a_library_of_every_released_format_opens_whole(home, archive):
    shutil.unpack_archive(archive, home)
    with Library(home) as library:
        assert [(d.name, d.pages) for d in library.documents()] == [("Project_Details.pdf", 3)]
        assert library.ask("How many projects are there?").count == 4
        assert "Ananya Deshmukh" in library.ask("Who leads the traffic project?").text
