"""`library.tables`: saved tables with a row for each document, and a column for each field or question."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from doctally.across import names
from doctally.answer import Grid, GridCell, Offer
from doctally.answering import MAX_COLUMNS, Request, due_in, find_cells, grid_of, of_kind
from doctally.errors import DoctallyError
from doctally.events import OnEvent, ignore
from doctally.store import collections, corrections, grids
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.corrections import Anchor, Correction
from doctally.store.grids import Cell, SavedGrid, key_of, place_of
from doctally.store.store import Store
from doctally.text.files import SAME_KIND
from doctally.text.labels import are_one_label
from doctally.text.terms import terms
from doctally.text.words import plural_of, printable, sentence_around

NOUN = "table"
MAX_COLUMN, MAX_VALUE = 200, 500  # characters
MAX_SUGGESTIONS, MAX_SUGGESTED_LABEL = 24, 40
Opening = Callable[[Sequence[str] | None, OnEvent], AbstractContextManager[Corpus]]  # the named documents, or all


class Tables:
    def __init__(self, store: Store, opening: Opening, request: Callable[[OnEvent, bool], Request]) -> None:
        self._store, self._opening, self._request = store, opening, request

    def names(self) -> list[str]:
        return [one.name for one in self._saved()]

    def suggest(self, collection: str | None = None, kind: str = "") -> list[str]:
        """Return the labels that several of the documents have, in the order in which they print them."""
        with self._rows(SavedGrid("", [], self._collection_id(collection), kind)) as corpus:
            labels_by_document = [corpus.catalogue(number).as_read.columns for number in corpus.documents]
        uses = Counter(label for labels in labels_by_document for label in labels if len(label) <= MAX_SUGGESTED_LABEL)
        shared = Counter[str]()
        for label, count in uses.most_common(5 * MAX_SUGGESTIONS):
            shared[next((other for other in shared if are_one_label(label, other)), label)] += count
        common = {
            label for label, count in shared.most_common(MAX_SUGGESTIONS) if count >= min(2, len(labels_by_document))
        }
        return [label for label in uses if label in common]

    def create(self, name: str, columns: Sequence[str], collection: str | None = None, kind: str = "") -> None:
        """Save a new table. Its rows are the documents of the collection, or of the library.

        With a `kind` such as "lease", only the documents of that kind get a row.
        """
        self._save(SavedGrid(name, []), name, columns, collection, kind)

    def change(
        self, name: str, columns: Sequence[str], collection: str | None = None, kind: str = "", *, new_name: str = ""
    ) -> None:
        saved = self._named(name)
        self._save(saved, new_name or saved.name, columns, collection, kind)

    def remove(self, name: str) -> None:
        """Delete a table. The corrections of its cells stay with their documents."""
        with self._store.writing() as db:
            grids.delete(db, names.named(name, grids.every(db), NOUN).id)

    def get(self, name: str, *, fill: bool = True, scan: bool = False, on_event: OnEvent | None = None) -> Grid:
        """Return a table, after filling the cells that are still waiting.

        `scan` agrees to a long reading by the language model, which is otherwise only offered.
        """
        saved, offers = self._named(name), list[Offer]()
        request = self._request(on_event or ignore, scan)
        if fill:
            self._fill(saved, request, offers)
        with self._rows(saved) as corpus:
            grid = grid_of(saved.columns, corpus)
            sets = [corpus.catalogue(number).itself for number in corpus.documents]
        shown = [column for column in saved.columns if any(column in one.columns for one in sets)]
        plan = {"sets": [one.id for one in sets], "show": shown, "noun": plural_of(saved.kind or "document")}
        return replace(
            grid,
            name=saved.name,
            collection=next((one.name for one in self._collections() if one.id == saved.collection), None),
            kind=saved.kind,
            plan=plan if sets else None,
            warnings=grid.warnings + (request.llm.warnings if request.llm else []),
            offers=offers,
        )

    def correct(self, name: str, document: str, column: str, value: str) -> None:
        """Set a cell's value by hand. An empty value says that the document has none."""
        if len(value := names.one_line(value)) > MAX_VALUE:
            raise DoctallyError(f"Give a value of up to {MAX_VALUE} characters.")
        with self._cell(name, document, column) as (cell, catalogue, corpus):
            column_of_it = grid_of([cell.column], corpus).cells
            made = _correction(cell, _with_usual_currency(value, column_of_it), catalogue, corpus)
        with self._store.writing() as db:
            if cell.correction:
                corrections.delete(db, cell.correction.id)
            grids.check(db, catalogue.document.digest, cell.key, False)
            corrections.insert(db, made)

    def restore(self, name: str, document: str, column: str) -> None:
        """Undo a cell's correction."""
        with self._cell(name, document, column) as (cell, _, _), self._store.writing() as db:
            if cell.correction:
                corrections.delete(db, cell.correction.id)

    def check(self, name: str, document: str, column: str, is_checked: bool = True) -> None:
        """Mark a cell as checked, so that it is never filled anew."""
        with self._cell(name, document, column) as (cell, catalogue, _), self._store.writing() as db:
            if cell.key not in catalogue.cells:
                raise DoctallyError("This cell has not been filled yet.")
            grids.check(db, catalogue.document.digest, cell.key, is_checked)

    def _fill(self, saved: SavedGrid, request: Request, offers: list[Offer]) -> None:
        with self._rows(saved, request.on_event) as corpus:
            catalogues = map(corpus.catalogue, corpus.documents)
            due = corpus.narrowed([one.document for one in catalogues if due_in(one, saved.columns, request.has_model)])
            for catalogue, cells in find_cells(saved.columns, due, request, offers):
                with self._store.writing() as db:
                    grids.keep(db, catalogue.document.id, cells)

    def _save(self, old: SavedGrid, name: str, columns: Sequence[str], collection: str | None, kind: str) -> None:
        listed = [columns] if isinstance(columns, str) else columns
        tidied = [names.tidy(column, "column", MAX_COLUMN) for column in listed]
        if not 0 < len(tidied) <= MAX_COLUMNS:
            raise DoctallyError(f"Give the table from 1 to {MAX_COLUMNS} columns.")
        if wordless := [column for column in tidied if not re.match(r"[^@]*\w", column)]:
            raise DoctallyError(f'"{wordless[0]}" is neither the name of a field nor a question.')
        if kind and "".join(terms(kind)) not in SAME_KIND:
            raise DoctallyError(f'"{printable(kind)}" is no kind of document that Doctally knows. Use a collection.')
        number = self._collection_id(collection)
        with self._store.writing() as db:
            others = [one for one in grids.every(db) if one.id != old.id]
            # Cells are shared by the name of their column, which therefore has one spelling.
            known = [*reversed(tidied), *old.columns, *(column for one in others for column in one.columns)]
            spelling = {key_of(column): column for column in known}
            spelt = list(dict.fromkeys(spelling[key_of(column)] for column in tidied))
            grids.save(db, SavedGrid(names.free(name, others, NOUN), spelt, number, kind, old.id))

    @contextmanager
    def _rows(self, saved: SavedGrid, on_event: OnEvent = ignore) -> Iterator[Corpus]:
        documents = next((one.documents for one in self._collections() if one.id == saved.collection), None)
        with self._opening(documents, on_event) as corpus:
            yield of_kind(saved.kind, corpus)

    @contextmanager
    def _cell(self, name: str, document: str, column: str) -> Iterator[tuple[Cell, Catalogue, Corpus]]:
        saved = self._named(name)
        spelt = next((other for other in saved.columns if key_of(other) == key_of(column)), None)
        if not spelt:
            raise DoctallyError(f'The table has no column "{printable(column)}". It has: {"; ".join(saved.columns)}.')
        with self._rows(saved) as corpus:
            catalogue = corpus.catalogue(names.named(document, list(corpus.documents.values()), "row").id)
            yield catalogue.cells.get(key_of(spelt), Cell(spelt)), catalogue, corpus

    def _saved(self) -> list[SavedGrid]:
        with self._store.connect() as db:
            return grids.every(db)

    def _named(self, name: str) -> SavedGrid:
        return names.named(name, self._saved(), NOUN)

    def _collections(self) -> list[collections.Collection]:
        with self._store.connect() as db:
            return collections.every(db)

    def _collection_id(self, name: str | None) -> int | None:
        return None if name is None else names.named(name, self._collections(), "collection").id


def _with_usual_currency(value: str, column: Sequence[GridCell]) -> str:
    """Give a bare figure the currency of its column, as it would otherwise be totalled apart from the rest."""
    units = {cell.unit for cell in column if cell.number is not None}
    unit, per, period = units.pop().partition(" per ") if len(units) == 1 else ("", "", "")
    is_printed_with_it = unit and all(cell.text.startswith(unit) for cell in column if cell.number is not None)
    if is_printed_with_it and re.fullmatch(rf"(?:{re.escape(unit)})?\d[\d,.]*", value):
        return f"{unit}{value.removeprefix(unit)}{per}{period}"
    return value


def _correction(cell: Cell, value: str, catalogue: Catalogue, corpus: Corpus) -> Correction:
    """Make the correction for a cell.

    Its evidence is the sentence in which the new value stands, or else the evidence that the cell had. A new version of
    the document keeps the correction as long as it has that evidence.
    """
    document, blocks = catalogue.document, corpus.blocks(catalogue.document.id)
    page, quote = cell.place.page if cell.place else None, cell.quote
    if len(value) > 3 and (place := place_of(value, blocks, cell.place.block if cell.place else 0)):
        start, end = sentence_around(blocks[place.block].text, place.start, place.end)
        page, quote = place.page, catalogue.cite(place._replace(start=start, end=end)).quote
    message = f"Set “{cell.column}” to “{value}”" if value else f"Set “{cell.column}” to not found"
    anchor = Anchor(document.digest, [], page, quote, is_only=True)
    columns = [cell.column, *filter(None, [cell.label])]
    return Correction("fill", message, [anchor], "", [document.name], [], value, columns=columns)
