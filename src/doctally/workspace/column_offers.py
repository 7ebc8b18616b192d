"""What a user may build a plan from: the columns of its sets, the tests that suit each, and its own values."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from doctally.store.corpus import Corpus
from doctally.tally import Condition, Entry, Plan, Sheet, column_name, conditions_in, run
from doctally.tally import plan as built_in
from doctally.text.values import entries_of, is_blank
from doctally.text.words import fold
from doctally.workspace.editing import tests_of
from doctally.workspace.sorting import sort_key_of

Kind = Literal["text", "amount", "date"]
MAX_CATEGORIES = 12
_NAMES = {built_in.TEXT: "Words in the text", built_in.AMOUNT: "Amount in the text", built_in.DATE: "Date in the text"}
_KINDS: dict[str, Kind] = {
    **dict.fromkeys([built_in.AMOUNT, built_in.NUMBER, built_in.PAGE, built_in.POSITION, built_in.DURATION], "amount"),
    **dict.fromkeys([built_in.DATE, built_in.PERIOD, built_in.START, built_in.END], "date"),
}


class Relation(NamedTuple):
    op: str
    negated: bool = False


RELATIONS = {
    Relation("is"): "is",
    Relation("is", True): "is not",
    Relation("contains"): "contains",
    Relation("contains", True): "does not contain",
    Relation("quotes"): "has the very words",
    Relation("starts_with"): "starts with",
    Relation(">"): "is above",
    Relation(">="): "is at least",
    Relation("<"): "is below",
    Relation("<="): "is at most",
    Relation("="): "equals",
    Relation("during"): "is in",
    Relation("after"): "is after",
    Relation("before"): "is before",
    Relation("since"): "is in or after",
    Relation("until"): "is in or before",
    Relation("between"): "is between",
    Relation("filled"): "is filled in",
    Relation("filled", True): "is empty",
}
_OPS = {
    "text": "is contains starts_with filled",
    "amount": "> >= < <= between is filled",
    "date": "during after before since until between is filled",
    built_in.TEXT: "contains quotes",
    built_in.SECTION: "is contains",
    built_in.NAME: "is contains starts_with",
    built_in.DOCUMENT: "is contains",
}


@dataclass(frozen=True)
class Column:
    key: str  # as a plan names it
    kind: Kind
    is_a_category: bool = False  # a few values, which repeat

    @property
    def name(self) -> str:
        return _NAMES.get(self.key) or column_name(self.key)

    @property
    def is_a_field(self) -> bool:
        return self.key not in built_in.BUILT_IN

    @property
    def is_running_text(self) -> bool:
        return self.key == built_in.TEXT

    @property
    def is_a_measure(self) -> bool:
        return self.kind == "amount" and self.key not in (built_in.PAGE, built_in.POSITION)

    @property
    def relations(self) -> list[Relation]:
        """The tests that suit this column, the likeliest first."""
        ops = ["is"] * self.is_a_category + _OPS.get(self.key, _OPS[self.kind]).split()
        return [relation for op in dict.fromkeys(ops) for relation in RELATIONS if relation.op == op]


def columns_of(plan: Plan, sheets: Sequence[Sheet]) -> list[Column]:
    """List the sets' own columns, the built-in ones that tell their records apart, and any that the plan uses."""
    kinds: dict[str, Kind] = {}
    for sheet in sheets:
        in_the_plan = {label: column for column, label in sheet.renamed.items()}
        for label, style in sheet.set.columns.items():
            kinds.setdefault(in_the_plan.get(label, label), _kind_of(style.kind))
    further = [built_in.NAME] * all(sheet.set.label not in kinds for sheet in sheets)
    further += [key for key in (built_in.SECTION, built_in.DOCUMENT) if len(set(_sampled(key, sheets))) > 1]
    further += [built_in.TEXT]
    further += [
        key for key in (built_in.AMOUNT, built_in.DATE) if _KINDS[key] not in kinds.values() and _sampled(key, sheets)
    ]
    further += [built_in.PAGE] * (len(set(_sampled(built_in.PAGE, sheets))) > 1)
    tested = (condition.column for condition in conditions_in(tuple(tests_of(plan))))
    used = filter(None, [*tested, plan.name, plan.group_by, plan.measured, plan.order_by, *plan.show])
    keys = dict.fromkeys([*kinds, *further, *used])
    return [Column(key, kinds.get(key) or _KINDS.get(key, "text"), _is_a_category(key, sheets)) for key in keys]


def likeliest(columns: Sequence[Column], question: str) -> Column:
    """Pick the column for a new condition: one that the question names, or else one with a few values."""
    return min(
        columns,
        key=lambda one: (
            not (one.is_a_field and f" {fold(one.key)} " in f" {fold(question).rstrip('?.')} "),
            not one.is_a_category or one.key == built_in.PAGE,
            one.key != built_in.NAME,
        ),
    )


def values_of(column: Column, plan: Plan, corpus: Corpus) -> dict[str, int]:
    """Count the plan's items for each value of a column. Texts go by frequency, and amounts and dates by value."""
    rows = run(plan.changed(group_by=None, per=None, compute=None, order_by=None, limit=None), corpus).rows
    counts, spellings, homes = Counter[str](), dict[str, str](), dict[str, Entry]()
    for row in rows:
        entries = ((text, entry) for entry in row.entries for text in _values_in(entry, column))
        found = {spellings.setdefault(fold(text), text): entry for text, entry in entries}
        counts.update(list(found))
        homes |= found
    if column.key == built_in.SECTION:  # in the document's order, and without those that are over every item
        return {title: count for title, count in counts.items() if count < len(rows)} or dict(counts)
    if column.kind == "text":
        return dict(counts.most_common())
    return {
        text: counts[text]
        for text in sorted(counts, key=lambda text: sort_key_of(homes[text].value(column.key), column.kind == "date"))
    }


def condition_on(
    column: Column, relation: Relation, values: Sequence[str], other: str | None = None
) -> Condition | None:
    """Build a condition, or return None as long as it lacks a value."""
    given: dict[str, object] = {"column": column.key, "op": relation.op, "negated": relation.negated}
    values = [value.strip() for value in values if value.strip()]
    if relation.op == "filled":
        return Condition.model_validate(given)
    if other:
        return Condition.model_validate(given | {"other_column": other})
    if len(values) < (2 if relation.op == "between" else 1):
        return None
    return Condition.model_validate(given | {"value": values if len(values) > 1 else values[0]})


def _values_in(entry: Entry, column: Column) -> Iterable[str]:
    if column.key == built_in.SECTION:
        return filter(None, [*reversed(entry.record.sections), entry.record.introduction])
    if is_blank(text := entry.text(column.key)):
        return []
    may_list_several = column.is_a_field and column.kind == "text" and column.key != entry.sheet.set.label
    return entries_of(text) if may_list_several else [text]


def _kind_of(style: str) -> Kind:
    return "amount" if style == "amount" else "date" if style == "date" else "text"


def _sampled(key: str, sheets: Sequence[Sheet]) -> list[str]:
    return [text for sheet in sheets for record in sheet.set.sample if (text := sheet.text(record, key))]


def _is_a_category(key: str, sheets: Sequence[Sheet]) -> bool:
    texts = [] if key == built_in.TEXT else _sampled(key, sheets)
    return 1 < len(set(texts)) <= min(MAX_CATEGORIES, 0.7 * len(texts))
