"""The language model reads every block, and names the things that are asked for. They become a stored set."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from doctally.answer import Caveat
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.drafts import Draft, StatedFigure, doubts_in, plan_with
from doctally.llm.pieces import Piece, outline_of, pieces_of
from doctally.llm.reconciling import Find, reconciled
from doctally.llm.replies import Found
from doctally.llm.sightings import extent_of, printed, sighting_of
from doctally.question import Requirement, Things, parse
from doctally.records import FOUND_BY_A_MODEL, Record, RecordSet, Tree, row_fields, set_id
from doctally.store.corpus import Corpus
from doctally.text.values import Style, style_of, value_of
from doctally.text.words import first_few, keywords, page_list, plural

ABOUT_SHARE = 16  # one part in so many of the room tells a piece where in its document it stands
QUESTION_TOKENS = 200  # are kept free for any question, so that the pieces are the same for most
NAMES_SHOWN = 30


@dataclass
class Harvest:
    """What the replies gave, once it is checked against the blocks."""

    finds: list[Find] = field(default_factory=list)
    units: dict[tuple[int, str], str] = field(default_factory=dict)  # by document and field
    stated: list[StatedFigure] = field(default_factory=list)
    false_names: list[str] = field(default_factory=list)
    false_values: list[str] = field(default_factory=list)
    unread: list[Piece] = field(default_factory=list)
    remarks: list[str | None] = field(default_factory=list)
    tells: bool = False  # some piece says which things there are, even if that is none


def pieces_for(question: str, things: Things, corpus: Corpus, assistant: Assistant) -> list[Piece]:
    model = assistant.model
    usual = model.room_beside(prompts.find("", "", [], "", "", is_part=False)) - QUESTION_TOKENS
    room = min(usual, model.room_beside(_prompt(question, _checkable(things), "", "")))
    return [piece for document in corpus.documents for piece in pieces_of(document, corpus, room - room // ABOUT_SHARE)]


def harvest(question: str, things: Things, pieces: Sequence[Piece], corpus: Corpus, assistant: Assistant) -> Harvest:
    things, gathered = _checkable(things), Harvest()
    trees = {document: Tree(corpus.blocks(document)) for document in corpus.documents}
    jobs = [_job(question, things, piece, trees[piece.document], corpus, assistant) for piece in pieces]
    scans.agree_on(jobs, f"read {_extent(corpus)} for {things.noun}", corpus, assistant)
    replies = scans.replies(jobs, Found, f"Reading for {things.noun}", corpus, assistant)
    for piece, reply in zip(pieces, replies):
        if reply:
            _gather(reply, piece, _fields_of(things), trees[piece.document], corpus, gathered)
        else:
            gathered.unread.append(piece)
    return gathered


def draft_from(gathered: Harvest, question: str, things: Things, corpus: Corpus, assistant: Assistant) -> Draft:
    things = _checkable(things)
    finds, doubts = reconciled(gathered.finds, question, things, corpus, assistant)
    by_document: dict[int, list[Record]] = defaultdict(list)
    for find in finds:
        by_document[find.piece.document].append(find.record)
    if len(finds) == len(by_document) > len({find.record.key for find in finds}) and not things.once:
        for find in finds:  # each is a document, and their titles do not tell them apart
            find.record.aliases, find.record.name = [find.record.name] if find.record.name else [], ""
    documents = corpus.documents if things.in_every_document or not finds else by_document
    conditions = _conditions_of(question, things)
    sets = [_kept_set(number, by_document[number], things, conditions, gathered, corpus) for number in list(documents)]
    plan = plan_with(things, sets=sets, noun=things.noun, join=things.once or things.in_every_document)
    if gathered.false_values:
        listed = first_few(gathered.false_values, NAMES_SHOWN)
        doubts.append(
            Caveat(
                "unsupported_claim", f"These values are not on the page for their item, and were not used: {listed}."
            )
        )
    return Draft(plan, things.judge, _gaps(gathered, corpus), doubts_in(gathered.remarks) + doubts, gathered.stated)


def _checkable(things: Things) -> Things:
    """Keep the comparisons of amounts and dates for code to apply, and move other conditions into the description."""

    def is_for_code(one: Requirement) -> bool:
        values = [value_of(text, Style(has_short_scales=True, has_terse_dates=True)) for text in one.values]
        is_of_dates = one.op in ("during", "after", "before", "since", "until")
        is_typed = all(value.period if is_of_dates else value.amount or value.period for value in values)
        return bool(values) and is_typed and one.op not in ("is", "contains", "starts_with", "filled")

    in_words = [
        f"{one.field} {'not ' * one.negated}{one.op} {' or '.join(one.values)}".strip()
        for one in things.where
        if not is_for_code(one)
    ]
    description = ", and whose ".join([things.description, *in_words])
    return things.model_copy(update={"where": [*filter(is_for_code, things.where)], "description": description})


def _fields_of(things: Things) -> list[str]:
    return [name for name in things.fields if not name.startswith("@")]


def _prompt(question: str, things: Things, about: str, blocks: str, is_part: bool = True) -> prompts.Prompt:
    return prompts.find(question, things.description, _fields_of(things), about, blocks, is_part)


def _job(question: str, things: Things, piece: Piece, tree: Tree, corpus: Corpus, assistant: Assistant) -> scans.Job:
    about = corpus.documents[piece.document].name
    if piece.is_part:
        room = assistant.model.room_beside(_prompt(question, things, about, piece.text))
        outline = outline_of(tree.blocks, min(room, assistant.model.connection.context // ABOUT_SHARE) - 20)
        about = f"A part of {about}, whose headings are:\n{outline}"
    return scans.Job(
        piece.document,
        _prompt(question, things, about, piece.text, piece.is_part),
        partial(_is_on_the_page, tree),
        kept_as=_prompt("", things, "", piece.text),  # another wording of the question finds it again
    )


def _is_on_the_page(tree: Tree, reply: Found) -> bool:
    return all(sighting_of(item, [], tree) for item in reply.items)


def _gather(reply: Found, piece: Piece, fields: list[str], tree: Tree, corpus: Corpus, gathered: Harvest) -> None:
    extents = [extent_of(sighting.record) for item in reply.items if (sighting := sighting_of(item, [], tree))]
    for item in reply.items:
        if sighting := sighting_of(item, fields, tree, extents):
            gathered.finds.append(Find(sighting.record, piece))
            gathered.false_values += sighting.false_values
        else:
            gathered.false_names.append(item.name[:100])
    for said in reply.units:
        gathered.units.setdefault((piece.document, said.field.casefold()), said.unit)
    if reply.stated and (found := printed(reply.stated, tree)):
        text, place = found
        gathered.stated.append(StatedFigure(text, corpus.catalogue(piece.document).cite(place)))
    gathered.remarks.append(reply.doubt)
    gathered.tells |= bool(reply.items) or (reply.tells and not reply.stated)


def _conditions_of(question: str, things: Things) -> list[str]:
    """Return the terms that narrow the things down.

    They are the user's own words where the rules can parse them, as the model may word them otherwise next time.
    """
    if (tally := parse(question).tally) and not tally.aggregate:
        return sorted({"not " * word.negated + word.term for word in tally.telling})
    return sorted(set(keywords(things.description)) - set(keywords(things.noun)))


def _kept_set(
    document: int, records: list[Record], things: Things, conditions: list[str], gathered: Harvest, corpus: Corpus
) -> str:
    """Store the records as a set of their document, and return its id."""
    blocks, convention = corpus.blocks(document), corpus.catalogue(document).overview.convention
    asked = _fields_of(things)
    for record in records if len(corpus.documents) == 1 else []:  # several documents' rows would only conflict
        if blocks[record.block].kind == "row" and sum(other.block == record.block for other in records) == 1:
            cells = row_fields(blocks, blocks[record.block]).items()
            record.fields |= {label: cell for label, cell in cells if label.casefold() not in map(str.casefold, asked)}
    columns = {}
    for label in dict.fromkeys([*asked, *(label for record in records for label in record.fields)]):
        header = f"{label} ({unit})" if (unit := gathered.units.get((document, label.casefold()))) else label
        columns[label] = style_of(header, [record.fields.get(label, "") for record in records], convention)
    title = things.description + FOUND_BY_A_MODEL
    content = [(record.name, record.places, record.fields) for record in records]
    has_gaps = bool(gathered.false_names) or any(piece.document == document for piece in gathered.unread)
    identity = set_id(corpus.documents[document].digest, title, content, columns, conditions, has_gaps)
    found = RecordSet("extracted", title, records, columns, conditions=conditions, is_incomplete=has_gaps, id=identity)
    corpus.keep_set(
        document, found, has_borrowed=len(corpus.documents) > 1 and any(r.name and r.aliases for r in records)
    )
    return identity


def _gaps(gathered: Harvest, corpus: Corpus) -> list[Caveat]:
    gaps = []
    if gathered.unread:
        places = first_few([_place_of(piece, corpus) for piece in gathered.unread], 5)
        message = f"The language model did not read {places}. Ask again to read only that."
        gaps.append(Caveat("incomplete_scan", message))
    if names := gathered.false_names:
        message = "Not counted, as the language model named them but they are not in the text that it cited"
        gaps.append(Caveat("unconfirmed_items", f"{message}: {'; '.join(names)}."))
    return gaps


def _place_of(piece: Piece, corpus: Corpus) -> str:
    pages = sorted({page for at in piece.positions if (page := corpus.blocks(piece.document)[at].page)})
    return f"{page_list(pages) if pages else 'part'} of {corpus.documents[piece.document].name}"


def _extent(corpus: Corpus) -> str:
    documents = list(corpus.documents.values())
    pages = sum(document.pages or 0 for document in documents)
    named = documents[0].name if len(documents) == 1 else plural(len(documents), "document")
    return f"all of {named}" + f" ({plural(pages, 'page')})" * all(document.pages for document in documents)
