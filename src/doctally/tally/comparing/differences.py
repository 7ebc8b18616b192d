"""How two records that are one thing differ: in their name, their section, their values and their sentences."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz

from doctally.answer import Difference
from doctally.reading.blocks import FURNITURE, ROWS
from doctally.records import Place
from doctally.tally.comparing.matching import Thing, without_numbering
from doctally.text.differences import gist, say_the_same, words_beside_values
from doctally.text.values import entries_of
from doctally.text.words import sentence_ranges, words

NAME, SECTION = "Name", "Section"
REWORDED = 45  # the likeness, of 100, from which two sentences are one
_RUNNING_NUMBER = re.compile(r"(?i)#|(?:s[rl]?\.? ?)?no\.?|nr\.?|s/n|item|column 1")


class Found(NamedTuple):
    difference: Difference
    old_place: Place | None
    new_place: Place | None


class Sentence(NamedTuple):
    text: str
    place: Place


def differences(old: Thing, new: Thing, columns: Mapping[str, str], titles: Collection[str]) -> list[Found]:
    """Return how the two differ.

    `columns` gives the newer label for each older one. `titles` are the gists of the sections that both documents have.
    """
    if old.record.is_mention or new.record.is_mention:
        return [*_in_name(old, new)]
    columns = {old_label: label for old_label, label in columns.items() if _may_compare(old, old_label, new, label)}
    of_values = _without_moves([*_in_values(old, new, columns)])
    ours, theirs = sentences_of(old, columns.keys()), sentences_of(new, set(columns.values()))
    of_text = [one for one in _in_sentences(ours, theirs) if not _is_explained(one.difference, of_values)]
    is_titled = new.sheet.catalogue.block(new.record.block).kind == "heading" or not new.record.places[0].until
    return [*(_in_name(old, new) if is_titled else ()), *_in_section(old, new, titles), *of_values, *of_text]


def title_over(thing: Thing) -> str:
    return gist(without_numbering("".join(thing.record.sections[:1])))


def _in_name(old: Thing, new: Thing) -> Iterator[Found]:
    if not say_the_same(old.name, new.name):
        yield Found(Difference(NAME, old.record.name, new.record.name), old.record.places[0], new.record.places[0])


def _in_section(old: Thing, new: Thing, titles: Collection[str]) -> Iterator[Found]:
    """A move from "Planned" to "Finished". Where neither title is in both documents, the section was only renamed."""
    ours, theirs = title_over(old), title_over(new)
    if ours and theirs and ours != theirs and (ours in titles or theirs in titles):
        moved = Difference(SECTION, old.record.sections[0], new.record.sections[0])
        yield Found(moved, old.record.places[0], new.record.places[0])


def _in_values(old: Thing, new: Thing, columns: Mapping[str, str]) -> Iterator[Found]:
    for old_label, label in columns.items():
        ours, theirs = old.record.fields.get(old_label, ""), new.record.fields.get(label, "")
        is_renumbered = _RUNNING_NUMBER.fullmatch(label) and re.fullmatch(r"[\d.]{2,8}", ours + theirs)
        if (ours or theirs) and not is_renumbered and not _are_equal(old, old_label, new, label):
            yield Found(Difference(label, ours, theirs), _place_of(old, old_label), _place_of(new, label))


def _may_compare(old: Thing, old_label: str, new: Thing, label: str) -> bool:
    """Whether the column can be compared. It cannot where one document's "Label: value" line was read as prose."""
    lacking = [(thing, name) for thing, name in ((old, old_label), (new, label)) if name not in thing.record.fields]
    return len(lacking) != 1 or not any(
        f"{name}:" in one.text for thing, name in lacking for one in sentences_of(thing)
    )


def _without_moves(found: Sequence[Found]) -> list[Found]:
    """A row that has moved to another table may have the same value under a like header."""
    gone = {one.difference.old: one.difference.column for one in found if not one.difference.new}
    come = {one.difference.new: one.difference.column for one in found if not one.difference.old}
    moved = [{gone[cell], come[cell]} for cell in gone.keys() & come.keys() if _is_part(gone[cell], come[cell])]
    return [one for one in found if not any(one.difference.column in labels for labels in moved)]


def _is_part(label: str, other: str) -> bool:
    return {*words(label)} < {*words(other)} or {*words(other)} < {*words(label)}


def _are_equal(old: Thing, old_label: str, new: Thing, label: str) -> bool:
    ours, theirs = old.record.fields.get(old_label, ""), new.record.fields.get(label, "")
    styles = old.sheet.style(old_label), new.sheet.style(label)
    if ours == theirs and styles[0].factor == styles[1].factor:
        return True
    before, after = old.sheet.value(old.record, old_label), new.sheet.value(new.record, label)
    has_same_words = words_beside_values(ours) == words_beside_values(theirs)
    if before.amount and after.amount and any(style.kind == "amount" for style in styles):
        units = {before.amount.unit, after.amount.unit} - {""}
        return before.amount.value == after.amount.value and len(units) < 2 and has_same_words
    if before.period and before.period == after.period and has_same_words and styles[1].kind == "date":
        return not re.search(r"\d:\d\d", ours + theirs) or say_the_same(ours, theirs)  # a period has no time of day
    if before.tick is not None and before.tick == after.tick:
        return True
    return say_the_same(ours, theirs) or sorted(map(gist, entries_of(ours))) == sorted(map(gist, entries_of(theirs)))


def _place_of(thing: Thing, label: str) -> Place:
    """The line or the row that gives the value."""
    value, catalogue = thing.record.fields.get(label, ""), thing.sheet.catalogue
    holding = [
        (block.label.casefold() != label.casefold(), Place(at, 0, len(block.text), 0, block.page))
        for place in thing.record.places
        for at in range(place.block, place.until)
        if value and value[:60] in (block := catalogue.block(at)).text
    ]
    return min(holding)[1] if holding else thing.record.places[0]


def sentences_of(thing: Thing, labels: Collection[str] = ()) -> list[Sentence]:
    """Return the sentences of its running text, without its heading, its numbering and these columns' lines."""
    catalogue, found = thing.sheet.catalogue, list[Sentence]()
    compared = {label.casefold() for label in thing.record.fields if label in labels}
    spans = (place for place in thing.record.places if catalogue.block(place.block).kind not in ROWS)
    is_skipped = False
    for at in sorted({at for place in spans for at in range(place.block, place.until)}):
        block = catalogue.block(at)
        if block.kind in FURNITURE or (block.continues and is_skipped):
            continue
        is_first = at == thing.record.block
        if is_skipped := (block.kind == "heading" if is_first else block.label.casefold() in compared):
            continue
        offset = len(block.text) - len(without_numbering(block.text.removeprefix(block.marker).lstrip()))
        for start, end in sentence_ranges(block.text[offset:]):
            text = block.text[offset + start : offset + end].strip()
            if block.continues and not start and found and not re.search(r"[.!?]\W*$", found[-1].text):
                found[-1] = found[-1]._replace(text=f"{found[-1].text} {text}")
            elif gist(text):
                found.append(Sentence(text, Place(at, offset + start, offset + end, 0, block.page)))
    return found


def _in_sentences(olds: Sequence[Sentence], news: Sequence[Sentence]) -> Iterator[Found]:
    """Yield the sentences that were added, dropped or reworded. Their order does not matter."""
    olds, news = _lacking_in(news, olds), _lacking_in(olds, news)
    if gist(" ".join(one.text for one in olds)) == gist(" ".join(one.text for one in news)):
        return  # the same words, parted into other sentences or lines
    ours, theirs = ({one: words(one.text) for one in side} for side in (olds, news))
    scored = [
        (score, new, old) for old in olds for new in news if (score := fuzz.ratio(ours[old], theirs[new])) >= REWORDED
    ]
    pairs: dict[Sentence, Sentence] = {}
    for _, new, old in sorted(scored, key=lambda one: -one[0]):
        if new not in pairs and ours.pop(old, None) is not None:
            pairs[new] = old
    for new in news:
        if new not in pairs:
            yield Found(Difference("", "", new.text), None, new.place)
        elif not say_the_same(pairs[new].text, new.text):
            yield Found(Difference("", pairs[new].text, new.text), pairs[new].place, new.place)
    yield from (Found(Difference("", old.text, ""), old.place, None) for old in ours)


def _lacking_in(others: Sequence[Sentence], sentences: Sequence[Sentence]) -> list[Sentence]:
    spare, lacking = Counter(gist(one.text) for one in others), []
    for sentence in sentences:
        spare[gist(sentence.text)] -= 1
        if spare[gist(sentence.text)] < 0:
            lacking.append(sentence)
    return lacking


def _is_explained(reworded: Difference, of_values: Sequence[Found]) -> bool:
    """A line such as "Lift – Lead: Ann; Budget: $5" differs only in the values that are reported anyway."""
    text = reworded.old
    for one in (found.difference for found in of_values):
        if given := re.search(rf"(?i){re.escape(one.column)}\W+({re.escape(one.old)})", text):
            text = text[: given.start(1)] + one.new + text[given.end(1) :]
    return bool(reworded.old) and say_the_same(text, reworded.new)
