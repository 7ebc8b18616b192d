"""Text -> `Question`: the one parse. It binds to no document."""

from doctally.question.comparisons import Comparison
from doctally.question.computation import SMALL_NUMBER, Aggregate, whole_number
from doctally.question.occurrences import OccurrenceQuestion, parse_occurrences
from doctally.question.roles import PREDICATES, Word, alternatives_at
from doctally.question.tallies import Cue, TallyQuestion, parse_tally

__all__ = [
    "PREDICATES",
    "SMALL_NUMBER",
    "Aggregate",
    "Comparison",
    "Cue",
    "OccurrenceQuestion",
    "TallyQuestion",
    "Word",
    "alternatives_at",
    "parse_occurrences",
    "parse_tally",
    "whole_number",
]
