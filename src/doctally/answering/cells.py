"""Find what one document says under one column: by its own label, by the language model, or by the reader."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat

from doctally.answer import Answer, Offer
from doctally.answering.part import ask_part
from doctally.answering.state import Request
from doctally.events import Event, ignore
from doctally.llm import filling, scans
from doctally.question import Form, is_a_question, parse
from doctally.reading.blocks import Block
from doctally.records import Place
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.grids import Cell, key_of, place_of
from doctally.tally import LikeDocuments
from doctally.text.dates import Day, find_dates, spans_in
from doctally.text.files import FILE_NOUNS, kinds_in
from doctally.text.labels import GENERAL, PRICES, SYNONYMS, head_of, labels_meant
from doctally.text.terms import terms
from doctally.text.values import is_blank
from doctally.text.words import is_english, sentence_around

_ANY_DOCUMENT = FILE_NOUNS.union(terms("contract agreement"))
_EDGES = {edge: SYNONYMS[edge].difference(terms("due")) for edge in ("start", "end")}  # "due" may be "in 30 days"
_SUMS = PRICES.union(terms("amount total deposit salary budget excess deductible balance"))
_ANY_PRICE = ("total", "amount", "cost", "price")
_LEADS = {
    edge: re.compile(
        rf"(?i)\b(?:(?P<subject>\w+) (?:shall |will )?(?:{verbs})s?|date of (?:{nouns})|(?:{nouns}) date)\b"
    )
    for edge, verbs, nouns in (
        ("start", "start|begin|commence", "start|commencement|effective"),
        ("end", "end|expire|terminate", "end|expiry|expiration"),
    )
}
_BEFORE_A_DATE = re.compile(r"(?i)(?:[\s:,]|\b(?:on|at|is|shall be|will be|the|midnight|noon)\b|\d\d?[:.]\d\d)*")
_HARMLESS = ("unread_pages", "stamped")  # the warnings that cast no doubt on the value


def due_in(catalogue: Catalogue, columns: Sequence[str], has_model: bool) -> list[str]:
    """The columns that have no cell yet, or only the reader's where a language model could do better."""

    def is_due(cell: Cell | None) -> bool:
        return not cell or (has_model and cell.found_by == "reader" and not (cell.is_checked or cell.correction))

    return [column for column in columns if is_due(catalogue.cells.get(key_of(column)))]


def find_cells(
    columns: Sequence[str], corpus: Corpus, request: Request, offers: list[Offer]
) -> Iterator[tuple[Catalogue, list[Cell]]]:
    """The cells that are due, document by document. A long reading by the language model is only offered."""
    catalogues = [*map(corpus.catalogue, corpus.documents)]
    labelled = {
        one: {column: _by_label(column, one) for column in due_in(one, columns, request.has_model)}
        for one in catalogues
    }
    rest = {one.document.id: [column for column, cell in labelled[one].items() if not cell] for one in catalogues}
    for done, (catalogue, read) in enumerate(zip(catalogues, _by_model(rest, corpus, request, offers))):
        cells = [*filter(None, labelled[catalogue].values()), *read]
        settled = {*catalogue.cells, *(cell.key for cell in read)}
        for column in (column for column in rest[catalogue.document.id] if key_of(column) not in settled):
            request.on_event(Event(f"Reading {catalogue.document.name}", done / len(catalogues)))
            cells.append(_by_reader(column, catalogue, corpus, request))
        yield catalogue, cells


def _by_model(
    wanted: Mapping[int, Sequence[str]], corpus: Corpus, request: Request, offers: list[Offer]
) -> Iterator[list[Cell]]:
    if request.has_model:
        try:
            return filling.rows(wanted, corpus, request.assistant)
        except scans.NotAgreed as long:
            offers.append(long.offer)
    return repeat([])


def _by_label(column: str, catalogue: Catalogue) -> Cell | None:
    """Read the cell from the document's labelled fields. None where no label fits, or several that differ do."""
    document_set, nouns = catalogue.as_read, _nouns_for(catalogue)
    fields = {label: document_set.records[0].fields[label] for label in document_set.field_places}
    fields = {label: text for label, text in fields.items() if key_of(label) == key_of(column) or _fits(text, column)}
    words = column.rstrip("?") + " date" * (_wants_a_date(column) and "date" not in terms(column))
    found = {label: fields[label] for label in labels_meant(words, fields, nouns)}
    if not found and column.lower() in _ANY_PRICE and (price := LikeDocuments([catalogue]).price(column)) in fields:
        found = {price: fields[price]}
    found = found or _edges_of_periods(column, fields, nouns)
    if len(set(found.values())) != 1:
        return None if found else _stated_edge(column, catalogue)
    label, text = next(iter(found.items()))
    place = document_set.field_places[label]
    is_whole = text == fields[label]  # a correction of one end must not take the place of the whole period
    text = "" if text.strip(" -–—") == "" else text
    return Cell(column, text, place, catalogue.cite(place).quote, label if is_whole else "", "label")


def _edge_asked_for(column: str, nouns: set[str]) -> str | None:
    """Return "start" or "end" where the column asks only for that date of the document itself."""
    asked = set(terms(column)) - nouns - GENERAL
    return next((edge for edge, words in _EDGES.items() if asked and asked <= words and _wants_a_date(column)), None)


def _edges_of_periods(column: str, fields: Mapping[str, str], nouns: set[str]) -> dict[str, str]:
    """Return the start or the end that is asked for, from each field such as "Term: 1 May 2026 to 30 April 2027"."""
    if not (asked := _edge_asked_for(column, nouns)):
        return {}
    dates = {label: list(find_dates(text)) for label, text in fields.items() if spans_in(text)}
    edges = {label: both[asked == "end"] for label, both in dates.items() if len(both) == 2}
    return {label: fields[label][edge.start : edge.end] for label, edge in edges.items() if edge.day.year}


def _stated_edge(column: str, catalogue: Catalogue) -> Cell | None:
    """The one date that follows "The lease ends on" or "Date of expiry", also where that is on the next line."""
    if not (edge := _edge_asked_for(column, _nouns_for(catalogue))):
        return None
    found: dict[Day, Cell] = {}
    for at in sorted({at for term in _EDGES[edge] for at in catalogue.postings(term).blocks}):
        block, *following = catalogue.blocks(range(at, min(at + 2, catalogue.overview.block_count)))
        for lead in _LEADS[edge].finditer(block.text):
            if lead["subject"] and not set(terms(lead["subject"])) <= _nouns_for(catalogue) | {"term"}:
                continue  # the rent-free period may end too
            is_over_it = block.kind == "heading" and following and not any(find_dates(block.text))
            position, text, start = (at + 1, following[0].text, 0) if is_over_it else (at, block.text, lead.end())
            date = next((one for one in find_dates(text) if start <= one.start), None)
            if date and date.day.year and _BEFORE_A_DATE.fullmatch(text, start, date.start):
                place = Place(position, *sentence_around(text, date.start, date.end), 0, catalogue.block(position).page)
                cell = Cell(column, text[date.start : date.end], place, catalogue.cite(place).quote, found_by="label")
                found.setdefault(date.day, cell)
    return next(iter(found.values())) if len(found) == 1 else None


def _by_reader(column: str, catalogue: Catalogue, corpus: Corpus, request: Request) -> Cell:
    """Ask the built-in reader. A weak guess is worse than an empty cell, so only a sure answer is taken."""
    asked = set(terms(column)) - _nouns_for(catalogue) - GENERAL
    is_mentioned = any(catalogue.has(kin) for term in asked for kin in catalogue.kin_of(term))
    if asked and not is_mentioned and not is_a_question(column):
        return Cell(column)
    alone = corpus.narrowed([catalogue.document])
    no_retries = request.settings.model_copy(update={"max_retries": 0})  # a repair finds only weak answers
    quiet = replace(request, llm=None, reading=None, on_event=ignore, settings=no_retries)
    for question in _questions_for(column, catalogue):
        answer = ask_part(parsed := parse(question), alone, quiet, compares=True)
        if (text := _sure_value(answer, parsed.form)) and _fits(text, column):
            source = answer.citations[0]
            place = place_of(source.quote, corpus.blocks(catalogue.document.id), source.position or 0)
            if place and not _is_a_header(text, column, catalogue.block(place.block)):
                return Cell(column, text, place, source.quote)
    return Cell(column)


def _is_a_header(text: str, column: str, block: Block) -> bool:
    """Whether the text is no value: a whole row, or a cell that only repeats the column's word."""
    holding = [cell for cell in block.cells if text in cell]
    names_it = any(not set(terms(cell)).isdisjoint(terms(column)) for cell in holding)
    return bool(block.cells) and not re.search(r"\d", text) and (names_it or text == " ".join(block.text.split()))


def _questions_for(column: str, catalogue: Catalogue) -> list[str]:
    if is_a_question(column) or not is_english(column):
        return [column]
    verbs = filter(None, [_edge_asked_for(column, _nouns_for(catalogue))])
    label = re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), column)
    return [f"What is the {label}?", *(f"When does it {verb}?" for verb in verbs)]


def _sure_value(answer: Answer, form: Form) -> str:
    if answer.status != "answered" or not answer.citations:
        return ""
    if any(warning.code not in _HARMLESS for warning in answer.warnings):
        return ""
    if answer.headline:  # it was counted or computed
        is_a_count = answer.question.lower().startswith("how many") or answer.headline.rest
        figure = answer.headline.figure or answer.headline.after
        return figure if is_a_count else "; ".join(item.name for item in answer.items)
    if form in ("summary", "overview"):
        return " ".join(answer.text.split())
    return answer.extract or answer.citations[0].quote


def _fits(text: str, column: str) -> bool:
    """Whether the text is of the column's type: "21 days" is no expiry date, and "in advance" is no rent."""
    if _wants_a_date(column):
        return any(find_dates(text)) or bool(re.fullmatch(r"(?:19|20)\d\d|\d\d?[/.-]\d{4}", text))
    asks_for_a_sum = head_of(column) in _SUMS if not is_a_question(column) else re.match(r"(?i)how much\b", column)
    return not asks_for_a_sum or bool(re.search(r"\d", text)) or is_blank(text)


def _wants_a_date(column: str) -> bool:
    asked = set(terms(column))
    is_of_an_edge = any(not asked.isdisjoint(edge) for edge in _EDGES.values())
    asks_when = column.lower().startswith("when ") or (not is_a_question(column) and len(asked) == 1)
    return "date" in asked or (asks_when and is_of_an_edge)


def _nouns_for(catalogue: Catalogue) -> set[str]:
    """Return the nouns by which a question may speak of this document, such as "lease" and "file"."""
    return kinds_in(catalogue.identity) | _ANY_DOCUMENT
