"""The question graph and its steps."""

from doctally.answering.cells import due_in, find_cells
from doctally.answering.graph import run_graph
from doctally.answering.grids import MAX_COLUMNS, grid_of, of_kind
from doctally.answering.plans import answer_to_plan
from doctally.answering.readings import question_key
from doctally.answering.scope import named_files
from doctally.answering.state import Request
from doctally.answering.web import search as search_the_web

__all__ = [
    "MAX_COLUMNS",
    "Request",
    "answer_to_plan",
    "due_in",
    "find_cells",
    "grid_of",
    "named_files",
    "of_kind",
    "question_key",
    "run_graph",
    "search_the_web",
]
