"""What may be done with the rows that a filter leaves: count, add up, group, pick or show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from doctally.features import Features
from doctally.question import SUPERLATIVE_CUES, TableQuestion
from doctally.tally.plan import POSITION, Compute, Occurs, Operation
from doctally.tally.tables.table import Column, Span, Table
from doctally.text.terms import is_plural, terms

Kind = Literal[
    "count", "distinct", "sum", "average", "share", "range", "cell", "list",
    "pick", "peak", "end", "commonest", "best group", "groups",
]  # fmt: skip
OF_AMOUNTS: tuple[Kind, ...] = ("sum", "average", "pick", "peak")
FEW_NAMESAKES = 0.3  # of the rows
_LOW_IS_TOP = frozenset(terms("rank ranking position pos place seed time finish priority"))
_PERIODS = {"month": "month", "quarter": "quarter", "year": "year", "annual": "year"}


@dataclass
class Step:
    kind: Kind
    keys: dict[str, Any]  # of a plan
    columns: list[Column]
    span: Span  # the words that name its columns
    features: Features

    @property
    def op(self) -> Operation | None:
        return self.keys["compute"].op if "compute" in self.keys else None


def steps_of(table: Table) -> Iterator[Step]:
    """Yield the steps that the question has a cue for."""
    steps = _all_steps(table)
    return (step for step in steps if step.kind in OF_AMOUNTS) if table.serves_only_figures else steps


def _all_steps(table: Table) -> Iterator[Step]:
    question = table.question
    asks_for_a_figure = question.opening in ("how many", "how much", "number of", "how often")
    if question.opening not in ("which", "who", "whose", "when", "where"):
        yield from _figures(table)
        if "count" in question.cues or ("total" in question.cues and not _wants_a_sum(question)):
            yield from _counts(table)
    if question.asks_for_an_extreme:
        yield from _extremes(table)
    yield from _frequent_values(table)
    if "group" in question.cues:
        yield from _groups(table)
    for column in table.columns if not asks_for_a_figure else []:
        if (column.hinted_by or column.names_rows or column in _naming(table)) and not column.only_describes_the_things:
            yield _step(table, "list", {"name": column}, **_listing(column))
    for column in table.columns:
        if column.kind != "text" or not asks_for_a_figure:
            yield _step(table, "cell", {"cell": column}, show=(column.label,))


def _wants_a_sum(question: TableQuestion) -> bool:
    """Whether "total" must mean a sum, as with a cost or "add up to". "The total of the teams" may be their number."""
    cued = {question.words[at] for at in question.cues["total"]}
    return bool(question.of_money or cued & {"much", "up", "to"})


def _step(table: Table, kind: Kind, roles: dict[str, Column], **keys: Any) -> Step:
    question = table.question
    features = {kind: 1.0, f"{kind} for {question.opening}": 1, f"{kind} for several": question.wants_several}
    features |= {f"{kind} with the cue {cue}": 1 for cue in question.cues}
    features |= {f"{kind} ~ {term}": 1 for term in question.terms}
    features |= table.traits | {f"{kind} where money is asked for": bool(question.of_money)}
    for role, column in roles.items():
        features |= column.as_the(role if role in ("name", "order", "group", "measure") else f"{role} column")
    columns = list(roles.values())
    if len(columns) == 2 and columns[0].hinted_by and columns[0].hinted_by == columns[1].hinted_by:
        features["one word names both columns"] = 1
    span = Span().union(*(column.hinted_by for column in columns))
    if "compute" in keys and keys["compute"].op == "share":
        span |= Span(question.cues.get("rate", []))
    if keys.get("per"):
        span |= Span(question.cues["period"])
        features[f"{kind} per period"] = 1
    if kind in ("count", "commonest") and any(column.is_a_quantity for column in table.columns):
        features[f"{kind} beside a quantity, of {'things' if keys['noun'] else 'nothing'}"] = 1
    if "descending" in keys:
        features |= _direction_features(question, kind, roles.get("order") or roles.get("measure"), keys["descending"])
    return Step(kind, keys | {"noun": keys.get("noun") or table.noun}, columns, span, features)


def _direction_features(question: TableQuestion, kind: Kind, order: Column | None, descending: bool) -> Features:
    """Pair each superlative with the direction of the order, since the best rank is low and the best score high."""
    features: Features = {}
    direction = "down" if descending else "up"
    for word in _superlatives(question):
        features[f"{word} goes {direction}"] = 1
        features[f"{word} goes {direction} in {order.kind if order else kind}"] = 1
        if order and "counts up" in order.traits:
            features[f"{word} goes {direction} in a ranking"] = 1
        features |= {f"{word} ~ {direction} ~ {term}": 1 for term in (order.terms[:3] if order else [])}
    return features


def _superlatives(question: TableQuestion) -> list[str]:
    return [question.words[at] for cue in (*SUPERLATIVE_CUES, "negative") for at in question.cues.get(cue, [])]


def _noun(question: TableQuestion, places: list[int]) -> str:
    """What the answer calls its items, if these words say."""
    return question.typed(places) if places and is_plural(question.words[places[-1]]) else ""


def _listing(column: Column) -> dict[str, Any]:
    """A value is listed once. But two rows that happen to have one name are still two."""
    question = column.table.question
    are_the_rows = column.names_rows and column.traits.get("repeats", 0) < FEW_NAMESAKES
    noun = _noun(question, question.noun) or ("" if are_the_rows else "values")
    if not question.wants_several or question.opening in ("when", "where"):  # whose noun is not what is asked for
        return {"name": column.label, "distinct": not are_the_rows, "show": (column.label,)}
    return {"noun": noun} | ({} if are_the_rows else {"name": column.label, "distinct": True})


def _counts(table: Table) -> Iterator[Step]:
    question, noun = table.question, _noun(table.question, table.question.noun)
    others = [column for column in table.columns if not column.only_describes_the_things]
    named = [column for column in others if not column.hinted_by.isdisjoint(question.noun[-1:])]
    meant = next((column for column in named if column.kind != "amount"), None)
    name = meant.label if meant and not meant.names_rows else None  # the rows go by what the noun means
    rows = _step(table, "count", {"counted": meant} if meant else {}, noun=noun, name=name)
    rows.features[f"count: the noun is {'no column' if not named else f'a column of {named[0].kind}'}"] = 1
    yield rows
    for column in others:
        if column.repeats and (column.hinted_by or column.names_rows or "distinct" in question.cues):
            yield _step(
                table, "distinct", {"distinct": column}, noun=noun or "values", name=column.label, distinct=True
            )


def _frequent_values(table: Table) -> Iterator[Step]:
    """ "Customers with more than 3 orders" bounds the number of rows that each value has."""
    question = table.question
    kind: Kind = "distinct" if "count" in question.cues else "list"
    for comparison, span in table.bounds_on_rows:
        occurs = Occurs(op=comparison.op, value=int(comparison.values[0]))
        for column in (one for one in table.columns if one.repeats and one.hinted_by.intersection(question.noun)):
            role, noun = "distinct" if kind == "distinct" else "name", _noun(question, question.noun) or "values"
            step = _step(table, kind, {role: column}, noun=noun, name=column.label, distinct=True, occurs=occurs)
            step.span |= span
            step.features["bounds the rows of each value"] = 1
            yield step


def _figures(table: Table) -> Iterator[Step]:
    question, cues = table.question, table.question.cues
    for column in (column for column in table.columns if column.is_a_measure):
        is_bare = not question.computes and bool(column.named_by) and column.adds_up  # "the revenue in March"
        allowed: list[tuple[Kind, Operation, bool]] = [
            ("sum", "sum", "total" in cues or "count" in cues or is_bare),
            ("average", _middle(question), "average" in cues),
            ("share", "share", "share" in cues),
            ("range", "range", "difference" in cues),
        ]
        for kind, op in ((kind, op) for kind, op, is_allowed in allowed if is_allowed):
            role = "summed" if kind == "sum" else "measure"
            yield _step(table, kind, {role: column}, compute=Compute(op=op, column=column.label))
    if _wants_a_share(table):
        step = _step(table, "share", {}, compute=Compute(op="share"), noun=_noun(question, question.after("share")))
        step.features["share of the count"] = 1
        yield step


def _middle(question: TableQuestion) -> Operation:
    return "median" if "median" in question.words else "average"


def _wants_a_share(table: Table) -> bool:
    cues = table.question.cues
    return "share" in cues or not table.in_headers.issuperset(cues.get("rate", []))


def _naming(table: Table) -> list[Column]:
    """The columns that may hold what "which" or "who" asks for."""
    question = table.question
    named = [column for column in table.columns if not column.named_by.isdisjoint(question.noun)]
    if any(column.kind != "amount" for column in named):
        return [column for column in table.columns if column.hinted_by or column.names_rows]
    return [column for column in table.columns if column.kind != "amount" or column.hinted_by or not column.position]


def _extremes(table: Table) -> Iterator[Step]:
    question, cues = table.question, table.question.cues
    is_open = "extreme" in cues or "negative" in cues  # the best rank is the smallest, and so is the largest loss
    ordered = [one for one in table.columns if one.kind in ("amount", "date", "digits") or one.has_amounts]
    ordered = [one for one in ordered if one.hinted_by or not any(o.fit >= 1 and o.has_amounts for o in ordered)] + [
        one for one in ordered if not one.hinted_by and one.kind == "date"
    ]
    for descending in [way for way in (True, False) if is_open or ("most" if way else "least") in cues]:
        if _ranks_by_size(table, ordered) and descending != ("top" in question.words):
            continue
        first = {"descending": descending, "limit": question.limit}
        for order in dict.fromkeys(ordered):
            yield _step(table, "peak", {"peak": order}, order_by=order.label, **first)
            for name in (name for name in _naming(table) if name is not order):
                yield _step(
                    table, "pick", {"order": order, "name": name}, order_by=order.label, name=name.label, **first
                )
        for name in _naming(table) if {"first", "last", "top", "bottom"}.intersection(question.words) else []:
            yield _step(table, "end", {"name": name}, order_by=POSITION, name=name.label, **first)
        noun = _noun(question, question.after(*SUPERLATIVE_CUES)[-1:])
        for group, by in _groupings(table, _naming(table)):
            yield _step(table, "commonest", {"group": group}, noun=noun, **by, **first)
            for roles, compute in _measures(table, group):
                yield _step(table, "best group", roles, compute=compute, **by, **first)


def _ranks_by_size(table: Table, ordered: list[Column]) -> bool:
    """ "The top 2 by value" have the largest. Only by a rank, a time or the like may the top be the smallest."""
    said = set(_superlatives(table.question))
    named = [column for column in ordered if column.hinted_by]
    are_sizes = all(
        c.kind == "amount" and "counts up" not in c.traits and _LOW_IS_TOP.isdisjoint(c.terms) for c in named
    )
    return said in ({"top"}, {"bottom"}) and bool(named) and are_sizes


def _groups(table: Table) -> Iterator[Step]:
    question, cues = table.question, table.question.cues
    named = [*question.after("group"), *(at for at in cues["group"] if at not in table.in_headers)]
    is_down = "least" not in cues and "lowest" not in question.words
    peak: list[Operation] = ["max" if is_down else "min"] if question.asks_for_an_extreme else []
    is_by_period = not set(named).isdisjoint(question.cues.get("period", []))
    for group, by in _groupings(table, [column for column in table.columns if column.hinted_by.intersection(named)]):
        if "per" not in by or is_by_period:
            yield _step(table, "groups", {"group": group}, noun=_noun(question, question.noun), **by)
            for roles, compute in _measures(table, group, *peak):
                step = _step(table, "groups", roles, compute=compute, **by)
                step.features[f"groups with a measure, for {question.opening}"] = 1
                yield step


def _groupings(table: Table, columns: list[Column]) -> Iterator[tuple[Column, dict[str, str]]]:
    question = table.question
    yield from ((column, {"group_by": column.label}) for column in columns if column.repeats)
    words = [question.words[at] for at in question.cues.get("period", [])]
    for per in dict.fromkeys(per for start, per in _PERIODS.items() for word in words if word.startswith(start)):
        for column in table.columns:
            if column.has_months:
                yield column, {"group_by": column.label, "per": per}


def _measures(table: Table, group: Column, *further: Operation) -> Iterator[tuple[dict[str, Column], Compute]]:
    """What may be computed for each group, with the columns in their roles."""
    question = table.question
    ops: list[Operation] = [_middle(question) if "average" in question.cues else "sum", *further]
    if "share" in question.cues:
        ops.append("share")
    for column in (column for column in table.columns if column.is_a_measure and column is not group):
        yield from (({"group": group, "measure": column}, Compute(op=op, column=column.label)) for op in ops)
    if _wants_a_share(table):
        yield {"group": group}, Compute(op="share")
