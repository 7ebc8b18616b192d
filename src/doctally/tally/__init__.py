"""Counts and lists: a plan is written, run and rendered."""

from doctally.tally.cells import Sheet
from doctally.tally.comparing.answers import as_comparison
from doctally.tally.comparing.binding import Planned
from doctally.tally.comparing.change_plans import plan_for_changes
from doctally.tally.comparing.presence_plans import plan_for_presence
from doctally.tally.corrections import Subject, noun_of
from doctally.tally.describing import BOUNDS_IN_WORDS, column_name, counted, in_words
from doctally.tally.executor import run, run_on
from doctally.tally.followups.changing import Changed, changed, with_plain_noun
from doctally.tally.followups.wording import items_of, question_for
from doctally.tally.headlines import figure_name, title_of_groups
from doctally.tally.interpretations import MAX_ALTERNATIVES, may_join
from doctally.tally.plan import (
    BUILT_IN,
    CHANGE,
    POSITION,
    AnyOf,
    Compute,
    Condition,
    Occurs,
    Plan,
    Source,
    Where,
    WrittenPlan,
    conditions_in,
    plan_from,
)
from doctally.tally.planner.answers import sets_to_offer, tally_answer
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.choosing import Choice, choose
from doctally.tally.planner.document_fields import LikeDocuments
from doctally.tally.planner.documents import is_such_a_document
from doctally.tally.planner.doubts import SURE
from doctally.tally.planner.plans import plan_for_occurrences, plan_of
from doctally.tally.planner.restating import of_like_documents
from doctally.tally.planner.stated import is_stray_figure
from doctally.tally.rendering import answer_from, item_of
from doctally.tally.rows import Entry, Result, Row
from doctally.tally.sources import sheets_for
from doctally.tally.tables.answers import TableChoice, choose_in_tables, table_answer

__all__ = [
    "BOUNDS_IN_WORDS",
    "BUILT_IN",
    "CHANGE",
    "MAX_ALTERNATIVES",
    "POSITION",
    "SURE",
    "AnyOf",
    "Candidate",
    "Changed",
    "Choice",
    "Compute",
    "Condition",
    "Entry",
    "LikeDocuments",
    "Occurs",
    "Plan",
    "Planned",
    "Result",
    "Row",
    "Sheet",
    "Source",
    "Subject",
    "TableChoice",
    "Where",
    "WrittenPlan",
    "answer_from",
    "as_comparison",
    "changed",
    "choose",
    "choose_in_tables",
    "column_name",
    "conditions_in",
    "counted",
    "figure_name",
    "in_words",
    "is_stray_figure",
    "is_such_a_document",
    "item_of",
    "items_of",
    "may_join",
    "noun_of",
    "of_like_documents",
    "plan_for_changes",
    "plan_for_occurrences",
    "plan_for_presence",
    "plan_from",
    "plan_of",
    "question_for",
    "run",
    "run_on",
    "sets_to_offer",
    "sheets_for",
    "table_answer",
    "tally_answer",
    "title_of_groups",
    "with_plain_noun",
]
