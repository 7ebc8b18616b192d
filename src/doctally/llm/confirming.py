"""Look for independent evidence that the language model chose the right items. Without any, they get a warning."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from doctally.answer import Caveat
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import shortened
from doctally.llm.drafts import StatedFigure
from doctally.llm.judging import covers, described, verdicts_in
from doctally.llm.replies import Verdicts
from doctally.records import counts_in
from doctally.store.corpus import Corpus
from doctally.tally import Entry, Result, Row, Sheet, counted, run_on
from doctally.text.values import Style, value_of
from doctally.text.words import first_few, keywords

CANDIDATES = 25  # of those that were counted, and as many of those that were not
DECOYS = 3
SETS_TRIED = 60
MOST_TOKENS = 600  # of one candidate
UNCONFIRMED = Caveat(
    "model_judged", "The language model chose these items, and nothing else confirms them. Check them."
)


def agree(ours: Result, theirs: Result) -> bool:
    """Whether two results have the same items and the same figures."""
    if len(ours.considered) != len(theirs.considered) or _unmatched(theirs.considered, ours.considered):
        return False
    figures = [[one.figure, *(group.figure for group in one.groups), len(one.rows)] for one in (ours, theirs)]
    return figures[0] == figures[1] and not _unmatched(theirs.rows, ours.rows)


def is_numbered_through(result: Result) -> bool:
    """Whether the items are exactly those that the document numbers from 1 to the end of their list."""
    entries = [row.entries[0] for row in result.considered if not row.entries[0].pinned]
    markers = [re.findall(r"\d+", entry.sheet.catalogue.block(entry.record.block).marker)[-1:] for entry in entries]
    runs_through = len(entries) > 2 and markers == [[str(number)] for number in range(1, len(entries) + 1)]
    return runs_through and not _unmatched(_siblings(result), result.considered)


def is_stated(result: Result, figure: StatedFigure) -> bool:
    if result.plan.compute:
        amount = value_of(figure.text, Style(has_short_scales=True)).amount
        return bool(amount) and [one.value for one in result.figure] == [amount and amount.value]
    return count_in(figure) == len(result.considered)


def count_in(figure: StatedFigure) -> int:
    """Read a stated count that is in digits or in English words. Return 0 if it is neither."""
    if digits := re.search(r"\d{1,3}(?:[.,\s]\d{3})+(?!\d)|\d+", figure.text):
        return int(re.sub(r"\D", "", digits[0]))
    return next((number for number, _ in counts_in(f"{figure.text} things")), 0)


def is_a_count(figure: StatedFigure) -> bool:
    """Whether the figure counts something. Words then follow it in its sentence, as they do not in "hall 3"."""
    return any(number == count_in(figure) for number, _ in counts_in(figure.source.quote))


def second_look(
    question: str, description: str, result: Result, built_in: Result | None, corpus: Corpus, assistant: Assistant
) -> list[Caveat]:
    """Have the model judge, one by one, the counted items and similar records that were not counted.

    Return the doubts that remain; an empty list confirms the count. A model that says yes to everything, or no,
    confirms nothing, since it is shown both kinds.
    """
    # What code alone has decided is not for the model to judge, and neither are the user's corrections.
    chosen = run_on(result.plan.changed(in_every_document=False, occurs=None), result.sheets)
    ours, others = _spread(chosen.considered), _rivals(chosen, built_in and run_on(built_in.plan, built_in.sheets))
    if not others:
        return [UNCONFIRMED]
    # In the documents' order, but for a rival in front: "yes, no, no" must not pass by chance.
    words = {word for row in ours for word in keywords(row.name)}
    opening = min(others, key=lambda row: len(words.intersection(keywords(row.name))))
    rows = sorted(
        ours + others, key=lambda r: (r is not opening, r.entries[0].sheet.document, r.entries[0].record.block)
    )
    prompt = partial(prompts.check, question, _with_conditions(description, result))
    room = min(assistant.model.room_beside(prompt([])) // len(rows) - 20, MOST_TOKENS)
    documents = {row.entries[0].sheet.catalogue.document.id for row in rows}
    texts = [shortened(_with_document(row.entries[0], corpus), room) for row in rows]
    job = scans.Job(documents.pop() if len(documents) == 1 else 0, prompt(texts), partial(covers, len(rows)))
    (reply,) = scans.replies([job], Verdicts, "Checking the items", corpus, assistant)
    verdicts = verdicts_in(reply, len(rows))
    said = dict(zip(rows, verdicts))
    repeats = sum(said[row] == "repeat" for row in ours)  # each makes up for a rival that is its first mention
    wrong, missed = [row for row in ours if said[row] == "no"], [row for row in others if said[row] == "yes"]
    if wrong or len(missed) > repeats:
        return _disputes(wrong, missed, result)
    affirms = 2 * sum(said[row] in ("yes", "repeat") for row in ours) >= len(ours) and repeats <= len(missed)
    denies = any(said[row] in ("no", "repeat") for row in others)
    return [] if all(verdicts) and affirms and denies else [UNCONFIRMED]


def _disputes(wrong: Sequence[Row], missed: Sequence[Row], result: Result) -> list[Caveat]:
    """Warn of the items that the second look disagrees with, except those that the user has corrected since."""
    if result.corrections:
        wrong = [row for row in wrong if not _unlike([row], result.considered)]
        missed = _unlike(missed, result.considered)
    disputed = {"These were counted, but may not belong": wrong, "These were not counted, but may belong": missed}
    return [
        Caveat("model_judged", f"{doubt}: {first_few([row.name for row in rows])}.")
        for doubt, rows in disputed.items()
        if rows
    ]


def _with_conditions(description: str, result: Result) -> str:
    where = result.plan.where
    return f"{description}; {counted(result.plan, result.sheets)}" if where or result.plan.name else description


def _with_document(entry: Entry, corpus: Corpus) -> str:
    name, _, rest = described(entry).partition("\n")
    return "\n".join([name, *[f"In: {entry.sheet.document}"] * (len(corpus.documents) > 1), rest])


def _rivals(result: Result, built_in: Result | None) -> list[Row]:
    """Pick the records that were most nearly counted, and fill up with others if those are too few."""
    suggested = [row for row in built_in.considered if not row.entries[0].pinned] if built_in else []
    rivals: list[Row] = []
    for rows in (suggested, _siblings(result)):
        rivals += _unlike(rows, result.considered + rivals)
    for sheet in _prominent(result) if len(rivals) < DECOYS else []:
        rivals += _unlike(_rows_of(sheet), result.considered + rivals)[:1]
        if len(rivals) >= DECOYS:
            break
    return _spread(rivals)


def _siblings(result: Result) -> list[Row]:
    """Return the records of the stored sets that the items come from, or that hold most of them."""
    rows = []
    for sheet in result.sheets:
        if sheet.set.shape != "extracted":
            rows += _rows_of(sheet, result.plan.name)
            continue
        ours, catalogue = _rows_of(sheet), sheet.catalogue
        blocks, outline = [record.block for record in sheet.set.records], catalogue.overview.outline
        around = [at for at, one in enumerate(outline) if at and any(one.first <= b < one.until for b in blocks)]
        likeliest = sorted(around, key=lambda at: -outline[at].prominence)[:SETS_TRIED]
        stored = [_rows_of(Sheet(found, catalogue)) for found in catalogue.sets(likeliest)]
        best = max(stored, key=lambda theirs: (-len(_unmatched(ours, theirs)), -len(theirs)), default=[])
        rows += ours + (_unmatched(best, ours) if len(_unmatched(ours, best)) < len(ours) else [])
    return rows


def _prominent(result: Result) -> Iterator[Sheet]:
    catalogue = result.sheets[0].catalogue
    outline = catalogue.overview.outline
    for position in sorted(range(1, len(outline)), key=lambda at: -outline[at].prominence):
        yield Sheet(catalogue.sets([position])[0], catalogue)


def _rows_of(sheet: Sheet, name: str | None = None) -> list[Row]:
    entries = (Entry(record, sheet, (name and sheet.text(record, name)) or record.name) for record in sheet.set.records)
    return [Row(entry.name, [entry]) for entry in entries]


def _unlike(rows: Sequence[Row], known: Sequence[Row]) -> list[Row]:
    """Return the rows that match none of the known ones, and do not have the name of one either."""
    names = {entry.key for row in known for entry in row.entries}
    return [row for row in _unmatched(rows, known) if row.entries[0].key not in names]


def _unmatched(rows: Sequence[Row], others: Sequence[Row]) -> list[Row]:
    """Pair rows with others one to one, by name or by a shared block and words. Return the rows left over."""
    free: dict[object, list[Row]] = {}
    for other in others:
        for key in _match_keys(other):
            free.setdefault(key, []).append(other)
    taken, left = set[Row](), []
    for row in rows:
        near = (other for key in _match_keys(row) for other in free.get(key, []) if other not in taken)
        if match := next((other for other in near if _is_same(row, other)), None):
            taken.add(match)
        else:
            left.append(row)
    return left


def _match_keys(row: Row) -> list[object]:
    entries = [entry for entry in row.entries if not entry.pinned]
    places = [(entry.sheet.document, entry.record.block) for entry in entries]
    wholes = [entry.sheet.document for entry in entries if _may_be_the_document(entry)]
    return [*wholes, *places, *(entry.key for entry in row.entries)]


def _may_be_the_document(entry: Entry) -> bool:
    return entry.sheet.set.shape in ("document", "extracted") and len(entry.sheet.set.records) == 1


def _is_same(one: Row, other: Row) -> bool:
    if all(_may_be_the_document(row.entries[0]) for row in (one, other)):
        return True
    ours, theirs = set(keywords(one.name)), set(keywords(other.name))
    are_whole_rows = all(row.entries[0].sheet.set.shape in ("rows", "extracted") for row in (one, other))
    is_a_row = are_whole_rows and "rows" in (one.entries[0].sheet.set.shape, other.entries[0].sheet.set.shape)
    return is_a_row or 2 * len(ours & theirs) >= min(len(ours), len(theirs))


def _spread(rows: Sequence[Row]) -> list[Row]:
    """Take an even sample of the rows, leaving out those that the user added."""
    rows = [row for row in rows if not row.entries[0].pinned]
    return [rows[step * len(rows) // CANDIDATES] for step in range(CANDIDATES)] if len(rows) > CANDIDATES else rows
