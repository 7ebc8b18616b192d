"""Items that stand only in prose. The model reads every chunk; code finds each quote, merges and counts."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from rapidfuzz import fuzz

from doctally.answer import Answer, Caveat, Citation
from doctally.events import Event
from doctally.indexing.chunks import Chunk, Sentence
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches
from doctally.llm.sources import as_passages, source_of
from doctally.llm.writing import CHECKED
from doctally.question import TallyQuestion
from doctally.records import Place, Record, RecordSet, group_names, set_id
from doctally.store.corpus import Corpus
from doctally.tally import (
    Plan,
    Source,
    answer_from,
    run,
)
from doctally.text.words import keywords, page_list, plural, words

SAME_WORDS = 95  # of 100: a quote may differ by a slip, but not in a figure
_MARKED = re.compile(r"(?<= )[A-Z\d]\w*")
_EVENTS = set(keywords("times occasions instances"))


class Sighting(NamedTuple):
    name: str
    citation: Citation
    document: int
    place: Place


def extracted(question: TallyQuestion, corpus: Corpus, assistant: Assistant) -> Answer | None:
    """`not_found` where every passage was read and has none; None where the model failed, and found none."""
    pieces = list(_pieces(question.text, corpus, assistant))
    jobs = [
        scans.Job(piece[0].document, _prompt(question.text, piece, corpus), partial(_is_quoted, piece))
        for piece in pieces
    ]
    passages = plural(sum(map(len, pieces)), "passage")
    scans.agree_on(jobs, f"read all {passages} for {question.noun}", corpus, assistant)
    sightings: list[Sighting] = []
    unread: list[Chunk] = []
    unquoted = 0
    for piece, reply in zip(pieces, scans.replies(jobs, prompts.Extracted, "Reading every passage", corpus, assistant)):
        seen = list(_sightings(reply.items if reply else [], piece, corpus))
        sightings += filter(None, seen)
        unquoted += seen.count(None)
        if not reply:
            unread += piece
        assistant.on_event(Event(f"{plural(len(sightings), 'mention')} found so far"))
    if not sightings:
        if unquoted:
            assistant.model.reject(jobs[0].prompt, "none of its quotes is in the documents")
        text = f"The language model read all {passages}, and found no {question.noun}."
        return None if unread or unquoted else Answer("not_found", text)
    gaps = (
        [f"The language model did not read {_places(unread, corpus)}. Ask again to read only those."] if unread else []
    )
    if unquoted:
        gaps.append(f"{plural(unquoted, 'item')} that it named had no quote that is on the page, and went uncounted.")
    answer = _tally(_merged(sightings, question), question, corpus, is_minimum=bool(gaps))
    answer.warnings += [Caveat("incomplete_scan", gap) for gap in gaps]
    return answer


def _pieces(question: str, corpus: Corpus, assistant: Assistant) -> Iterator[list[Chunk]]:
    # The reply quotes the prompt, so it may be as long.
    room = min(
        scans.room_for_a_batch(prompts.extract(question, []), assistant), assistant.model.connection.reply_tokens
    )
    for document in corpus.documents:
        yield from batches(corpus.chunks_of(document), lambda c: as_passages([source_of(c, corpus)], 10)[0], room)


def _prompt(question: str, piece: Sequence[Chunk], corpus: Corpus) -> prompts.Prompt:
    return prompts.extract(question, as_passages(source_of(chunk, corpus) for chunk in piece))


def _is_quoted(piece: Sequence[Chunk], reply: prompts.Extracted) -> bool:
    return all(_place_of(found, piece) for found in reply.items)


def _quoted(quote: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sentences that the quote stands in."""
    lines, wanted = [f" {' '.join(words(sentence.text))}" for sentence in sentences], f" {' '.join(words(quote))} "
    text = "".join(lines) + " "
    match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=SAME_WORDS)
    if not match or not keywords(quote) or len(wanted) > len(text):
        return []
    touched, start = [], 0
    for sentence, line in zip(sentences, lines):
        overlap = min(match.dest_end, start + len(line)) - max(match.dest_start, start)
        if overlap > min(3, len(line) - 1, len(wanted) - 2):
            touched.append(sentence)
        start += len(line)
    held = {word for sentence in touched for word in words(sentence.text)}
    return touched if held.issuperset(word for word in words(quote) if re.match(r"\d|not?$", word)) else []


def _place_of(
    found: prompts.Found, piece: Sequence[Chunk], used: Sequence[Sentence] = ()
) -> tuple[Chunk, Sentence] | None:
    """None unless the quote is there, and its passage has some of the name's words and all of its capitalised ones."""
    unused = [sentence for chunk in piece for sentence in chunk.sentences if sentence not in used]
    sentences, terms = _quoted(found.quote, unused), set(keywords(found.name))
    if not sentences:
        return None
    best = max(sentences, key=lambda sentence: len(terms & set(keywords(sentence.text))))
    chunk = next(chunk for chunk in piece if best in chunk.sentences)
    held, marked = set(keywords(chunk.text)), set(keywords(" ".join(_MARKED.findall(found.name))))
    return (chunk, best) if terms & held and marked <= held else None


def _sightings(items: Sequence[prompts.Found], piece: Sequence[Chunk], corpus: Corpus) -> Iterator[Sighting | None]:
    """The same name and quote again means the next place that has them, if there is one."""
    used: dict[str, list[Sentence]] = defaultdict(list)
    for found in items:
        quoted = _place_of(found, piece, used[repr(found)]) or _place_of(found, piece)
        if not quoted:
            yield None
            continue
        chunk, sentence = quoted
        used[repr(found)].append(sentence)
        citation = corpus.cite(chunk.document, sentence.block, sentence.start, sentence.end)
        place = Place(sentence.block, sentence.start, sentence.end, 0, citation.page)
        yield Sighting(" ".join(found.name.split())[:190], citation, chunk.document, place)


def _merged(sightings: Sequence[Sighting], question: TallyQuestion) -> list[list[Sighting]]:
    """Only a proper name is one thing wherever it stands: "a flood" in two places may be two floods."""
    keys = group_names({sighting.name for sighting in sightings}, question.kind)
    groups: dict[object, list[Sighting]] = {}
    proper = {
        keys[sighting.name]
        for sighting in sightings
        if question.kind or "distinct" in question.hints or _is_proper(sighting)
    }
    for sighting in sightings:
        is_one = keys[sighting.name] in proper and question.head not in _EVENTS
        place = None if is_one else repr(sighting.citation)
        groups.setdefault((keys[sighting.name], place), []).append(sighting)
    return list(groups.values())


def _is_proper(sighting: Sighting) -> bool:
    """The document gives it a capital or a number, or it is too long to be the same by chance."""
    marked = set(keywords(" ".join(_MARKED.findall(sighting.citation.quote))))
    terms = keywords(sighting.name)
    return len(terms) > 2 or not marked.isdisjoint(terms)


def _tally(things: list[list[Sighting]], question: TallyQuestion, corpus: Corpus, is_minimum: bool) -> Answer:
    """What was found is stored as a set in each document, and counted like any other."""
    records: dict[int, list[Record]] = defaultdict(list)
    for thing in things:
        name, *aliases = sorted(dict.fromkeys(one.name for one in thing), key=lambda name: -len(name))
        for document in dict.fromkeys(one.document for one in thing):
            places = list(dict.fromkeys(one.place for one in thing if one.document == document))
            records[document].append(Record(name, places, aliases=aliases, is_mention=True))
    title, sources = f"{question.noun} that the language model found in the text, each with a quote", []
    for document, found in records.items():
        identity = set_id(corpus.documents[document].digest, title, [(record.name, record.places) for record in found])
        corpus.keep_set(document, RecordSet("extracted", title, found, id=identity))
        sources.append(Source(id=identity))
    answer = answer_from(run(Plan(sets=tuple(sources), noun=question.noun), corpus), is_minimum)
    message = "The language model found these in running text, and may have erred or missed some. Check the quotes."
    if repeated := [thing[0].name for thing in things if len({(one.document, one.place) for one in thing}) > 1]:
        message += f" Counted once, though found in several places: {'; '.join(repeated[:8])}."
    answer.warnings.insert(0, Caveat("model_judged", message))
    answer.confidence = CHECKED
    return answer


def _places(chunks: Sequence[Chunk], corpus: Corpus) -> str:
    places = []
    for number, document in corpus.documents.items():
        pages = [corpus.blocks(number)[s.block].page for c in chunks if c.document == number for s in c.sentences]
        if pages:
            places.append(f"{page_list(sorted({*filter(None, pages)})) if any(pages) else 'part'} of {document.name}")
    return "; ".join(places[:5]) + ("; and more" if len(places) > 5 else "")
