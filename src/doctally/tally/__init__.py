"""Counts and lists: a plan is written, run and rendered."""

from doctally.tally.cells import Sheet
from doctally.tally.comparing.answers import as_comparison
from doctally.tally.comparing.binding import Planned
from doctally.tally.comparing.change_plans import plan_for_changes
from doctally.tally.comparing.presence_plans import plan_for_presence
from doctally.tally.corrections import Subject, noun_of
from doctally.tally.describing import counted
from doctally.tally.executor import run, run_on
from doctally.tally.followups.changing import Changed, changed, with_plain_noun
from doctally.tally.followups.wording import items_of, question_for
from doctally.tally.interpretations import MAX_ALTERNATIVES
from doctally.tally.plan import CHANGE, POSITION, Condition, Occurs, Plan, Source, conditions_in, plan_from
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
    "CHANGE",
    "MAX_ALTERNATIVES",
    "POSITION",
    "SURE",
    "Candidate",
    "Changed",
    "Choice",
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
    "answer_from",
    "as_comparison",
    "changed",
    "choose",
    "choose_in_tables",
    "conditions_in",
    "counted",
    "is_stray_figure",
    "is_such_a_document",
    "item_of",
    "items_of",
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
    "with_plain_noun",
]
