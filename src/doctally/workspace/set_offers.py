"""The sets that a user may count instead: the likeliest first, and like ones of several documents also together."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from doctally.answer import Alternative
from doctally.events import ignore
from doctally.question import parse_tally
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.sets import SetSummary
from doctally.tally import choose
from doctally.text.terms import line_of, terms
from doctally.text.words import capitalised, fold, plural

ITSELF = "the document itself"


@dataclass(frozen=True)
class SetOffer:
    sets: tuple[SetSummary, ...]  # several are of one title, and each from another document

    @property
    def ids(self) -> list[str]:
        return [one.id for one in self.sets]

    @property
    def key(self) -> str:
        return " ".join(self.ids)

    @property
    def title(self) -> str:
        title = self.sets[0].title
        return "the documents themselves" if title == ITSELF and len(self.sets) > 1 else title


def set_offers(question: str, counted: Sequence[str], corpus: Corpus) -> list[SetOffer]:
    """List all the sets in scope. Those that the answer has, whose ids are `counted`, come first."""
    tally = parse_tally(question) or parse_tally(f"List {question}")
    shares: dict[str, float] = defaultdict(float)
    for choice in choose(tally, corpus, ignore) if tally else []:
        for reading in choice.readings:
            shares[reading.candidate.sheet.set.id] += reading.share
    asked = set(terms(question))

    def standing(one: SetSummary) -> tuple[bool, float, bool, int]:
        shared = asked.intersection(terms(" ".join([one.title, *one.columns])))
        return one.id not in counted, -shares.get(one.id, 0), one.count < 2, -len(shared)

    each = (enumerate(corpus.narrowed([document]).summaries()) for document in corpus.documents.values())
    by_prominence = sorted((pair for ranked in each for pair in ranked), key=lambda pair: pair[0])
    ranked = sorted((one for _, one in by_prominence), key=standing)
    namesakes: dict[str, dict[str, SetSummary]] = defaultdict(dict)
    for one in ranked:
        namesakes[one.title].setdefault(one.document, one)
    offers = []
    for one in ranked:
        if len(together := namesakes.pop(one.title, {})) > 1:
            offers.append(SetOffer(tuple(together.values())))
        offers.append(SetOffer((one,)))
    return offers


def matching(offers: Sequence[SetOffer], text: str, corpus: Corpus) -> list[SetOffer]:
    """Keep the offers that have all the words in their description, or the whole phrase in one of their names."""
    if not (words := fold(text).split()):
        return list(offers)
    phrase = line_of(text).strip()
    naming = {one for number in corpus.documents for one in _naming(phrase, corpus.catalogue(number))}

    def matches(one: SetSummary) -> bool:
        description = fold(" ".join([one.title, one.document, *one.columns, *one.examples]))
        return one.id in naming or all(word in description for word in words)

    return [offer for offer in offers if any(map(matches, offer.sets))]


def _naming(phrase: str, catalogue: Catalogue) -> list[str]:
    """Find the sets with the phrase in a name. Only those that spread over a block with the phrase are loaded."""
    blocks = catalogue.blocks_with(phrase) if phrase else []
    outlines = enumerate(catalogue.overview.outline) if blocks else []
    near = [at for at, one in outlines if bisect_left(blocks, one.first) < bisect_left(blocks, one.until)]
    return [one.id for one in catalogue.sets(near) if any(f" {phrase} " in line_of(r.name) for r in one.records)]


def described(offer: SetOffer, corpus: Corpus) -> Alternative:
    """Describe an offer by its count, its pages and its first and last names, which tell it from the others."""
    first, count = offer.sets[0], sum(one.count for one in offer.sets)
    if len(offer.sets) > 1:
        names = [name for one in offer.sets for name in one.examples]
        title = offer.title + f", in {plural(len(offer.sets), 'document')}" * (first.title != ITSELF)
        return Alternative(first.id, capitalised(title), count, names[:3] + names[3:][-1:])
    opened = corpus.set_with_id(first.id)
    records = opened[1].records if opened else []
    pages = sorted({page for record in records if (page := record.places[0].page)})
    title = offer.title + f", in {first.document}" * (len(corpus.documents) > 1)
    return Alternative(first.id, capitalised(title), count, first.examples + [r.name for r in records[3:][-1:]], pages)
