"""Text -> `Question`: the one parse. It binds to no document."""

from doctally.question.changes import Change, naming_the_items, parse_change
from doctally.question.comparisons import Comparison
from doctally.question.computation import ADDS_UP, SMALL_NUMBER, Aggregate, whole_number
from doctally.question.differences import DifferenceQuestion, parse_difference
from doctally.question.ellipsis import with_new_part
from doctally.question.grammar import (
    AUXILIARIES,
    AUXILIARY,
    CHANGE,
    MAX_PARTS,
    PERSONAL,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION,
    WH,
    asked_noun,
    asking_instead,
    is_attribute,
    singular,
    subject_of,
)
from doctally.question.grids import GridQuestion, is_a_question, parse_grid
from doctally.question.occurrences import OccurrenceQuestion
from doctally.question.parsing import Form, Question, parse
from doctally.question.presence import PresenceQuestion, parse_presence
from doctally.question.roles import PREDICATES, Word, alternatives_at
from doctally.question.sides import comparison_in
from doctally.question.tables import SUPERLATIVE_CUES, Bound, TableQuestion, parse_table_question, term_of
from doctally.question.tallies import Cue, TallyQuestion, parse_conditions, parse_tally, parse_things
from doctally.question.things import Kind, Requirement, Several, Steps, Text, Things

__all__ = [
    "ADDS_UP",
    "AUXILIARIES",
    "AUXILIARY",
    "CHANGE",
    "MAX_PARTS",
    "PERSONAL",
    "PREDICATES",
    "PREPOSITIONS",
    "PRONOUNS",
    "QUESTION",
    "SMALL_NUMBER",
    "SUPERLATIVE_CUES",
    "WH",
    "Aggregate",
    "Bound",
    "Change",
    "Comparison",
    "Cue",
    "DifferenceQuestion",
    "Form",
    "GridQuestion",
    "Kind",
    "OccurrenceQuestion",
    "PresenceQuestion",
    "Question",
    "Requirement",
    "Several",
    "Steps",
    "TableQuestion",
    "TallyQuestion",
    "Text",
    "Things",
    "Word",
    "alternatives_at",
    "asked_noun",
    "asking_instead",
    "comparison_in",
    "is_a_question",
    "is_attribute",
    "naming_the_items",
    "parse",
    "parse_change",
    "parse_conditions",
    "parse_difference",
    "parse_grid",
    "parse_presence",
    "parse_table_question",
    "parse_tally",
    "parse_things",
    "singular",
    "subject_of",
    "term_of",
    "whole_number",
    "with_new_part",
]
