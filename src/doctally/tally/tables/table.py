"""A table as one question sees it: which of the question's words its headers, cells and titles have."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import NamedTuple, get_args

from doctally.features import Features
from doctally.question import SUPERLATIVE_CUES, Bound, TableQuestion, term_of
from doctally.records import NAMING_MATCHES, Record
from doctally.tally.cells import Sheet
from doctally.tally.conditions import verdict
from doctally.tally.plan import AMOUNT, NAME, SECTION, Condition, Occurs
from doctally.text.terms import NAMING_TERMS, are_akin, is_plural
from doctally.text.values import Value, holds_money, is_blank
from doctally.text.words import STOP_WORDS, plural_of, words

SAMPLE = 40  # of a column's values, by which its kind is judged
MOSTLY = 0.6  # of a list's records, which must have an amount
_QUANTITIES = frozenset(["quantity", "qty", "units", "pieces", "pcs", "stock", "sold", "count"])
_TRADED = frozenset(
    ["sold", "sell", "selling", "ordered", "bought", "buy", "purchased", "shipped", "delivered", "produced"]
)
_SHORT_YEAR = re.compile(r"^(?:19|20)(?=\d\d$)")
_IDS = ("id", "no", "number", "ref", "code")
_NO_SUMS = frozenset(["price", "rate", "score", "age", "average", "rank", "rating", "margin", "per"])
_NO_COSTS = re.compile(r"(?i)revenue|sales|profit|income|salar|balance|tax|earning|turnover")
_NO_NOUNS = ("Name", "Title", "Description", "Id", "No", "Ref", "Reference", "Code", "Number")
Rows = frozenset[int]  # positions in `Table.rows`
Span = frozenset[int]  # positions of the question's words


class Located(NamedTuple):
    record: Record
    sheet: Sheet


class Table:
    def __init__(self, question: TableQuestion, sheets: Sequence[Sheet], is_the_document: bool, touches: int) -> None:
        """`touches` is the number of the question's terms that it has."""
        self.question, self.sheets = question, sheets
        self.is_the_document, self.touches = is_the_document, touches
        self.rows = [Located(record, sheet) for sheet in sheets for record in sheet.set.records]
        self.everything = frozenset(range(len(self.rows)))
        has_sections = len({tuple(record.sections[:1]) for record in sheets[0].set.records}) > 1
        labels = [*labels_of(question, sheets[0]), *[SECTION] * has_sections]
        self.columns = [Column(self, label, at) for at, label in enumerate(labels)]

    @property
    def serves_only_figures(self) -> bool:
        """Whether it is only used to compute. Counts and lists of all but table rows are for the planner for sets."""
        return self.sheets[0].set.shape != "rows" or not (self.touches or self.is_the_document)

    @cached_property
    def traits(self) -> Features:
        """What tells it from the other tables of its document."""
        shape = self.sheets[0].set.shape
        traits = {
            "table: is read sideways": shape == "headers",
            "table: is a list": shape not in ("rows", "headers"),
            "table: has none of the words": not self.touches,
            "table: size beside prose": not self.is_the_document and math.log(min(len(self.rows), 30)) - 2,
            "table: has the only measure": sum(column.is_a_measure for column in self.columns) == 1,
        }
        return {name: float(value) for name, value in traits.items() if value}

    @cached_property
    def bounds(self) -> list[Bound]:
        """The question's comparisons, but for those whose figure begins a header: "over 2024 budget"."""
        bounds = [bound for bound in self.question.bounds if bound.span]
        return [b for b in bounds if not any({max(b.span), max(b.span) + 1} <= one.named_by for one in self.columns)]

    @cached_property
    def bounds_on_rows(self) -> list[Bound]:
        """The comparisons that count rows, such as "more than 3 orders", where the noun is no column of amounts."""
        question, found = self.question, []
        measures = Span().union(*(one.hinted_by for one in self.columns if one.has_amounts and not one.is_an_id))
        for comparison, span in self.bounds:
            at, is_plain = max(span) + 1, comparison.op in get_args(Occurs.model_fields["op"].annotation)
            is_a_count = comparison.about == "amount" and is_plain and comparison.values[0].isdecimal()
            has_a_noun = at < len(question.words) and is_plural(question.words[at]) and at not in measures
            if is_a_count and has_a_noun and not comparison.negated and not comparison.text.startswith("top"):
                found.append(Bound(comparison, span | {at}))
        return found

    @cached_property
    def in_headers(self) -> Span:
        return Span().union(*(column.named_by for column in self.columns))

    @cached_property
    def noun(self) -> str:
        """What its rows are: "stores", where each has a "Store" of its own."""
        naming = [one for one in self.columns if one.names_rows or not one.position]
        labels = [one.label for one in naming if not one.repeats and one.kind in ("text", "code")]
        nouns = [label.lower() for label in labels if label.istitle() and label.isalpha() and label not in _NO_NOUNS]
        return plural_of(nouns[0]) if nouns else "rows" if self.sheets[0].set.shape == "rows" else "items"

    def whereabouts(self, at: int) -> str:
        """Where a word of the question stands, if it is neither a header nor a value."""
        found = [(sheet, sheet.catalogue.postings(t)) for sheet in self.sheets for t in self.question.indexed(at)]
        if any(postings.matches.get(sheet.set.position) in NAMING_MATCHES for sheet, postings in found):
            return "in its title"
        if any(self.question.terms[at] in sheet.catalogue.overview.subject for sheet in self.sheets):
            return "in the document's title"
        return "elsewhere" if any(postings.blocks for _, postings in found) else "nowhere"


class Column:
    def __init__(self, table: Table, label: str, position: int) -> None:
        self.table, self.label, self.position = table, label, position
        header = table.sheets[0].set.label if label == NAME else label
        self.terms = list(dict.fromkeys(term for term in terms_in(header) if term not in STOP_WORDS))
        self.cells: dict[str, list[int]] = defaultdict(list)  # the rows that have each text
        for at, (record, sheet) in enumerate(table.rows):
            self.cells[sheet.text(record, label)].append(at)
        self.texts = [text for text in self.cells if not is_blank(text)]

    def meeting(self, condition: Condition) -> Rows:
        """The rows, as the executor would select them. One row stands for all that have its text."""
        rows = self.table.rows
        alike = [[at] for at in range(len(rows))] if condition.other_column else self.cells.values()
        return frozenset(at for same in alike if verdict(condition, *rows[same[0]]) for at in same)

    @cached_property
    def sample(self) -> list[Value]:
        rows = (self.table.rows[self.cells[text][0]] for text in self.texts[:: len(self.texts) // SAMPLE + 1])
        return [sheet.value(record, self.label) for record, sheet in rows]

    @cached_property
    def kind(self) -> str:
        """That of its style, or else "digits" for times and scores, and "code" for the likes of "SO-12"."""
        kind = "amount" if self.label == AMOUNT else self.table.sheets[0].style(self.label).kind
        numbered = [value.text for value in self.sample if any(map(str.isdigit, value.text))]
        if kind != "text" or 2 * len(numbered) <= len(self.sample):
            return kind
        return "code" if 2 * sum(text[0].isalpha() for text in numbered) > len(numbered) else "digits"

    @cached_property
    def has_amounts(self) -> bool:
        amounts = [value for value in self.sample if value.amount]
        return self.kind != "date" and bool(amounts) and 2 * len(amounts) >= len(self.sample)

    @cached_property
    def has_dates(self) -> bool:
        return 2 * sum(bool(value.period) for value in self.sample) > len(self.sample)

    @cached_property
    def has_months(self) -> bool:
        return self.has_dates and any(value.period and value.period.start.month for value in self.sample)

    @property
    def is_an_id(self) -> bool:
        return "".join(words(self.label)[-1:]) in _IDS

    @property
    def is_a_measure(self) -> bool:
        """Whether it can be computed on. A "No." may be a quantity, but an "ID" never is."""
        return self.has_amounts and self.kind != "code" and self.label != NAME and words(self.label)[-1:] != ["id"]

    @cached_property
    def is_money(self) -> bool:
        style = self.table.sheets[0].style(self.label)
        units = [value.amount for value in self.sample if value.amount and value.amount.unit]
        is_so_written = any(one.is_money for one in units) if units else holds_money(self.label, style)
        return self.kind == "amount" and is_so_written

    @cached_property
    def size(self) -> Decimal:
        return max((abs(value.amount.value) for value in self.sample if value.amount), default=Decimal(0))

    @cached_property
    def adds_up(self) -> bool:
        """Whether its sum means something, as that of prices or of percentages does not."""
        is_percentage = any(value.amount and value.amount.unit == "%" for value in self.sample)
        return self.kind == "amount" and not (self.is_an_id or is_percentage or _NO_SUMS & {*words(self.label)})

    @property
    def sorts_into_kinds(self) -> bool:
        return self.repeats and self.kind not in ("amount", "digits") and not self.has_months

    @cached_property
    def repeats(self) -> bool:
        return any(len(self.cells[text]) > 1 for text in self.texts)

    @cached_property
    def is_a_quantity(self) -> bool:
        """Whether it says how many of another column's things there are, so that to count those is to add it up."""
        return self.has_amounts and not _QUANTITIES.isdisjoint(words(self.label))

    @cached_property
    def names_rows(self) -> bool:
        found = self.table.sheets[0].set
        if found.shape != "rows":
            return self.label == NAME
        if found.label:
            return self.label == found.label
        return 2 * sum(record.fields.get(self.label) == record.name for record in found.sample) > len(found.sample)

    @cached_property
    def only_describes_the_things(self) -> bool:
        """Under "Risk category" stand categories, so it does not name the risks that are asked for."""
        question = self.table.question
        asked = [question.terms[at] for at in question.noun]
        has_the_noun = bool(asked) and asked[-1] in self.terms[:-1] and self.terms[-1] not in asked
        return has_the_noun and self.terms[-1] not in NAMING_TERMS and self.repeats and not self.names_rows

    @cached_property
    def named_by(self) -> Span:
        """The words that are in its header, which may give a year in two digits."""
        asked = enumerate(self.table.question.terms)
        return frozenset(at for at, term in asked if term in self.terms or _SHORT_YEAR.sub("", term) in self.terms)

    @cached_property
    def hinted_by(self) -> Span:
        """The words in its header, and those that mean nearly the same as one of them or that it abbreviates."""
        question = self.table.question
        free = (at for at in question.content if at not in self.table.in_headers)
        alike = {at for at in free if any(_is_like(question.terms[at], term) for term in self.terms)}
        traded = {at for at in question.content if question.words[at] in _TRADED and at not in question.noun}
        alike |= {
            at
            for at, term in question.implied.items()
            if any(are_akin(term, header_term) for header_term in self.terms)
        }
        return self.named_by | alike | (traded if traded and self.is_a_quantity else set()) | self._meant_by_its_cells()

    def _meant_by_its_cells(self) -> set[int]:
        """ "Which phase?" means the column of "Phase 1" and "Phase 2", and "cheapest" one of money."""
        question, taken = self.table.question, self.table.in_headers
        if self.is_money:
            is_a_cost = not _NO_COSTS.search(self.label)
            return {at for at in question.of_money if at not in taken and (is_a_cost or question.words[at] == "money")}
        texts = self.texts[:SAMPLE] if question.asks_for_an_extreme and self.kind != "amount" else []
        heads = (at for at in question.noun[-1:] if at not in taken)
        most = max(len(texts), 2) / 2
        return {at for at in heads if sum(question.terms[at] in terms_in(text) for text in texts) > most}

    @cached_property
    def fit(self) -> float:
        """The share of its header that the question has."""
        has = {self.table.question.terms[at] for at in self.named_by}
        return (len(has) + 0.5 * bool(self.hinted_by - self.named_by)) / max(len(self.terms), 1)

    @property
    def namesakes(self) -> list["Column"]:
        """The columns that the question names just as well, where it gives only a part of this header."""
        others = (other for other in self.table.columns if other is not self and other.kind == self.kind)
        return [other for other in others if self.named_by and self.fit < 1 and other.named_by >= self.named_by]

    @cached_property
    def traits(self) -> Features:
        """What it is like, and how the question speaks of it."""
        question, others = self.table.question, [other for other in self.table.columns if other is not self]
        numbers = [value.amount.value for value in self.sample if value.amount]
        filled = sum(len(self.cells[text]) for text in self.texts)
        rivals = [other for other in others if other.named_by & self.named_by]
        sums = [one for one in self.table.columns if one.is_money]
        traits = {
            f"of {self.kind}": True,
            "names the rows": self.names_rows,
            "is first": self.position == 0,
            "is last": self.position == len(others),
            "is the only of its kind": all(other.kind != self.kind for other in others),
            "is a quantity": self.is_a_quantity,
            "is of money": self.is_money,
            "is not the money asked for": bool(question.of_money) and not self.is_money and not self.named_by,
            "is the first of money": len(sums) > 1 and self is sums[0],
            "is the largest of money": len(sums) > 1 and self is max(sums, key=lambda one: one.size),
            "is the only of money": sums == [self],
            "is a total": "total" in self.terms,
            "is a section": self.label == SECTION,
            "has no header": self.label.startswith("Column "),
            "counts up": len(numbers) > 2 and numbers == sorted(numbers) and numbers[0] == 1,
            "is a numbering": len(numbers) > 3 and max(numbers) - min(numbers) + 1 == len(numbers),
            "repeats": 1 - len(self.texts) / max(filled, 1),
            "has gaps": 1 - filled / len(self.table.rows),
            "is named": bool(self.named_by),
            "is named in full": self.fit >= 1,
            "is hinted at": bool(self.hinted_by - self.named_by),
            "is not named": not self.hinted_by,
            "fit": min(self.fit, 1),
            "another is named better": any(
                (len(one.named_by), one.fit) > (len(self.named_by), self.fit) for one in rivals
            ),
            "is the noun": not self.hinted_by.isdisjoint(question.noun),
            "is the noun's head": not self.hinted_by.isdisjoint(question.noun[-1:]),
            "another is the noun": self.hinted_by.isdisjoint(question.noun)
            and any(not other.named_by.isdisjoint(question.noun) for other in others),
            "follows a superlative": not self.hinted_by.isdisjoint(question.after(*SUPERLATIVE_CUES)),
            "follows total": not self.hinted_by.isdisjoint(question.after("total", "average", "share")),
            "follows per": not self.hinted_by.isdisjoint(question.after("group")),
        }
        return {name: float(value) for name, value in traits.items() if value}

    def as_the(self, role: str) -> Features:
        """Its traits in one role of a plan. Pairs of words say what no header does: "who" asks for a "Name"."""
        question = self.table.question
        features = {f"{role}: {name}": value for name, value in self.traits.items()}
        features[f"{role}: of {self.kind}, for {question.opening}"] = 1
        for trait in self.traits.keys() & {"is of money", "is a quantity"}:
            features[f"{role}: {trait}, for {question.opening}"] = 1
        features |= {f"{role} ~ {term}": 1 for term in self.terms[:3]}
        if not self.named_by:
            cued = [at for cue in SUPERLATIVE_CUES for at in question.cues.get(cue, [])]
            asked = [question.opening, *(question.terms[at] for at in (*question.content, *cued))]
            features |= {f"{role.split()[0]} ~ {word} ~ {term}": 1 for word in asked for term in self.terms[:3]}
        return features


def labels_of(question: TableQuestion, sheet: Sheet) -> list[str]:
    """Return the columns to plan with. For a set that is no table, those are its names and its amounts."""
    found = sheet.set
    if found.shape == "rows":
        return list(found.columns)
    if found.shape == "headers":
        asked = set(question.terms)
        labels = [
            label
            for label in found.columns
            if (label_terms := {*terms_in(label)} - STOP_WORDS) and label_terms <= asked
        ]
        return [NAME, *(label for label in labels if found.columns[label].kind == "amount")]
    labels = [label for label, style in found.columns.items() if style.kind == "amount" and _is_common(sheet, label)]
    return [NAME, *(labels or [AMOUNT] * _is_common(sheet, AMOUNT))]


def _is_common(sheet: Sheet, column: str) -> bool:
    """Whether most records have an amount in it. The first few spare a long document the reading of them all."""
    sample = sheet.set.sample
    if not any(sheet.value(record, column).amount for record in sample[:3]):
        return False
    return sum(bool(sheet.value(record, column).amount) for record in sample) >= max(MOSTLY * len(sample), 2)


@lru_cache(maxsize=50_000)
def terms_in(text: str) -> tuple[str, ...]:
    return tuple(map(term_of, words(text)))


def _is_like(asked: str, header: str) -> bool:
    is_short_for = header.isalpha() and len(header) in (1, 3) and len(asked) > 2 and asked.startswith(header)
    return is_short_for or header == f"{asked}er" or are_akin(asked, header)
