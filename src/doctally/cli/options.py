"""The flags that several commands share, and what they stand for."""

import sys
from collections.abc import Callable
from getpass import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from doctally.cli import output
from doctally.errors import UNLOCKED_COPY, DoctallyError, PasswordError

if TYPE_CHECKING:
    from doctally.settings import Settings
    from doctally.workspace.workspace import Workspace

Home = Annotated[Path | None, typer.Option(help="The library folder. Default: DOCTALLY_HOME, or the user data folder.")]
Password = Annotated[str | None, typer.Option(help=f"For locked PDFs; a terminal asks for it. {UNLOCKED_COPY}")]
T = TypeVar("T")


def settings_of(context: typer.Context, home: Path | None) -> "Settings":
    """--home may stand before the command or after it."""
    from doctally.settings import Settings
    from doctally.workspace.preferences import with_saved

    home = home or context.obj
    return with_saved(Settings(home=home) if home else Settings())


def open_library(context: typer.Context, home: Path | None) -> "Workspace":
    from doctally.workspace.workspace import Workspace

    settings = settings_of(context, home)
    return Workspace(settings.home, settings)


def unlocking(path: Path, password: str | None, attempt: Callable[[str | None], T]) -> T:
    """Ask for the password for as long as the attempt needs one and somebody is there to type it."""
    while True:
        try:
            return attempt(password)
        except PasswordError as error:
            if not sys.stdin.isatty():
                raise PasswordError(f"{error} Give it with --password.") from None
            output.show_error(error)
            if not (password := getpass(f"{UNLOCKED_COPY}\nPassword (empty to skip): ")):
                raise DoctallyError(f"Skipped {path.name}.") from None
