"""What speaks for a finding, and for there being no answer. benchmarks/fit_reader.py gives each a weight."""

import re
from collections.abc import Sequence, Set
from itertools import pairwise

from doctally.answering.findings import Finding
from doctally.answering.query import Query
from doctally.reading.blocks import FURNITURE
from doctally.retrieval.keyword import KeywordSearch
from doctally.tally.looks import Features
from doctally.tally.terms import near, terms

_REASON = re.compile(
    r"(?i)\b(?:because|due to|since|so that|in order to|reason|as a result|therefore|to (?:avoid|ensure))\b"
)


def finding_features(finding: Finding, index: KeywordSearch) -> Features:
    """`index` is that of the finding's own document."""
    query, block = finding.query, finding.block
    sort = "row" if finding.cell else "field" if block.kind == "field" else "text"
    margin = min(finding.margin, 14) / 5
    form = "fact" if query.form == "fact" else "reason"
    features = {
        "margin": margin,
        f"margin in a {sort}": margin,
        f"margin for a {query.form}": margin,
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
        "is on the first page": block.page == 1 and finding.sentence.block < 12,
        "is short": len(finding.own_terms) < 4,
        "is long": len(finding.own_terms) > 30,
        "leads into more": finding.sentence.text.endswith((":", "?")),
        "repeats the question": query.repeats(finding.sentence.text),
        "extract repeats the question": query.form == "fact" and query.repeats(finding.extract),
        "extract overlaps the question": query.form == "fact" and query.share_in(set(terms(finding.extract))),
        "lacks the type": not query.could_be(finding.sentence.text),
        "extract lacks the type": not query.could_be(finding.cell.value if finding.cell else finding.extract),
        "gives a reason": query.text.startswith("Why") and bool(_REASON.search(finding.sentence.text)),
        **_word_features(finding, sort, index),
        **_cell_features(finding),
    }
    return {name: float(value) for name, value in features.items() if value}


def _word_features(finding: Finding, sort: str, index: KeywordSearch) -> Features:
    query, chunk = finding.query, finding.passage.chunk
    at = chunk.sentences.index(finding.sentence) if finding.sentence in chunk.sentences else -1
    before = set(terms(" . ".join(s.text for s in chunk.sentences[max(at - 2, 0) : max(at, 0)])))
    after = set(terms(" . ".join(s.text for s in chunk.sentences[at + 1 : at + 2])))
    titled = finding.titled_terms
    # Another row's words are another thing's, while the sentences before may name this one's subject.
    nearby = titled if sort == "row" else titled | before | after
    in_passage = titled | set(terms(chunk.text))
    known = {term for term in query.weights if index.holders(term)}
    pairs = set(pairwise(terms(" . ".join([*finding.titles[:1], finding.sentence.text]))))
    label = set(terms(finding.block.label))
    return {
        "words in it": query.share_in(finding.own_terms),
        "words in it and its titles": finding.coverage,
        f"words in a {sort}": finding.coverage,
        "all words": finding.coverage > 0.95,
        "words in its own title": query.share_in(set(terms("".join(finding.titles[:1]))) - finding.own_terms),
        "words just before": sort != "row" and query.share_in(before - titled),
        "words nearby": query.share_in(nearby),
        "words in the passage": query.share_in(in_passage),
        "pairs of words": len(query.pairs & pairs) / (len(query.pairs) + 0.5),
        "label is asked for": bool(label) and len(label - query.missing_from(query.weights.keys(), label)) / len(label),
        "rarest word is elsewhere": max((query.weights[t] for t in query.missing_from(nearby, known)), default=0),
        f"names not in a {sort}": _lacking(query, query.names & known, titled),
        "names not nearby": _lacking(query, query.names & known, nearby),
        "names not in the passage": _lacking(query, query.names & known, in_passage),
        "numbers not in it": _lacking(query, query.numbers, titled),
        "numbers not in the passage": _lacking(query, query.numbers, in_passage),
        "another number instead": _has_another_number(query, titled),
    }


def _lacking(query: Query, wanted: Set[str], found: Set[str]) -> float:
    missing = query.missing_from(found, wanted)
    return len(missing) / len(wanted) if missing else 0


def _has_another_number(query: Query, found: Set[str]) -> bool:
    """2020 for 2021, or 14 for 15."""
    others = {len(term) for term in found - query.numbers if term.isdigit()}
    return any(len(number) in others for number in query.numbers - found)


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


def none_features(query: Query, findings: Sequence[Finding], index: KeywordSearch) -> Features:
    absent = {term for term in query.weights if not any(map(index.holders, near(term)))}
    absent -= {term for finding in findings for term in finding.titled_terms}
    features = {
        "": 1,
        f"asks for a {query.form}": 1,
        f"wants a {query.wanted}": bool(query.wanted),
        "words absent": sum(query.weights[term] for term in absent),
        "some word is absent": bool(absent),
        "some name is absent": bool(absent & query.names),
        "names absent": len(absent & query.names) / (len(query.names) or 1),
        "some number is absent": bool(absent & query.numbers),
        "few words": 1 / (len(query.weights) or 1),
        "best margin": min(max(finding.margin for finding in findings), 14) / 5,
        "best sentence's score": max(finding.relevance for finding in findings) / 5,
        "best passage's score": max(finding.passage.score for finding in findings) / 5,
        "most words": max(finding.coverage for finding in findings),
    }
    return {f"none: {name}".strip(" :"): float(value) for name, value in features.items() if value}
