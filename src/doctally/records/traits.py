"""What speaks for or against a series whatever is asked: how regular, how complete and how prominent it is."""

import math
import re
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean

from doctally.features import Features
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Member, Series
from doctally.records.model import IN_A_SENTENCE
from doctally.records.numbering import ordinals_of
from doctally.records.siblings import STOCK_SECTION, alternates, look_of
from doctally.text.dates import find_dates

_CLAUSE = re.compile(r"(?i)(?:which|that|who|it|they|we|he|she|this|as|but|if|when|to|in|with|for|is|are|will)\b")
_CODE = re.compile(r"[=;{}<>_\\]|\w\(|://")


def traits_of(series: Series) -> Features:
    """Compute the features of a series for the ranker. Most are 0, and those are left out."""
    shapes = ["items" if shape == "options" else shape for shape in (series.shape, *series.found_as - {series.shape})]
    found_as = [f"shape: {shapes[0]}", *(f"also {shape}" for shape in shapes[1:])]
    found_as += [f"selection: {series.selection}"] * bool(series.selection)
    traits = {**_extent(series), **_regularity(series), **_names(series), **_contents(series)}
    return {name: round(float(value), 3) for name, value in traits.items() if value} | dict.fromkeys(found_as, 1)


def _share(series: Series, test: Callable[[Member], object]) -> float:
    return len(list(filter(test, series.sample))) / len(series.sample)


def _block(member: Member) -> Block:
    return member.tree.blocks[member.block]


def _extent(series: Series) -> Features:
    tree, members, size = series.tree, series.members, len(series.members)
    spans = {(member.block, member.end) for member in members if not member.quote}
    covered = sum(tree.share(*span) for span in spans)
    holder = next((holder for holder in series.holders if tree.title(holder)), None)
    start, end = (0, len(tree.blocks)) if holder is None else (holder + 1, tree.ends[holder])
    steps = fmean(len(tree.titles_over(member.block)) for member in series.sample) - len(series.titles)
    return {
        "size": math.log(min(size, 30)),
        "alone": size == 1,
        "a pair": size == 2,
        "covers the document": math.sqrt(min(covered, 1)),
        "covers its section": min(covered / (tree.share(start, end) or 1), 1),
        "opens its section": tree.share(start, max(members[0].block, start)) <= 0.15 * tree.share(start, end),
        "depth": min(len(series.titles), 5) / 5,
        "steps below its title": min(steps, 3),
        "in several places": bool(series.parts),
        "in many places": math.log(len(series.parts) or 1),
        "parts of one title": len({part.introduction or part.title for part in series.parts}) == 1,
        "goes on in its section": any(whole.title == series.title for whole in series.wholes),
        "has a larger version": bool(series.larger),
        "has a larger version in one style": any(_is_one_style(other) for other in series.larger),
        "has a larger version, numbered without a gap": any(_is_gapless(other) for other in series.larger),
        "has its like elsewhere": bool(series.wholes),
        "has an introduction": series.introduction.endswith(":"),
        "read from a picture": _share(series, lambda member: _block(member).pictured),
    }


def _regularity(series: Series) -> Features:
    members, sample = series.members, series.sample
    ordinals = _ordinals(series)
    restarts = [1 in numbers.values() for numbers in ordinals]
    return {
        "numbered": fmean(map(bool, ordinals)),
        "numbered without a gap": _is_gapless(series),
        "numbered within": any("." in way for way in ordinals[0]),
        "numbering restarts": all(ordinals) and any(restarts[1:]),
        "numbering is broken": any(ordinals) and not all(map(max, restarts, [False, *_steps(ordinals)])),
        "repeated names": 1 - len({member.key for member in members}) / len(members),
        "names open alike": len({member.key[0] for member in members}) == 1 < len({m.key for m in members}),
        "uneven depth": _are_blocks(series) and len({len(series.tree.titles_over(m.block)) for m in sample}) > 1,
        "uneven styles": not _is_one_style(series),
        "uneven lengths": _unevenness([len(member.text) for member in sample]),
        "uneven fields": len({bool(member.fields) for member in sample}) > 1,
        "uneven contents": len({member.end > member.block + 1 for member in sample}) > 1,
        "uneven case": len({member.name[:1].isupper() for member in sample}) > 1,
        "uneven punctuation": len({cues.ends_sentence(_block(member).text) for member in sample}) > 1,
        "alternates": series.shape in ("lines", "paragraphs") and alternates(members),
    }


def _are_blocks(series: Series) -> bool:
    return series.members[0].described and not series.members[0].quote and series.shape != "headers"


def _is_one_style(series: Series) -> bool:
    if series.shape == "coded":  # its codes make it one, however its members are set
        return True
    return not _are_blocks(series) or len({look_of(_block(member)) for member in series.members}) == 1


def _ordinals(series: Series) -> list[dict[str, int]]:
    has_ordinals = _are_blocks(series) and series.shape != "coded"
    return [ordinals_of(_block(member)) for member in series.members] if has_ordinals else [{}]


def _steps(ordinals: list[dict[str, int]]) -> list[bool]:
    """Tell for each member but the first whether it has the next number."""
    return [any(after.get(way) == value + 1 for way, value in before.items()) for before, after in pairwise(ordinals)]


def _is_gapless(series: Series) -> bool:
    ordinals = _ordinals(series)
    return len(ordinals) > 1 and 1 in ordinals[0].values() and all(_steps(ordinals))


def _unevenness(sizes: list[int]) -> float:
    mean = fmean(sizes)  # pstdev works in exact fractions, which is slow
    return min(math.sqrt(fmean([(size - mean) ** 2 for size in sizes])) / (mean or 1), 1.5)


def _names(series: Series) -> Features:
    lengths = [len(member.name.split()) for member in series.sample]
    unevenness = _unevenness(lengths)
    in_a_sentence = series.shape in IN_A_SENTENCE
    return {
        "long names": fmean(length > 12 for length in lengths),
        "uneven names": unevenness,
        "uneven names in a sentence": unevenness * in_a_sentence,
        "clauses for names": in_a_sentence and any(_CLAUSE.match(member.name) for member in series.sample),
        "names in lower case": _share(series, lambda member: member.name[:1].islower()),
        "stock section names": _share(series, lambda member: STOCK_SECTION.fullmatch(member.name)),
        "names are dates or figures": _share(
            series, lambda member: cues.is_figure(member.name) or any(find_dates(member.name[:14]))
        ),
        "names are code": _share(series, lambda member: _CODE.search(member.name)),
        "names are labels": _share(series, lambda m: not m.quote and _block(m).text.endswith(":")),
        "names recur as labels": _share(series, _is_a_recurring_label),
        "some name rests on the recogniser": not all(member.vouched for member in series.members),
        "names rest on the recogniser": _share(series, lambda member: not member.vouched),
    }


def _is_a_recurring_label(member: Member) -> bool:
    label, _ = member.tree.rows_as_fields.get(member.block, ("", ""))
    return member.tree.labels[member.name] > 2 or member.name == label


def _contents(series: Series) -> Features:
    tree = series.tree

    def kinds_in(member: Member) -> list[str]:
        return [tree.blocks[child].kind for child in tree.children.get(member.block, ()) if not member.quote]

    return {
        "has fields": min(len(series.labels), 3) / 3 * (series.shape not in ("rows", "column", "cells", "entities")),
        "has recurring labels": min(len(series.marks), 3) / 3,
        "holds text": _share(series, lambda member: "paragraph" in kinds_in(member)),
        "holds lists": _share(series, lambda member: {"item", "table"} & set(kinds_in(member))),
        "holds headings": _share(series, lambda member: kinds_in(member).count("heading") > 1),
        "empty headings": _share(series, lambda m: _block(m).kind == "heading" and m.end <= m.block + 1),
        "fields of one record": series.shape in ("fields", "values", "items", "headings")
        and any(len(whole.members) > 1.5 * len({m.key for m in whole.members}) for whole in series.wholes[-1:]),
    }
