"""The plan under an answer, each part of which opens a panel that changes it."""

from doctally.ui.steering.parts import show_plan

__all__ = ["show_plan"]
