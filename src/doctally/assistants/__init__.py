"""`doctally mcp`: the library as tools for somebody's own assistant."""

from doctally.assistants.server import serve_over_stdio

__all__ = ["serve_over_stdio"]
