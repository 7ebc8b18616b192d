"""The commands that list, remove and rename what a library holds."""

from typing import Annotated

import typer

from doctally.cli import output
from doctally.cli.options import Home, open_library


def list_documents(context: typer.Context, home: Home = None) -> None:
    """List the documents."""
    with open_library(context, home) as library:
        output.show_documents(library.documents())


def list_collections(context: typer.Context, home: Home = None) -> None:
    """List the collections, and their documents."""
    with open_library(context, home) as library:
        output.show_collections(library.collections.all())


def remove(
    context: typer.Context, name: Annotated[str, typer.Argument(help="As `list` shows it.")], home: Home = None
) -> None:
    """Remove a document, and everything derived from it."""
    with open_library(context, home) as library:
        library.remove(name)
    output.show(f"Removed {name}")


def rename(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="As `list` shows it.")],
    new_name: str,
    home: Home = None,
) -> None:
    """Give a document another name."""
    with open_library(context, home) as library:
        output.show(f"Renamed {name} to {library.rename(name, new_name).name}")
