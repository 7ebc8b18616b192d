import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from conftest import SAMPLES
from stores import QUESTION, names, note

from doctally import DoctallyError, Library, PasswordError, Settings
from doctally.store import schema

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("harm", ["lost", "damaged"])
def test_chroma_is_rebuilt_from_sqlite(library, home, tmp_path, harm):
    library.add(note(tmp_path / "a.pdf"))
    library.close()
    if harm == "lost":
        shutil.rmtree(home / "chroma")
    else:
        (home / "chroma" / "chroma.sqlite3").write_bytes(b"not a database" * 500)
    assert [item.name for item in Library(home).ask("List all locations").items] == ["Plymouth"]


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


def test_the_upgrade_from_format_4_indexes_the_words_as_adding_does(tmp_path):
    def indexed(number):
        home = tmp_path / str(number)
        shutil.unpack_archive(FIXTURES / f"format-{number}.zip", home)
        Library(home).close()
        with closing(sqlite3.connect(home / "library.sqlite3")) as db:
            tables = ("terms", "keywords", "extents", "vocabularies", "library_words")
            return {table: db.execute(f"SELECT * FROM {table} ORDER BY 1, 2").fetchall() for table in tables}

    upgraded = indexed(4)
    assert upgraded == indexed(5) and all(upgraded.values())
