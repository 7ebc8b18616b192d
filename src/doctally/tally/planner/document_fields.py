"""Which of the fields that like documents share is meant. Where none plainly is, nothing is computed."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from doctally.question import Aggregate
from doctally.store.catalogue import Catalogue
from doctally.store.grids import key_of
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.plan import Compute, Operation
from doctally.tally.planner.computing import STRETCHES, Steps
from doctally.text.files import FILE_NOUNS, kinds_in
from doctally.text.labels import PRICES, SYNONYMS, are_one_label, head_of, labels_meant, short_period_in
from doctally.text.terms import edge_of, terms
from doctally.text.values import Kind, holds_money
from doctally.text.words import plural_of, singular_of

_OF_A_TOTAL = frozenset(terms("total grand gross amount sum balance due payable pay"))
_ANY_SUM = frozenset(terms("amount value"))
_ANY_PRICE = _ANY_SUM.union(terms("total cost price worth"))
_DOCUMENT_DATE = frozenset(terms("date dated issue signed"))


class LikeDocuments:
    """Each document as a sheet of one record, and the columns that they have between them."""

    def __init__(self, catalogues: Sequence[Catalogue]) -> None:
        self.sheets = [Sheet(one.itself, one) for one in catalogues]
        self.uses = Counter(label for sheet in self.sheets for label in sheet.set.columns)
        kinds = Counter((label, style.kind) for sheet in self.sheets for label, style in sheet.set.columns.items())
        usual = {label: kind for (label, kind), _ in reversed(kinds.most_common())}
        self.kinds: dict[str, Kind] = {label: usual[label] for label, _ in self.uses.most_common()}

    @cached_property
    def nouns(self) -> set[str]:
        """The nouns by which the documents call themselves."""
        return set(FILE_NOUNS).union(*(kinds_in(sheet.catalogue.identity) for sheet in self.sheets))

    @cached_property
    def noun(self) -> str:
        """What they all are, as the first of them writes it: "leases"."""
        first = self.sheets[0].catalogue
        shared = set.intersection(*(kinds_in(sheet.catalogue.identity) for sheet in self.sheets))
        called = re.findall(r"[a-z]+", f"{first.itself.heading} {first.document.name}".lower())
        return plural_of(singular_of(next((word for word in called if shared.intersection(terms(word))), "document")))

    def labels(self, kind: str | None = None) -> list[str]:
        """Return the labels of this kind, or of any. The commonest comes first."""
        return [label for label, label_kind in self.kinds.items() if kind in (None, label_kind)]

    def values(self, label: str) -> list[str]:
        return [sheet.set.records[0].fields.get(label, "") for sheet in self.sheets]

    def has_unit(self, label: str) -> bool:
        return any(sheet.set.columns[label].unit for sheet in self.sheets if label in sheet.set.columns)

    def named(self, words: str, kind: str | None = None) -> str | None:
        return self._the_one(labels_meant(words, self.labels(kind), self.nouns))

    def price(self, words: str = "") -> str | None:
        """What "the most expensive" and "the largest" go by: a total, or else the one price."""
        styles = {label: style for sheet in self.sheets for label, style in sheet.set.columns.items()}
        amounts = self.labels("amount")
        totals = [one for one in amounts if _is_a_total(one, self.nouns)]
        if totals:  # the last of a document's totals includes the others
            return max(reversed(totals), key=lambda label: ("total" in terms(label), self.uses[label]))
        money = [label for label in amounts if holds_money(label, styles[label])]
        sums = [label for label in money if terms(label)[-1:] and terms(label)[-1] in _ANY_SUM]
        as_asked = [label for label in sums if terms(label)[-1] in terms(words)]
        plain_sums = [label for label in sums if set(terms(label)) - self.nouns <= _ANY_SUM]
        return self._the_one(as_asked or [label for label in money if head_of(label) in PRICES] or plain_sums)

    def date(self, words: str = "") -> str | None:
        """Return the date column that the words name, or else the documents' date of issue, or else their start."""
        if set(terms(words)) - self.nouns - {"date"}:
            return self.named(f"{words} date", "date") or self._edge(words)
        dated = [label for label in self.labels("date") if set(terms(label)) - self.nouns <= _DOCUMENT_DATE]
        dated = [label for label in dated if all(re.search(r"\d{4}|\d[/.-]\d", v) for v in self.values(label) if v)]
        return next(iter(dated), None) or self.named("start date", "date") or self._edge("start")

    def steps_for(self, aggregate: Aggregate, naming: str | None) -> Steps | None:
        """`naming` is the label that names the things, where they do not go by their files."""
        grouping = self._grouping(aggregate.group) if aggregate.group else {}
        if grouping is None or aggregate.operation == "group":
            return grouping
        if aggregate.operation == "compare":
            parts = re.split(r",? and |, ", aggregate.subject) if aggregate.subject else []
            shown = [self.named(part) or self._edge(part) for part in parts] or self.labels()
            return {"show": tuple(dict.fromkeys(shown))} if shown and all(shown) else None
        if aggregate.operation in ("largest", "smallest"):
            return self._ranking(aggregate, naming)
        column = self.measure(aggregate.subject)
        op: Operation = "sum" if aggregate.operation == "total" else "average"
        return grouping | {"compute": Compute(op=op, column=column)} if column else None

    def measure(self, words: str) -> str | None:
        is_any_price = set(terms(words)) - self.nouns <= _ANY_PRICE
        if is_any_price and any(_is_a_total(label, self.nouns) for label in self.labels("amount")):
            exact = [label for label in self.labels("amount") if label.casefold() == words.casefold()]
            return next(iter(exact), None) or self.price(words)
        return self.named(words, "amount") or (self.price(words) if is_any_price else None)

    def align(self, columns: Sequence[str]) -> None:
        """Map each document's word for these columns to the usual one, as "Expiry date" to "End date"."""
        for column in self.kinds.keys() & columns:
            cells = {sheet: sheet.catalogue.cells.get(key_of(column)) for sheet in self.sheets}
            read_from = {cell.label for cell in cells.values() if cell}  # for a row that has not been filled yet
            read_from = {label for label in read_from if short_period_in(label) == short_period_in(column)}
            for sheet in (one for one, cell in cells.items() if not one.has(column) and not cell):
                equivalents = [
                    label for label in sheet.set.columns if label in read_from or self._are_one(column, label)
                ]
                sheet.renamed |= {column: equivalents[0]} if len(equivalents) == 1 else {}

    def _ranking(self, aggregate: Aggregate, naming: str | None) -> Steps | None:
        words, asked = aggregate.subject, set(terms(aggregate.subject))
        top = {"descending": aggregate.operation == "largest", "limit": aggregate.limit}
        if naming and asked and asked <= self.nouns:  # "which city has the most leases"
            return top | {"group_by": naming, "noun": self.noun}
        if naming and words.startswith("total ") and (summed := self.named(words.removeprefix("total "), "amount")):
            return top | {"group_by": naming, "noun": self.noun, "compute": Compute(op="sum", column=summed)}
        if "date" in asked:
            column = self.date(words)
        elif "durat" in asked:
            rest = words.replace("duration", "")
            is_of_the_term = set(terms(rest)) <= self.nouns | {"term"}
            column = self.named(rest, "amount") or (plan.DURATION if is_of_the_term and self._has_periods else None)
        else:
            column = self.measure(words)
        return top | {"order_by": column} if column else None

    def _grouping(self, words: str) -> Steps | None:
        if label := self.named(words):
            return {"group_by": label}
        if stretch := next((one for one in STRETCHES if one in words.lower()), None):
            column = self.date(words.lower().replace(stretch, ""))
            return {"group_by": column, "per": stretch} if column else None
        return {"group_by": plan.DOCUMENT} if set(terms(words)) <= self.nouns else None

    def _edge(self, words: str) -> str | None:
        """Return the start or end column that the words ask for, where fields give periods such as "May to June"."""
        edge = edge_of(words)
        is_bare = edge and set(terms(words)) - self.nouns - {"date"} <= SYNONYMS[edge]
        return (plan.START if edge == "start" else plan.END) if is_bare and self._has_periods else None

    @cached_property
    def _has_periods(self) -> bool:
        periods = [sheet.value(sheet.set.records[0], plan.PERIOD).period for sheet in self.sheets]
        return 2 * sum(map(bool, periods)) >= len(periods)

    def _the_one(self, labels: Sequence[str]) -> str | None:
        """Return the commonest label, or None where another is as common and means something else."""
        rivals = [one for one in labels[1:] if self.uses[one] == self.uses[labels[0]]]
        are_one = all(self._are_one(labels[0], one) or self.values(one) == self.values(labels[0]) for one in rivals)
        return labels[0] if labels and are_one else None

    def _are_one(self, label: str, other: str) -> bool:
        are_totals = _is_a_total(label, self.nouns) and _is_a_total(other, self.nouns)
        return self.kinds[label] == self.kinds[other] and (are_totals or are_one_label(label, other))


def _is_a_total(label: str, nouns: set[str]) -> bool:
    """Whether it is the document's total: "Amount due" and "Total incl. VAT" are, and "Total tax" is not."""
    label_terms = set(terms(re.sub(r"(?i)\binc(?:l|luding)?\b.*|\(.*", "", label))) - nouns
    return label_terms <= _OF_A_TOTAL | _ANY_PRICE and not label_terms.isdisjoint(terms("total due payable"))
