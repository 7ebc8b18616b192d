"""The conditions that a question's words may put on a table, alone and together."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, pairwise, permutations
from typing import Any

from doctally.features import Features, weigh
from doctally.question import AUXILIARIES, TableQuestion, term_of
from doctally.tally.plan import POSITION, Condition, one_or_all
from doctally.tally.tables.table import Column, Rows, Span, Table, terms_in
from doctally.text.terms import terms
from doctally.text.words import STOP_WORDS, words

MOST_SINGLE = 9
MOST_FILTERS = 14
MOST_CONDITIONS = 4
MOST_VALUES = 200  # of a column that sorts its rows into kinds
NEAR = 3  # words
_ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "once": "1", "twice": "2"}
_VERBS = AUXILIARIES | {"come", "comes", "came", "go", "goes", "went"}
_LISTS_SEVERAL = re.compile(r"[,;/&(]| and ")


@dataclass
class Filter:
    where: tuple[Condition, ...]
    rows: Rows
    span: Span  # the words that give its values
    headers: Span  # and those that name its columns
    features: Features
    parts: Sequence["Filter"] = ()  # that it joins, in the question's order

    @property
    def names_a_row(self) -> bool:
        """Whether it picks one row by name, which leaves nothing to rank or group. A bound may do so by chance."""
        return len(self.rows) < 2 and self.features.keys().isdisjoint(("filter: repeats", "compared", "dated"))


def part_of_a_share(question: TableQuestion, one: Filter) -> tuple[str, ...]:
    """The columns of the conditions that a share asks about. The other conditions say what it is a share of.

    They stand right before the cue ("the win rate in 2025"), or else after the verb ("of the 2025 bids were won").
    """
    cue = min(question.cues.get("share") or question.cues["rate"])
    verb = next((at for at in range(cue, len(question.words)) if question.words[at] in _VERBS), cue)
    before = [part for part in one.parts if cue - 2 <= max(part.span, default=cue) < cue]
    after = [part for part in one.parts if min(part.span, default=0) > verb > cue]
    joined = [part for last, part in pairwise(after) if "and" in question.words[max(last.span) : min(part.span)]]
    return tuple(dict.fromkeys(part.where[0].column for part in before or after[:1] + joined or one.parts[-1:]))


def filters_of(table: Table, weights: Features) -> list[Filter]:
    """Return the likeliest filters, after the one that has no condition."""

    def promise(one: Filter) -> float:
        return 2 * len((one.span | one.headers).intersection(table.question.content)) + weigh(one.features, weights)

    values = _without_shorter([found for column in table.columns for found in _values_in(column)])
    taken = Span().union(*(one.span for one in values))
    values += [found for column in table.columns for found in _shortened(column) if found.span.isdisjoint(taken)]
    single = [*values, *_either(table, values), *_relative_to(table, values), *_between_columns(table)]
    single += [found for column in table.columns for found in (*_bounded(column), *_filled(column))]
    single += [negated for one in single for negated in _negated(table, one)]
    single = sorted(single, key=promise, reverse=True)[:MOST_SINGLE]
    groups = (group for size in range(1, MOST_CONDITIONS + 1) for group in combinations(single, size))
    joined = [_joined(group) for group in groups if _go_together(group)]
    nothing = Filter((), table.everything, Span(), Span(), {})
    return [nothing, *sorted(joined, key=promise, reverse=True)[:MOST_FILTERS]]


def _filter(column: Column, how: str, span: Span, **test: Any) -> Filter:
    condition, question = Condition(column=column.label, **test), column.table.question
    rows = column.meeting(condition)
    distance = min((abs(ours - theirs) for ours in span for theirs in column.hinted_by - span), default=None)
    naming = "not named" if distance is None else "named beside it" if distance <= NEAR else "named far from it"
    features = {f"{how}": 1.0, f"{how}: column {naming}": 1, f"{how}: of {column.kind}": 1}
    features |= {f"filter: {name}": value for name, value in column.traits.items()}
    features |= {
        f"{how}: its words are a header": not span.isdisjoint(column.table.in_headers),
        f"{how}: in the noun": not span.isdisjoint(question.noun),
        f"{how}: of idle words": span.isdisjoint(question.content),
        f"{how}: keeps no row": not rows,
        f"{how}: keeps every row": rows == column.table.everything,
        f"{how}: after a negation": bool(_negations_before(column.table, span)),
    }
    if distance is not None:
        fits = [_fit_beside(other, span) for other in column.table.columns]
        features["filter: another column is named better beside it"] = max(fits) > _fit_beside(column, span)
    if how in ("compared", "dated", "signed") and distance is None:
        features |= {
            f"filter ~ {question.terms[at]} ~ {term}": 1 for at in question.content for term in column.terms[:3]
        }
    return Filter((condition,), rows, span, column.hinted_by - span, {k: v for k, v in features.items() if v})


def _fit_beside(column: Column, span: Span) -> tuple[int, float]:
    """How much of its header stands right before these words, or else right after them."""
    beside = [at for at in column.named_by - span if min(span) - NEAR <= at <= max(span) + NEAR - 1]
    return len(beside), len(beside) / max(len(column.terms), 1)


def _values_in(column: Column) -> Iterator[Filter]:
    """Whole cells that the question quotes, and parts of cells."""
    question = column.table.question
    asked = [_ORDINALS.get(term, term) for term in question.terms]
    may_be_values = ("=",) if column.kind == "date" else ("=", "during")
    compared = {at for bound, span in column.table.bounds if bound.op not in may_be_values for at in span}
    whole, parts = defaultdict[Span, list[str]](list), defaultdict[Span, list[str]](list)
    for text in column.cells if column.kind != "amount" or any(map(str.isdigit, asked)) else []:
        cell = terms_in(re.sub(r"(?<=\d)(?:st|nd|rd|th)$", "", text))
        if set(cell).isdisjoint(asked):
            continue
        spans = [
            Span(range(at, at + len(cell))) for at in range(len(asked)) if tuple(asked[at : at + len(cell)]) == cell
        ]
        if spans := [span for span in spans if span.isdisjoint(compared) and _is_meant(text, span, question)]:
            whole[spans[-1]].append(text)
        elif column.kind != "amount":
            for is_there, run in groupby(question.content, key=lambda at: at not in compared and asked[at] in cell):
                parts[Span(run)] += [text] * is_there
    for span, texts in whole.items():
        yield _filter(column, "number" if texts[0][0].isdigit() else "value", span, value=one_or_all(texts))
    for span, texts in parts.items():
        # "Supported" is not "Partly supported", but it is one of "Supported, tested".
        if texts and (span not in whole or any(map(_LISTS_SEVERAL.search, texts))):
            phrase = question.typed(list(range(min(span), max(span) + 1)))
            forms = {word for text in texts for word in words(text) if term_of(word) == asked[min(span)]}
            others = sorted(form for form in forms if len(span) == 1 and terms(form) != terms(phrase))  # "won"
            value = one_or_all([phrase, *others])
            if terms(phrase) and (found := _containing(column, span, value)).rows:
                found.features["part: share of the cell"] = len(span) / min(len(terms_in(text)) for text in texts)
                yield found


def _containing(column: Column, span: Span, value: str | tuple[str, ...]) -> Filter:
    """The words in a row, or else each by itself: "Acme lamps" are the "Acme desk lamp"."""
    found = _filter(column, "part", span, op="contains", value=value)
    if not found.rows and len(span) > 1:
        apart = [column.table.question.typed([at]) for at in sorted(span.intersection(column.table.question.content))]
        found.where = tuple(Condition(column=column.label, op="contains", value=word) for word in apart)
        found.rows = column.table.everything.intersection(*map(column.meeting, found.where))
        found.features.pop("part: keeps no row")
    return found


def _is_meant(text: str, span: Span, question: TableQuestion) -> bool:
    """A value such as "Total" or "A" needs its capital, or a preposition before it."""
    if text[0].isdigit() or not span.isdisjoint(question.content):
        return True
    is_introduced = question.words[min(span) - 1] in ("from", "by", "for") and not STOP_WORDS.issuperset(words(text))
    return is_introduced or (not text.islower() and bool(re.search(rf"(?<=.)\b{re.escape(text)}\b", question.text)))


def _shortened(column: Column) -> Iterator[Filter]:
    """Where a cell and a word are forms of each other: "W" and "won", "Italy" and "Italian", "UK" and its name."""
    question = column.table.question
    texts = column.texts if column.kind in ("text", "code", "tick") else []
    initials = {text[0] for text in texts if re.match(r"[A-Z](?![\w.&'-])", text)}
    are_initials = len({text[0] for text in texts}) <= 2 * len(initials)
    for at in question.content if texts else []:
        word, term = question.words[at], question.terms[at]
        if are_initials and term[0].upper() in initials and len(term) > 2:
            found = _filter(column, "initial", Span([at]), op="starts_with", value=term[0].upper())
            found.features[f"initial ~ {term}"] = 1
            yield found
        elif column.repeats and (alike := [text for text in texts[:MOST_VALUES] if _is_a_form_of(word, text)]):
            yield _filter(column, "form", Span([at]), value=one_or_all(alike))


def _is_a_form_of(word: str, text: str) -> bool:
    cell = words(text)
    if len(cell) != 1:
        return len(cell) > 1 and word.removesuffix("a") == "".join(one[0] for one in cell if one not in STOP_WORDS)
    root = cell[0][: max(len(cell[0]) - 2, 4)]
    is_derived = word.startswith(root) and bool(re.search(r"(?:an|ans|ese|ish|i)$", word))
    return terms_in(word) != terms_in(text) and (is_derived or word == f"{cell[0]}s")


def _without_shorter(values: list[Filter]) -> list[Filter]:
    """ "Not supported" leaves no room for "Supported" in the same column."""

    def is_beaten(one: Filter, other: Filter) -> bool:
        is_whole = other.where[0].op == "is"
        return (
            one.span < other.span
            and one.where[0].column == other.where[0].column
            and (is_whole or not _is_whole_value(one))
        )

    for one in values:
        if any(one.span < other.span for other in values):
            one.features["filter: its words are part of another value"] = 1
    return [one for one in values if not any(is_beaten(one, other) for other in values)]


def _is_whole_value(one: Filter) -> bool:
    return one.where[0].op == "is"


def _column_of(table: Table, one: Filter) -> Column | None:
    return next((column for column in table.columns if column.label == one.where[0].column), None)


def _either(table: Table, values: Sequence[Filter]) -> Iterator[Filter]:
    """Several values of one column: "in Leeds or York", and also "in Leeds and York"."""
    for column in table.columns:
        named = [one for one in values if one.where[0].column == column.label and one.where[0].op != "starts_with"]
        named = [one for one in named if len(one.where) == 1]
        for group in [*combinations(named[:4], 2), *([named] if len(named) > 2 else [])]:
            span = Span().union(*(one.span for one in group))
            if len(span) == sum(len(one.span) for one in group):
                texts = tuple(value for one in group for value in one.where[0].values)
                found = _filter(
                    column, "either", span, op="is" if all(map(_is_whole_value, group)) else "contains", value=texts
                )
                between = table.question.words[min(span) : max(span)]
                found.features[f"either: joined by {next((w for w in ('or', 'and') if w in between), 'nothing')}"] = 1
                if between.count("or") + between.count("and") or all(map(_is_whole_value, group)):
                    yield found


def _bounded(column: Column) -> Iterator[Filter]:
    question = column.table.question
    for comparison, span in column.table.bounds:
        test = {"op": comparison.op, "value": comparison.value}
        is_year = comparison.about == "amount" and all(re.fullmatch(r"[12],?\d{3}", v) for v in comparison.values)
        if comparison.about == "date" and column.has_dates:
            yield _filter(column, "dated", span, edge=comparison.edge, **test)
        elif comparison.about in ("amount", "number") and (column.has_amounts or (is_year and column.has_dates)):
            yield _filter(column, "compared", span, **test)
        elif comparison.about == "spelling" and column.kind == "text":
            yield _filter(column, "spelled", span, **test)
    for cue, op in (("negative", "<"), ("positive", ">")):
        if cue in question.cues and any(value.amount and value.amount.value < 0 for value in column.sample):
            yield _filter(column, "signed", Span(question.cues[cue]), op=op, value="0")
    for at in question.content if column.has_amounts and column.hinted_by else []:
        is_free = not any(at in bound.span for bound in column.table.bounds)
        if is_free and re.fullmatch(r"\d+(?:\.\d+)?", question.terms[at]) and question.terms[at] not in column.cells:
            yield _filter(column, "equal", Span([at]), op="=", value=question.terms[at])


def _filled(column: Column) -> Iterator[Filter]:
    """Yield the filter for "Which have a warranty?", where some rows have a tick and others nothing or a zero."""
    if column.named_by and len(column.cells) < MOST_VALUES:
        found = _filter(column, "filled", column.named_by, op="filled")
        if found.rows != column.table.everything:
            yield found


def _negations_before(table: Table, span: Span) -> Span:
    """Return the positions of the negations shortly before the span, within its clause."""
    first, question = min(span, default=0), table.question
    near = [at for at in question.cues.get("not", []) if first - NEAR - 2 <= at < first]
    return Span(at for at in near if {"that", "which", "and", "but", "are"}.isdisjoint(question.words[at:first]))


def _negated(table: Table, one: Filter) -> Iterator[Filter]:
    condition, column = one.where[0], _column_of(table, one)
    if column and len(one.where) == 1 and (negations := _negations_before(table, one.span)):
        test = condition.model_dump(exclude={"column"}) | {"negated": True}
        found = _filter(column, "not filled" if condition.op == "filled" else "negated", one.span | negations, **test)
        found.features[f"negated by {table.question.words[max(negations)]}"] = 1
        yield found


def _directions(table: Table) -> Iterator[tuple[int, str]]:
    for cue, op in (("above", ">"), ("below", "<"), ("same", "=")):
        yield from ((at, op) for at in table.question.cues.get(cue, []))


def _between_columns(table: Table) -> Iterator[Filter]:
    """Yield comparisons of two columns, as in "spent more than their budget"."""
    bounded = Span().union(*(bound.span for bound in table.bounds if not bound.comparison.may_describe))
    for at, op in (direction for direction in _directions(table) if direction[0] not in bounded):
        for ours, theirs in permutations([column for column in table.columns if column.kind in ("amount", "date")], 2):
            later = Span(place for place in theirs.hinted_by if place > at)
            if later and ours.kind == theirs.kind:
                found = _filter(ours, "two columns", later | {at}, op=op, other_column=theirs.label)
                first = min(ours.hinted_by - theirs.hinted_by, default=None)
                is_reversed = first is not None and first > min(theirs.hinted_by - ours.hinted_by, default=first)
                found.features |= {"two columns: reversed": is_reversed, "two columns: fit": min(theirs.fit, 1)}
                found.features["two columns: side by side"] = abs(ours.position - theirs.position) == 1
                found.features |= {f"two columns ~ {a} ~ {b}": 1 for a in ours.terms[:3] for b in theirs.terms[:3]}
                yield found


def _relative_to(table: Table, values: Sequence[Filter]) -> Iterator[Filter]:
    """ "Sold more than Leeds" and "listed after Leeds" compare with the one row that is named."""
    for at, op in _directions(table):
        for named in (one for one in values if len(one.rows) == 1 and 0 < min(one.span) - at <= 2 * NEAR):
            (row,), span, word = named.rows, named.span | {at}, table.question.words[at]
            record, sheet = table.rows[row]
            for column in table.columns:
                value = sheet.value(record, column.label)
                bound = value.period if column.kind == "date" else column.hinted_by and value.amount
                if bound and column.kind in ("amount", "date"):
                    found = _filter(column, "relative", span, op=op, value=str(bound))
                    found.features[f"relative: {word} of {column.kind}"] = 1
                    if op == "=":
                        found.where += (named.where[0].model_copy(update={"negated": True}),)
                        found.rows -= named.rows
                    yield found
            if op != "=" and len(table.sheets) == 1:
                later = (op == ">") != (word in ("above", "below", "under", "over"))
                condition = Condition(column=POSITION, op=">" if later else "<", value=str(row + 1))
                rows = Rows(range(row + 1, len(table.rows)) if later else range(row))
                yield Filter((condition,), rows, span, Span(), {"placed": 1, f"placed {word}": 1})


def _go_together(group: Sequence[Filter]) -> bool:
    """No word is used twice, and only bounds may share a column."""
    for one, other in combinations(group, 2):
        are_bounds = all(each.where[0].op not in ("is", "filled") for each in (one, other))
        if one.span & other.span or (one.where[0].column == other.where[0].column and not are_bounds):
            return False
    return True


def _joined(group: Sequence[Filter]) -> Filter:
    group = sorted(group, key=lambda one: min(one.span, default=0))
    features: Features = defaultdict(float, {f"{len(group)} conditions": 1})
    for one in group:
        for name, value in one.features.items():
            features[name] += value
    return Filter(
        tuple(condition for one in group for condition in one.where),
        Rows.intersection(*(one.rows for one in group)),
        Span().union(*(one.span for one in group)),
        Span().union(*(one.headers for one in group)),
        features,
        group,
    )
