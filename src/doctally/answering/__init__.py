"""The question graph and its steps."""

from doctally.answering.graph import run_graph
from doctally.answering.plans import answer_to_plan
from doctally.answering.scope import named_files
from doctally.answering.state import Request
from doctally.answering.web import search as search_the_web

__all__ = ["Request", "answer_to_plan", "named_files", "run_graph", "search_the_web"]
