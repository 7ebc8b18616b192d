"""Errors whose message is one line, written for the user."""

UNLOCKED_COPY = "The password is never stored. The library keeps an unlocked copy, which it never hands out."


class DoctallyError(Exception):
    """Something the user can understand and usually fix."""


class SettingError(DoctallyError):
    """A setting has a value that it cannot take. The Settings page words that in its own way."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(name, cause)
        self.name, self.cause = name, cause

    def __str__(self) -> str:
        return f"Bad setting DOCTALLY_{self.name.upper()}: {self.cause}."


class NoDocumentError(DoctallyError):
    """The library has no document of that name."""


class PasswordError(DoctallyError):
    """The PDF is locked, and the password is missing or wrong."""


class NoTextError(DoctallyError):
    """The picture is a photograph or a logo, and no document."""
