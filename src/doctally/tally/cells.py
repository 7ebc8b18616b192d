"""The typed value of one record in one column, a field of its own or a built-in one."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property

from doctally.records import Record, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.tally import plan
from doctally.text.amounts import Amount, amounts_in, currency_of
from doctally.text.dates import Day, Period, days_in, period_of, spans_in
from doctally.text.terms import edge_of
from doctally.text.values import MAX_TEXT, Style, Value, period_of_rate, style_in_row, value_of

_SPAN = re.compile(r"(?i)timeline|duration|period|schedule|dates?\b|term|when")


@dataclass(eq=False)
class Sheet:
    """A set, ready to be read cell by cell."""

    set: RecordSet
    catalogue: Catalogue
    renamed: dict[str, str] = field(default_factory=dict)  # its own names for a plan's columns
    other_way: bool = False  # what a column leaves in doubt is read the less likely way
    held: dict[str, bool] = field(default_factory=dict)  # the phrases that the planner has looked for in it
    passages_read: int = 0  # where Chroma's filter chose them
    _smallest: dict[str, Decimal] = field(default_factory=dict)
    _values: dict[tuple[Record, str], Value] = field(default_factory=dict)

    @property
    def document(self) -> str:
        return self.catalogue.document.name

    def label(self, column: str) -> str:
        return self.renamed.get(column, column)

    def has(self, column: str) -> bool:
        label = self.label(column)
        return label in plan.BUILT_IN or label in self.set.columns or any(label in r.fields for r in self.set.records)

    def style(self, column: str) -> Style:
        style = self.set.columns.get(self.label(column), self._plain_style)
        return style.other_way() if self.other_way else style

    @cached_property
    def _plain_style(self) -> Style:
        convention = self.catalogue.overview.convention
        return Style(comma_decimal=bool(convention.comma_decimal), day_first=bool(convention.day_first))

    def style_in(self, record: Record, column: str) -> Style:
        style = self.style(column)
        return style_in_row(record.name, style) if self.set.shape == "rows" else style

    def text(self, record: Record, column: str) -> str:
        label = self.label(column)
        if label == plan.NAME:
            return record.name
        return self.value(record, column).text if label in plan.BUILT_IN else record.fields.get(label, "")

    def value(self, record: Record, column: str) -> Value:
        if (record, column) not in self._values:
            label = self.label(column)
            read = self._built_in if label in plan.BUILT_IN else self._field
            self._values[record, column] = read(record, label)
        return self._values[record, column]

    def smallest(self, column: str) -> Decimal:
        """Return the column's smallest amount other than 0, without its sign."""
        if column not in self._smallest:
            amounts = (self.value(record, column).amount for record in self.set.records)
            self._smallest[column] = min((abs(one.value) for one in amounts if one and one.value), default=Decimal(0))
        return self._smallest[column]

    def amounts_in_cell(self, record: Record, column: str) -> list[Amount]:
        """Its one amount, or each of several that stand side by side, as in "$15k $150k"."""
        value = self.value(record, column)
        if value.amount or self.label(column) in plan.BUILT_IN:
            return [*filter(None, [value.amount])]
        parts = re.split(r"; |(?<=[\dkKmM]) (?=[$€£])", value.text)
        return [*filter(None, (value_of(part, self.style(column)).amount for part in parts))]

    def amounts_in_text(self, record: Record) -> list[Amount]:
        text = self.catalogue.text_of(record)[:MAX_TEXT].removeprefix(self.catalogue.block(record.block).marker)
        return amounts_in(text, self.style(plan.TEXT).comma_decimal)

    def days_in_text(self, record: Record) -> list[Day]:
        """Return the dates in the record's text, or else in the titles over it, as a talk stands under its day."""
        day_first = self.style(plan.TEXT).day_first
        texts = [self.catalogue.text_of(record)[:MAX_TEXT], *record.sections[:2], record.introduction[:60]]
        return next(filter(None, (days_in(text, day_first) for text in texts)), [])

    def _field(self, record: Record, label: str) -> Value:
        style = self.style_in(record, label)
        currency = next((text for name, text in record.fields.items() if "currency" in name.lower()), "")
        if currency and style.kind == "amount":  # one that is not known by name is still not the same as another
            style = replace(style, unit=currency_of(currency) or currency)
        value = value_of(record.fields.get(label, ""), style)
        if value.amount and (period := period_of_rate(value.text)):  # a monthly fee and a yearly one are never added
            return value._replace(amount=Amount(value.amount.value, f"{value.amount.unit} per {period}"))
        return value

    def _built_in(self, record: Record, column: str) -> Value:
        match column:
            case plan.NAME:
                return value_of(record.name, self.style(column))
            case plan.SECTION:
                return Value("".join(record.sections[:1]))
            case plan.DOCUMENT:
                return Value(self.document)
            case plan.TEXT:
                return Value(self.catalogue.text_of(record))
            case plan.PAGE:
                return _number(record.places[0].page)
            case plan.POSITION:
                self._values |= {(one, column): _number(at) for at, one in enumerate(self.set.records, 1)}
                return self._values.get((record, column), Value(""))
            case plan.NUMBER:
                number = re.search(r"\d+(?:\.\d+)?", self.catalogue.text_of(record, 1)[:40])
                return _number(number and number[0])
            case plan.AMOUNT:
                priced = [amount for amount in self.amounts_in_text(record) if amount.is_money]
                return Value(str(priced[0]), priced[0]) if len(priced) == 1 else Value("")
            case plan.DATE:
                days = self.days_in_text(record)
                return _dated(period_of(days) if len(days) <= 2 else None)
            case plan.PERIOD:
                return _dated(self._period(record))
        period = self.value(record, plan.PERIOD).period
        if not period:
            return Value("")
        if column == plan.DURATION:
            return _duration(period)
        day = period.start if column == plan.START else period.end
        return _dated(Period(day, day))

    def _period(self, record: Record) -> Period | None:
        """Return the period that the record gives by a start and an end: in two fields, or as "from … to …"."""
        dated = {label: period for label in record.fields if (period := self.value(record, label).period)}
        starts = [period.start for label, period in dated.items() if edge_of(label) == "start"]
        ends = [period.end for label, period in dated.items() if edge_of(label) == "end"]
        if starts and ends:
            return period_of([starts[0], ends[-1]])
        day_first = self.style(plan.TEXT).day_first
        for label in sorted(dated, key=lambda label: not _SPAN.search(label)):
            if dated[label].start != dated[label].end and (_SPAN.search(label) or spans_in(record.fields[label])):
                return dated[label]
        spans = [] if dated else spans_in(self.catalogue.text_of(record)[:MAX_TEXT], day_first)
        return spans[0] if len(spans) == 1 else None


def _number(number: int | str | None) -> Value:
    return Value(str(number), Amount(Decimal(number))) if number else Value("")


def _dated(period: Period | None) -> Value:
    return Value(str(period or ""), period=period)


def _duration(period: Period) -> Value:
    if not period.start.month:  # two bare years say too little of how long it takes
        return Value("")
    amount = Amount(Decimal(period.days), "days") if period.start.day else Amount(Decimal(period.months), "months")
    return Value(str(amount).removesuffix("s" * (amount.value == 1)), amount)
