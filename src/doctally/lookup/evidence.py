"""What speaks for a finding, and for there being no answer. benchmarks/fit_reader.py gives each a weight."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise

from doctally.features import Features
from doctally.lookup.findings import Finding, section_of
from doctally.lookup.keyword import KeywordSearch
from doctally.lookup.query import Query
from doctally.lookup.wording import lead_of
from doctally.reading.blocks import FURNITURE
from doctally.store.corpus import Corpus
from doctally.text.kinds import EntityKind
from doctally.text.terms import near, terms

DENIAL = re.compile(r"(?i)\b(?:not|no|never|cannot)\b|n['’]t\b")
_IDENTIFIER = re.compile(r"\b([A-Z]{2,})-?(\d{2,})\b")
_EXTREME = re.compile(r"(?i)\b(?:first|second|third|last|least|maximum|minimum|(?:larg|small|high|low|old|young)est)\b")
_ASKS_FOR_MONEY = re.compile(r"(?i)^how much (?:is|was|are|money)|\b(?:cost|price|fee|salary|paid|pay)s?\b")
_MONEY = re.compile(r"[$£€¥₹]|\b[A-Z]{3} ?\d|\d ?[A-Z]{3}\b|(?i:dollar|euro|pound|rs\b|price|cost|fee|free)")


def finding_features(finding: Finding, index: KeywordSearch, corpus: Corpus) -> Features:
    """Return what speaks for the finding as the answer. `index` is that of the finding's document."""
    query, block, text = finding.query, finding.block, finding.sentence.text
    sort = "row" if finding.cell else "field" if block.kind == "field" else "text"
    is_plain = query.form == "fact" and block.kind == "paragraph" and len(block.text) > 300
    margin = min(finding.margin, 14) / 5
    form = "fact" if query.form == "fact" else "reason"
    features = {
        "margin": margin,
        f"margin in a {sort}": margin,
        f"margin for a {query.form}": margin,
        "is a plain sentence": is_plain,
        "margin in a plain sentence": margin * is_plain,
        "margin above 0": max(margin, 0),
        "passage's score": finding.passage.score / 5,
        "sentence's score": finding.relevance / 5,
        f"sentence's score in a {sort}": finding.relevance / 5,
        f"sentence's score for a {form}": finding.relevance / 5,
        f"is a {sort}": 1,
        "is a heading": block.kind in ("heading", "group"),
        "is a table's head": block.kind == "table",
        "is furniture": block.kind in FURNITURE,
        "is a reference": block.kind == "reference",
        "is at the start": finding.is_opening,
        "is front matter": finding.is_opening and query.is_about_the_document,
        "is short": len(finding.sentence_terms) < 4,
        "is long": len(finding.sentence_terms) > 30,
        "leads into more": finding.sentence.text.endswith((":", "?")),
        "repeats the question": query.repeats(finding.sentence.text),
        "extract repeats the question": query.form == "fact" and query.repeats(finding.extract),
        "extract overlaps the question": query.form == "fact" and query.share_in(set(terms(finding.extract))),
        "lacks the type": not query.could_be(finding.sentence.text),
        "extract lacks the type": not query.could_be(finding.cell.value if finding.cell else finding.extract),
        "denies it": query.form != "yes or no" and bool(DENIAL.search(text)) > bool(DENIAL.search(query.text)),
        "lacks the extreme": any(word.lower() not in text.lower() for word in _EXTREME.findall(query.text)),
        **(_lead_features(finding, corpus) if query.form == "fact" else {}),
        **_word_features(finding, sort, index),
        **_cell_features(finding),
    }
    return {name: float(value) for name, value in features.items() if value}


def _lead_features(finding: Finding, corpus: Corpus) -> Features:
    query, lead = finding.query, lead_of(finding)
    who, where = (re.match(rf"(?i)(?:\w+ )?{word}\b", query.text) for word in ("whom?", "where"))
    kinds: list[EntityKind] = ["people", "organizations"] if who else ["locations", "organizations"] if where else []
    names = [name for kind in kinds for name in corpus.names_in(finding.passage.chunk.id, kind)]
    is_named = bool(lead) and any(name in lead or lead in name for name in names)
    return {
        "has no lead": not lead,
        "lead is long": len(lead) > 80,
        "lead is a known name": is_named,
        "lead is no known person": bool(who) and not is_named,
        "lead is a whole date or address": bool(lead and query.typed_in(lead)),
        "lead is no money": query.wanted == "quantity"
        and bool(_ASKS_FOR_MONEY.search(query.text))
        and not _MONEY.search(finding.sentence.text),
    }


def _word_features(finding: Finding, sort: str, index: KeywordSearch) -> Features:
    query, chunk = finding.query, finding.passage.chunk
    at = chunk.sentences.index(finding.sentence) if finding.sentence in chunk.sentences else -1
    sections = [section_of(finding.blocks, sentence.block) for sentence in chunk.sentences]
    texts = [s.text if section == finding.section else "" for s, section in zip(chunk.sentences, sections)]
    is_title = bool(finding.block.marker) and len(finding.sentence_terms) < 5  # "2. Borealis" starts something new
    before = set() if is_title else set(terms(" . ".join(texts[max(at - 2, 0) : max(at, 0)])))
    after = set(terms(" . ".join(texts[at + 1 : at + 2])))
    titled = finding.titled_terms
    # Another row's words are another thing's, while the sentences before may name this one's subject.
    nearby = titled if sort == "row" else titled | before | after
    in_passage = titled | set(terms(chunk.text))
    known = {term for term in query.weights if index.holders(term)}
    pairs = set(pairwise(terms(" . ".join([*finding.titles[::-1], finding.sentence.text]))))
    label = set(terms(finding.block.label))
    return {
        "words in it": query.share_in(finding.sentence_terms),
        "words in it and its titles": finding.coverage,
        f"words in a {sort}": finding.coverage,
        "all words": finding.coverage > 0.95,
        "words in its own title": query.share_in(set(terms("".join(finding.titles[:1]))) - finding.sentence_terms),
        "words in a neighbour's title": max(query.share_in(set(terms(s)) | nearby) for s in set(sections))
        - query.share_in(nearby),
        "words just before": sort != "row" and query.share_in(before - titled),
        "words nearby": query.share_in(nearby),
        "words in the passage": query.share_in(in_passage),
        "pairs of words": len(query.pairs & pairs) / (len(query.pairs) + 0.5),
        "label is asked for": bool(label) and len(label - query.missing_from(query.weights.keys(), label)) / len(label),
        "rarest word is elsewhere": max((query.weights[t] for t in query.missing_from(nearby, known)), default=0),
        "names not nearby": _lacking(query, query.names & known, nearby - (after - titled - before)),
        "names not in the passage": _lacking(query, query.names & known, in_passage),
        "numbers not in it": _lacking(query, query.numbers, titled),
        "numbers not in the passage": _lacking(query, query.numbers, in_passage),
        "another number instead": _has_another_number(query, titled),
        "code not in it": not query.codes <= pairs,
        "code not in the passage": not query.codes <= pairs | set(pairwise(terms(chunk.text))),
        "another code instead": any(
            first == word and second.isdigit() for word, _ in query.codes - pairs for first, second in pairs
        ),
        "a full name not nearby": any(not name & nearby and name & known for name in query.full_names),
        "half a name in it": any(name & titled and name - titled for name in query.full_names),
    }


def _lacking(query: Query, wanted: Set[str], found: Set[str]) -> float:
    missing = query.missing_from(found, wanted)
    return len(missing) / len(wanted) if missing else 0


def _has_another_number(query: Query, found: Set[str]) -> bool:
    """Whether it has another number of the same length in place of the question's, such as 2020 for 2021."""
    others = {len(term) for term in found - query.numbers if term.isdigit()}
    return any(len(number) in others for number in query.numbers - found)


def is_anothers(finding: Finding) -> bool:
    """Whether the finding is about another code: the row of CD03, say, where AB03 is asked for and never named.

    The reader model sees little difference between such codes.
    """
    written = re.sub(r"\W", "", " ".join([*finding.titles, finding.passage.chunk.text]).upper())
    shapes = {(len(letters), len(digits)) for letters, digits in _IDENTIFIER.findall(finding.sentence.text.upper())}
    asked = _IDENTIFIER.findall(finding.query.text.upper())
    return any(letters + digits not in written and (len(letters), len(digits)) in shapes for letters, digits in asked)


def _cell_features(finding: Finding) -> Features:
    cell = finding.cell
    if not cell:
        return {}
    return {
        "header is asked for": cell.header_fit,
        "some header is asked for": cell.header_fit > 0,
        "row is named": cell.row_fit,
        "row is named in full": cell.row_fit > 0.74,
        "cell is clear": cell.is_clear,
        "cell is blank": cell.is_blank,
        "reader agrees on the cell": finding.extract in cell.value or cell.value in finding.extract,
    }


def no_answer_features(query: Query, findings: Sequence[Finding], index: KeywordSearch, file_name: str) -> Features:
    absent = {term for term in query.weights if not any(map(index.holders, near(term)))}
    absent = query.missing_from({*terms(file_name), *(t for f in findings for t in f.titled_terms)}, absent)
    features = {
        "": 1,
        f"asks for a {query.form}": 1,
        f"wants a {query.wanted}": bool(query.wanted),
        "words absent": sum(query.weights[term] for term in absent),
        "some word is absent": bool(absent),
        "some name is absent": bool(absent & query.names),
        "a vital word is absent": any(
            not (term.isdigit() and index.holders(term[2:])) for term in absent & query.vital
        ),
        "a full name is absent": any(name <= absent for name in query.full_names),
        "is about the document": query.is_about_the_document,
        "names absent": len(absent & query.names) / (len(query.names) or 1),
        "some number is absent": bool(absent & query.numbers),
        "few words": 1 / (len(query.weights) or 1),
        "best margin": min(max(finding.margin for finding in findings), 14) / 5,
        "best sentence's score": max(finding.relevance for finding in findings) / 5,
        "best passage's score": max(finding.passage.score for finding in findings) / 5,
        "most words": max(finding.coverage for finding in findings),
    }
    return {f"none: {name}".strip(" :"): float(value) for name, value in features.items() if value}
