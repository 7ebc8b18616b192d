"""The SQLite format, as the steps that lead to it. Steps are only ever appended."""

import json
import re
import sqlite3
from collections.abc import Callable, Sequence

from doctally.errors import DoctallyError
from doctally.store import keywords
from doctally.text.terms import terms


def _key_conditions_by_their_terms(db: sqlite3.Connection) -> None:
    """A correction's conditions were their wording, such as "“leeds” in city". Now only the phrase's terms count."""

    def keyed(wording: str) -> str:
        phrase = re.fullmatch(r"(not )?(?:under |mentioning |with )?“(.+)”(?: in .+)?", wording)
        return f"{phrase[1] or ''}“{' '.join(terms(phrase[2])) or phrase[2]}”" if phrase else wording

    for number, text in db.execute("SELECT id, correction FROM corrections").fetchall():
        correction = json.loads(text)
        correction["narrowing"] = [" or ".join(map(keyed, one.split(" or "))) for one in correction["narrowing"]]
        db.execute("UPDATE corrections SET correction = ? WHERE id = ?", (json.dumps(correction), number))


def _take_saved_tallies_apart(db: sqlite3.Connection) -> None:
    """A tally's headline stood only in its text, and the last correction that it knew of in its trace."""
    for number, text in db.execute("SELECT id, turn FROM turns").fetchall():
        turn = json.loads(text)
        if (answer := turn.get("answer")) and answer.get("counted"):
            lead, _, rest = answer["text"].partition("\n")
            answer["headline"] = {"before": lead, "rest": rest if rest.startswith("Of ") else ""}
            turn["latest_correction"] = answer["trace"].pop("set", {}).get("latest_correction", 0)
            compact = json.dumps(turn, ensure_ascii=False, separators=(",", ":"))
            db.execute("UPDATE turns SET turn = ? WHERE id = ?", (compact, number))


def _count_keywords(db: sqlite3.Connection) -> None:
    for (document,) in db.execute("SELECT id FROM documents").fetchall():
        keywords.insert(db, document)


MIGRATIONS: Sequence[Sequence[str | Callable[[sqlite3.Connection], None]]] = (
    (
        # AUTOINCREMENT never gives an id twice, so whatever is cached under one stays true.
        """CREATE TABLE documents (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL UNIQUE,
            digest TEXT NOT NULL UNIQUE,
            original TEXT NOT NULL,
            added TEXT NOT NULL,
            ingest_version INTEGER NOT NULL,
            embedder TEXT NOT NULL,
            pages INTEGER,
            details TEXT NOT NULL
        )""",
        """CREATE TABLE blocks (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            position INTEGER NOT NULL,
            block TEXT NOT NULL,
            PRIMARY KEY (document, position)
        )""",
        """CREATE TABLE chunks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            heading TEXT NOT NULL,
            sentences TEXT NOT NULL,
            tags TEXT NOT NULL,
            keywords TEXT NOT NULL,
            vector BLOB NOT NULL
        )""",
        "CREATE INDEX chunks_by_document ON chunks (document)",
        """CREATE TABLE mentions (
            chunk INTEGER NOT NULL REFERENCES chunks ON DELETE CASCADE,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            block INTEGER NOT NULL,
            start INTEGER NOT NULL,
            end INTEGER NOT NULL,
            declared INTEGER NOT NULL
        )""",
        "CREATE INDEX mentions_by_chunk ON mentions (chunk, kind)",
        # Documents whose chunks changed here and not yet in Chroma.
        "CREATE TABLE unsynced (document INTEGER PRIMARY KEY)",
        "CREATE TABLE vector_state (generation INTEGER NOT NULL, embedder TEXT NOT NULL)",
        "INSERT INTO vector_state VALUES (0, '')",
    ),
    (
        # A language model's replies about a document, by a hash of the model and the prompt.
        """CREATE TABLE replies (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            fingerprint TEXT NOT NULL,
            reply TEXT NOT NULL,
            PRIMARY KEY (document, fingerprint)
        )""",
        # What users made names a document by its hash, and so outlives its rows when it is read again.
        """CREATE TABLE corrections (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            digest TEXT NOT NULL,
            correction TEXT NOT NULL
        )""",
        "CREATE TABLE chats (id TEXT PRIMARY KEY, title TEXT NOT NULL)",
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            chat TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
            turn TEXT NOT NULL
        )""",
        "CREATE INDEX turns_by_chat ON turns (chat)",
    ),
    (
        # Originals whose files are still to be deleted.
        "CREATE TABLE discarded (original TEXT PRIMARY KEY)",
        # Chroma is filled afresh, as its files may hold the vectors of documents that were removed.
        "UPDATE vector_state SET embedder = ''",
        # What is counted. It is derived from the blocks, and found again where `version` is not the present one.
        """CREATE TABLE overviews (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            version INTEGER NOT NULL,
            overview TEXT NOT NULL
        )""",
        """CREATE TABLE record_sets (
            id TEXT PRIMARY KEY,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            position INTEGER NOT NULL,
            prominence REAL NOT NULL,
            summary TEXT NOT NULL,
            content BLOB NOT NULL
        )""",
        "CREATE INDEX record_sets_by_document ON record_sets (document, position)",
        """CREATE TABLE terms (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            term TEXT NOT NULL,
            postings TEXT NOT NULL,
            PRIMARY KEY (document, term)
        ) WITHOUT ROWID""",
        _key_conditions_by_their_terms,
        _take_saved_tallies_apart,
    ),
    (
        "CREATE TABLE collections (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL)",
        """CREATE TABLE collected (
            collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
            digest TEXT NOT NULL,
            PRIMARY KEY (collection, digest)
        )""",
        # Tables across documents. Those that have a column of one name share its cells.
        """CREATE TABLE grids (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            columns TEXT NOT NULL,
            collection INTEGER REFERENCES collections,
            kind TEXT NOT NULL
        )""",
        """CREATE TABLE cells (
            digest TEXT NOT NULL,
            key TEXT NOT NULL,
            is_checked INTEGER NOT NULL,
            cell TEXT NOT NULL,
            PRIMARY KEY (digest, key)
        )""",
        # The sets that users pointed at, each for one question. `record_sets` has them as their document is read now.
        """CREATE TABLE pointed_sets (
            id TEXT PRIMARY KEY,
            digest TEXT NOT NULL,
            question TEXT NOT NULL,
            content TEXT NOT NULL
        )""",
    ),
    (
        # It changes with any document. It is random, as a count would come round again in a restored backup.
        "CREATE TABLE documents_stamp (stamp INTEGER NOT NULL)",
        "INSERT INTO documents_stamp VALUES (random())",
        *(
            f"""CREATE TRIGGER stamp_after_{change} AFTER {change} ON documents
            BEGIN UPDATE documents_stamp SET stamp = random(); END"""
            for change in ("insert", "update", "delete")
        ),
        "CREATE INDEX overviews_by_version ON overviews (version)",
        # Which documents have a term, and where, without a look at each of them.
        "ALTER TABLE terms ADD COLUMN is_in_text INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE terms ADD COLUMN is_in_header INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE terms ADD COLUMN is_own_label INTEGER NOT NULL DEFAULT 0",
        """UPDATE terms SET
            is_in_text = json_array_length(postings, '$[0]') > 0,
            is_in_header = json_extract(postings, '$[5]') IS 1,
            is_own_label = json_extract(postings, '$[6]') IS 1,
            postings = json_remove(postings, '$[6]', '$[5]')""",
        "CREATE INDEX documents_by_term ON terms (term, document, is_in_text, is_in_header, is_own_label)",
        # BM25's counts.
        """CREATE TABLE keywords (
            keyword TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            postings BLOB NOT NULL,
            PRIMARY KEY (keyword, document)
        ) WITHOUT ROWID""",
        "CREATE INDEX keywords_by_document ON keywords (document)",
        """CREATE TABLE extents (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            chunks INTEGER NOT NULL,
            keywords INTEGER NOT NULL
        )""",
        # The words that each document writes, and those of all together. A word goes with its last document.
        """CREATE TABLE vocabularies (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            words TEXT NOT NULL
        )""",
        "CREATE TABLE library_words (word TEXT PRIMARY KEY, documents INTEGER NOT NULL) WITHOUT ROWID",
        """CREATE TRIGGER words_come AFTER INSERT ON vocabularies BEGIN
            INSERT INTO library_words SELECT value, 1 FROM json_each(new.words) WHERE true
            ON CONFLICT (word) DO UPDATE SET documents = documents + 1;
        END""",
        """CREATE TRIGGER words_go AFTER DELETE ON vocabularies BEGIN
            DELETE FROM library_words WHERE documents = 1 AND word IN (SELECT value FROM json_each(old.words));
            UPDATE library_words SET documents = documents - 1 WHERE word IN (SELECT value FROM json_each(old.words));
        END""",
        _count_keywords,
    ),
)


def format_of(db: sqlite3.Connection) -> int:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise DoctallyError(
            f"This library has format {version}, and this Doctally reads up to {len(MIGRATIONS)}. Upgrade Doctally."
        )
    return int(version)


def migrate(db: sqlite3.Connection) -> None:
    """Each step is one transaction, so a failed one leaves the format before it."""
    for version in range(format_of(db), len(MIGRATIONS)):
        with db:
            db.execute("BEGIN IMMEDIATE")
            for step in MIGRATIONS[version]:
                if callable(step):
                    step(db)
                else:
                    db.execute(step)
            db.execute(f"PRAGMA user_version = {version + 1}")
