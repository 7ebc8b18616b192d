"""The language model sees a catalogue of the stored sets, and writes a plan over them."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from doctally.answer import Caveat
from doctally.errors import DoctallyError
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, most_tokens
from doctally.llm.drafts import Draft, doubts_in, plan_with
from doctally.llm.pieces import outline_of
from doctally.llm.replies import Planned
from doctally.question import Things
from doctally.records import Record, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally import Sheet, run
from doctally.text.terms import terms
from doctally.text.words import first_few, plural

SETS_OF_A_KIND = 8  # from one document: of those that the noun names, of the most prominent, and of the tables
SAMPLE_ROWS = 5
NAMES_SHOWN = 50
SHORT_COLUMN = 25  # different values, up to which all are shown
LARGE_TABLE = 60  # rows, from which a plan is cheaper and surer than naming them
Entry = list[Sheet]  # one set, or like sets of several documents


def has_a_large_table(corpus: Corpus) -> bool:
    return any(sum(b.kind == "row" for b in corpus.blocks(number)) >= LARGE_TABLE for number in corpus.documents)


def planned(
    question: str, things: Things, suggested: Sequence[Sheet], corpus: Corpus, assistant: Assistant
) -> Draft | None:
    """Have the model write a plan. Return None if no stored set holds the answer.

    `suggested` are the sets that the built-in planner chose.
    """
    description = things.description + (f", and the share of them that are: {things.judge}" if things.judge else "")
    room = assistant.model.room_beside(prompts.plan(question, description, " ", []))
    (first, *others) = corpus.documents
    outline = "" if others else outline_of(corpus.blocks(first), room // 6)
    entries = _entries(things, suggested, corpus)
    texts = [_described(entry, corpus) for entry in entries]
    shown = next(batches(texts, lambda text: prompts.tagged("set", text, 10), room - most_tokens(outline)), [])
    job = scans.Job(0 if others else first, prompts.plan(question, description, outline, shown))
    if not shown or assistant.model.room_beside(job.prompt) < 0:
        return None
    (reply,) = scans.replies([job], Planned, "Planning the count", corpus, assistant)
    if not reply or not reply.sets or not all(0 < number <= len(shown) for number in reply.sets):
        return None
    sets = list(dict.fromkeys(sheet.set.id for number in reply.sets for sheet in entries[number - 1]))
    keys = {"name": reply.name or None, "distinct": reply.distinct, "join": things.once or reply.in_every_document}
    try:
        plan = plan_with(reply, reply.any_of, reply.part, occurs=reply.occurs, sets=sets, noun=things.noun, **keys)
        run(plan, corpus)
    except DoctallyError:  # such as a column that there is not
        return None
    return Draft(plan, reply.judge or None, doubts=doubts_in([reply.doubt]) + _steps_left_out(things, reply))


def _steps_left_out(things: Things, plan: Planned) -> list[Caveat]:
    """Warn of each step that the model saw in the question but left out of its plan."""
    left_out = {
        "condition": (things.where or things.judge) and not (plan.where or plan.any_of or plan.judge or plan.occurs),
        f"{things.compute}": things.compute and not (plan.compute or plan.show or plan.order_by),
        "groups": things.group_by and not (plan.group_by or plan.distinct or plan.show or plan.order_by),
        "ranking": things.limit and not (plan.limit or plan.compute),
    }
    messages = (f"The language model's plan lacks the question's {step}." for step, lacks in left_out.items() if lacks)
    return [Caveat("condition_not_applied", message) for message in messages]


def _entries(things: Things, suggested: Sequence[Sheet], corpus: Corpus) -> list[Entry]:
    """List the sets to show to the model. The likeliest come first, as the last may not fit the prompt."""
    entries: dict[Hashable, Entry] = defaultdict(list)
    ranks: dict[Hashable, int] = {}
    for catalogue in map(corpus.catalogue, corpus.documents):
        chosen = [sheet.set.position for sheet in suggested if sheet.catalogue is catalogue and sheet.set.position > 0]
        itself = [catalogue.itself] if len(corpus.documents) > 1 else []
        for rank, found in enumerate([*itself, *_likely_sets(things, chosen, catalogue)]):
            key = _likeness(found)
            if entries[key] and entries[key][-1].catalogue is catalogue:
                key = found.id
            entries[key].append(Sheet(found, catalogue))
            ranks[key] = min(rank, ranks.get(key, rank))
    return [entries[key] for key in sorted(ranks, key=lambda key: (-len(entries[key]), ranks[key]))]


def _likeness(found: RecordSet) -> Hashable:
    if found.shape == "document":
        return found.shape
    return (found.shape, *found.columns) if found.columns else (found.shape, found.title)


def _likely_sets(things: Things, chosen: Sequence[int], catalogue: Catalogue) -> list[RecordSet]:
    overview = catalogue.overview
    prominent = sorted(range(1, len(overview.outline)), key=lambda at: -overview.outline[at].prominence)
    named = {position for term in terms(things.noun) for position in catalogue.postings(term).matches}
    tables = sorted(
        overview.sets_of_shape.get("rows", []), key=lambda at: overview.outline[at].first - overview.outline[at].until
    )
    kinds = [[at for at in prominent if at in named], prominent, tables]
    in_turn = [kind[rank] for rank in range(SETS_OF_A_KIND) for kind in kinds if rank < len(kind)]
    return [catalogue.sets([position])[0] for position in dict.fromkeys([*chosen, *in_turn])]


def _described(entry: Entry, corpus: Corpus) -> str:
    found, records = entry[0].set, [record for sheet in entry for record in sheet.set.records]
    pages = [page for record in records if (page := record.places[0].page)]
    if len(corpus.documents) > 1:
        where = (
            f" in {len(entry)} of the {len(corpus.documents)} documents ({first_few([s.document for s in entry], 5)})"
        )
    else:
        where = f" on pages {min(pages)}–{max(pages)}" if pages else ""
    return "\n".join([f"{found.title}: {plural(len(records), 'record')}{where}", *_details(records, entry)])


def _details(records: Sequence[Record], entry: Entry) -> Iterator[str]:
    styles = {label: style for sheet in entry for label, style in sheet.set.columns.items()}
    filled = Counter(label for record in records for label in record.fields)
    labels = [label for label, _ in filled.most_common(30) if label in styles]
    for label in labels:
        scale = f", in {styles[label].factor:,}s" * (styles[label].factor > 1)
        values = _values([record.fields.get(label, "") for record in records])
        yield f"Column “{label}” ({styles[label].kind}{scale}, in {filled[label]} records): {values}"
    yield f"@section: {_values([' > '.join(record.sections[:3][::-1]) for record in records], 2 * SHORT_COLUMN)}"
    for record in _spread(records, SAMPLE_ROWS if labels else 0):
        cells = (f"{label}: {record.fields[label][:80]}" for label in labels if label in record.fields)
        yield f"Record: {' | '.join([record.name[:80], *cells])}"
    names = _spread(records, NAMES_SHOWN // 3 if labels else NAMES_SHOWN)
    yield f"{'Names' if len(names) == len(records) else 'Some names'}: {' | '.join(one.name[:70] for one in names)}"


def _values(cells: Sequence[str], most: int = SHORT_COLUMN) -> str:
    counts = Counter(filter(None, cells))
    if len(counts) > most:
        return f"{len(counts)} different values"
    return " | ".join(f"{value[-90:]} ({count})" for value, count in counts.items())


def _spread(records: Sequence[Record], count: int) -> Sequence[Record]:
    """Take an even sample that includes the first record and the last."""
    if len(records) <= count:
        return records
    return [records[step * (len(records) - 1) // (count - 1)] for step in range(count)]
