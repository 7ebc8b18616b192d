"""Errors whose message is one line, written for the user."""

UNLOCKED_COPY = "The password is never stored. The library keeps an unlocked copy of the file."


class DoctallyError(Exception):
    """Something the user can understand and usually fix."""


class PasswordError(DoctallyError):
    """The PDF is locked, and the password is missing or wrong."""
