"""Look an answer up: search, grade, read, repair and summarise."""

from doctally.lookup import (
    cascade,
    fields,
    findings,
    foreign,
    grading,
    hybrid,
    overview,
    reader,
    routing,
    skimming,
    summary,
    totals,
    variations,
)
from doctally.lookup.excerpts import Excerpt, TextBlock, excerpts_for, text_of
from doctally.lookup.findings import section_of
from doctally.lookup.hybrid import Passage
from doctally.lookup.keyword import KeywordSearch
from doctally.lookup.query import Query, parse_query
from doctally.lookup.reader import LIKELY_ANSWER, SURE_ANSWER, WARNED_BELOW
from doctally.lookup.repairs import Attempt, Repairs
from doctally.lookup.routing import Route
from doctally.lookup.rows import row_in_brief
from doctally.lookup.vocabulary import Vocabulary

__all__ = [
    "LIKELY_ANSWER",
    "SURE_ANSWER",
    "WARNED_BELOW",
    "Attempt",
    "Excerpt",
    "KeywordSearch",
    "Passage",
    "Query",
    "Repairs",
    "Route",
    "TextBlock",
    "Vocabulary",
    "cascade",
    "excerpts_for",
    "fields",
    "findings",
    "foreign",
    "grading",
    "hybrid",
    "overview",
    "parse_query",
    "reader",
    "routing",
    "row_in_brief",
    "section_of",
    "skimming",
    "summary",
    "text_of",
    "totals",
    "variations",
]
