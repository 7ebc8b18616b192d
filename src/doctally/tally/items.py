"""From the members of chosen series to a tally's items."""

from collections import Counter
from collections.abc import Sequence

from doctally.answer import Citation, Item
from doctally.store.corpus import Corpus
from doctally.tally.choice import Choice
from doctally.tally.members import Member

Place = tuple[int, Member]  # a member, with its document


def gathered(choices: Sequence[Choice]) -> list[list[Place]]:
    """Each item once, with the members that it is made of. Rows of one name in one document stay apart."""
    items: dict[tuple[tuple[str, ...], int], list[Place]] = {}
    for choice in sorted(choices, key=lambda choice: choice.search.document):
        candidate, seen = choice.best, Counter[tuple[str, ...]]()
        for member in (candidate.series.members[index] for index in sorted(candidate.filter.kept)):
            seen[member.key] += not candidate.distinct
            items.setdefault((member.key, max(seen[member.key], 1)), []).append((choice.search.document, member))
    return list(items.values())


def with_repeats(places: Sequence[Place]) -> list[Place]:
    return [(document, own) for document, member in places for own in (member, *member.others)]


def item_of(places: Sequence[Place], corpus: Corpus) -> Item:
    places = with_repeats(places)
    first = places[0][1]
    evidence: dict[tuple[str, int | None], Citation] = {}
    for document, member in places:
        page = member.tree.blocks[member.block].page
        if (key := (corpus.documents[document].name, page)) not in evidence:
            evidence[key] = corpus.cite(document, member.block, *member.evidence)
    aliases = dict.fromkeys(name for _, member in places for name in (member.name, *member.aliases))
    fields = {label: value for label, value in first.fields.items() if value != first.name and first.described}
    return Item(first.name, [alias for alias in aliases if alias != first.name], fields, list(evidence.values()))
