"""A table across documents: which documents get a row, their typed cells, and the table as an answer."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from doctally.answer import Answer, Caveat, Corrected, Grid, GridCell, Headline, Offer, Table
from doctally.answering.cells import find_cells
from doctally.answering.gaps import warn_of_stamps
from doctally.answering.state import Request
from doctally.errors import DoctallyError
from doctally.question import GridQuestion, is_a_question, parse_things
from doctally.store.catalogue import Catalogue
from doctally.store.cells import style_in, text_of
from doctally.store.corpus import Corpus
from doctally.store.grids import Cell, key_of
from doctally.tally import LikeDocuments, Plan, Source, is_such_a_document
from doctally.text.files import SAME_KIND
from doctally.text.terms import terms
from doctally.text.values import period_of_rate, value_of
from doctally.text.words import first_few, plural, plural_of
from doctally.trace import completed

MAX_COLUMNS = 30


def is_evident(question: GridQuestion | None, corpus: Corpus) -> bool:
    """Whether the documents themselves are the things: "each contract" may also mean the rows of a register."""
    things = parse_things(plural_of(question.noun)) if question and question.is_plain else None
    return bool(things and sum(is_such_a_document(things, corpus.catalogue(one)) for one in corpus.documents) > 1)


def of_kind(kind: str, corpus: Corpus) -> Corpus:
    """Leave out the documents that have some other title and never use the word for this kind."""
    words = SAME_KIND.get("".join(terms(kind)), [])

    def may_be_one(catalogue: Catalogue) -> bool:
        is_called_so = any(catalogue.has(word) or f" {word} " in catalogue.identity for word in words)
        return is_called_so or not catalogue.overview.subject

    return corpus.narrowed([d for n, d in corpus.documents.items() if not words or may_be_one(corpus.catalogue(n))])


def grid_of(columns: Sequence[str], corpus: Corpus, fresh: Mapping[int, Sequence[Cell]] | None = None) -> Grid:
    """Make the table from the stored cells, and from those that have just been found."""
    rows = {}
    for number, document in corpus.documents.items():
        catalogue = corpus.catalogue(number)
        cells = catalogue.cells | {cell.key: catalogue.corrected(cell) for cell in (fresh or {}).get(number, ())}
        rows[document.name] = {column: _typed(cells.get(key_of(column)), catalogue) for column in columns}
    return Grid(list(columns), rows, warnings=_unread(corpus))


def grid_answer(question: GridQuestion, corpus: Corpus, request: Request) -> Answer:
    """Answer with a table. Documents that the user chose all get a row, even where nothing was found."""
    if len(question.columns) > MAX_COLUMNS:
        raise DoctallyError(f"That would be {len(question.columns)} columns. Ask for up to {MAX_COLUMNS}.")
    started, offers = time.perf_counter(), list[Offer]()
    like = of_kind(question.noun, corpus) if len(corpus.documents) == len(request.names) else corpus
    rows = like if like.documents else corpus
    fresh = {one.document.id: cells for one, cells in find_cells(question.columns, rows, request, offers)}
    grid = grid_of(question.columns, rows, fresh)
    grid.kind = question.noun if like.documents and "".join(terms(question.noun)) in SAME_KIND else ""
    headline = _headline(grid, left_out=len(corpus.documents) - len(rows.documents))
    lines = (
        f"{name}: {'; '.join(cell.text or 'not found' for cell in row.values())}" for name, row in grid.rows.items()
    )
    answer = Answer(
        "answered" if any(cell.text for cell in grid.cells) else "not_found",
        "\n".join(filter(None, [headline.line, headline.rest, *lines])),
        table=_as_table(grid),
        citations=[cell.evidence for cell in grid.cells if cell.evidence],
        warnings=list(grid.warnings),
        confidence=0.9 if all(cell.found_by in ("label", "user") for cell in grid.cells if cell.text) else 0.7,
        offers=offers,
        corrections=_corrections(question.columns, rows, fresh),
        headline=headline,
        grid=grid,
    )
    warn_of_stamps(answer, rows)
    parts = [column if is_a_question(column) else f"{column}?" for column in question.columns]
    answer.trace = completed({"parts": parts, "seconds": {"fill": time.perf_counter() - started}})
    return answer


def as_a_tally(previous: Answer, corpus: Corpus) -> Answer:
    """Give the last answer a plan that lists its table's rows, for a follow-up such as "add up the deposits"."""
    grid = previous.grid
    rows = [corpus.catalogue(n) for n, one in corpus.documents.items() if grid and one.name in grid.rows]
    if not grid or not rows:
        return previous
    like = LikeDocuments(rows)
    shown = tuple(dict.fromkeys(filter(None, map(like.named, grid.columns))))
    like.align(like.labels()[:MAX_COLUMNS])
    sets = tuple(Source(id=sheet.set.id, columns=sheet.renamed) for sheet in like.sheets)
    return replace(previous, plan=Plan(sets=sets, show=shown, noun=plural_of(grid.kind or "document")).to_dict())


def _typed(cell: Cell | None, catalogue: Catalogue) -> GridCell:
    if not cell:
        return GridCell()
    typed = GridCell(
        "found" if cell.text else "not_found",
        text_of(cell),
        evidence=catalogue.cite(cell.place) if cell.place else None,
        found_by="user" if cell.correction else cell.found_by,
        is_checked=cell.is_checked and not cell.correction,
    )
    style = style_in(catalogue.as_read, cell, catalogue.overview.convention)
    value = value_of(typed.text, style)
    if style.kind == "date" and (period := value.period) and period.start == period.end and all(period.start):
        return typed if style.doubt else replace(typed, date=period.start.first().isoformat())
    if style.kind == "amount" and value.amount and not style.doubt:
        rate = period_of_rate(typed.text)
        return replace(typed, number=float(value.amount.value), unit=value.amount.unit + f" per {rate}" * bool(rate))
    return typed


def _unread(corpus: Corpus) -> list[Caveat]:
    unread = [f"{one.unread} of {one.name}" for one in corpus.documents.values() if one.unread]
    message = f"A value that was not found may stand in what could not be read: {first_few(unread)}."
    return [Caveat("unread_pages", message)] if unread else []


def _headline(grid: Grid, left_out: int) -> Headline:
    noun, size, found = grid.kind or "document", len(grid.rows), sum(bool(cell.text) for cell in grid.cells)
    things = plural(size, noun, plural_of(noun))
    others = f"{plural(left_out, 'other document')} never {'mentions' if left_out == 1 else 'mention'} “{noun}”."
    if len(grid.columns) == 1:
        return Headline(f"Found in {found:,} of {things}", rest=others if left_out else "")
    rest = f"Found {found:,} of {plural(len(grid.cells), 'value')}. {others if left_out else ''}"
    figure, space, after = things.partition(" ")
    return Headline("", figure, space + after, rest.strip())


def _as_table(grid: Grid) -> Table:
    """Return the grid as a plain table. A single column has its page and quote beside it."""
    if len(grid.columns) > 1:
        rows = grid.rows.items()
        return Table(
            ["Document", *grid.columns], [[name, *(c.text or None for c in row.values())] for name, row in rows]
        )
    table = Table(["Document", "Answer", "Page", "Quote"], [])
    for name, cell in zip(grid.rows, grid.cells):
        source = cell.evidence
        table.rows.append([name, cell.text or None, source.page if source else None, source.quote if source else None])
    return table


def _corrections(columns: Sequence[str], corpus: Corpus, fresh: Mapping[int, Sequence[Cell]]) -> list[Corrected]:
    followed = {}
    for catalogue in map(corpus.catalogue, corpus.documents):
        stored = (catalogue.cells.get(key_of(column)) for column in columns)
        for cell in (*stored, *map(catalogue.corrected, fresh[catalogue.document.id])):
            if cell and (made := cell.correction):
                followed[made.id] = Corrected(made.id, f"{made.message} in {catalogue.document.name}")
    return list(followed.values())
