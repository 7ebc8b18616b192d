"""The `doctally` command."""

from doctally.cli.commands import main

__all__ = ["main"]
