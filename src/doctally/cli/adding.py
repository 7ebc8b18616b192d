"""`doctally add`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from doctally.cli import output
from doctally.cli.options import Home, Password, open_library, settings_of, unlocking
from doctally.errors import DoctallyError, NoTextError

if TYPE_CHECKING:
    from doctally.ingest.batch import Batch
    from doctally.store.records import Document
    from doctally.workspace.additions import Addition
    from doctally.workspace.workspace import Workspace


def add(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Files, or folders to search.", readable=False)],
    replace: Annotated[bool, typer.Option("--replace", help="Replace a document of the same name.")] = False,
    watch: Annotated[
        bool, typer.Option("--watch", help="Keep each folder's collection in step, until stopped.")
    ] = False,
    password: Password = None,
    home: Home = None,
) -> None:
    """Add documents to the library. A folder becomes a collection."""
    from doctally.cli.files import files_in, older_versions, put_in_collection
    from doctally.workspace.additions import NO_TEXT, expected

    if watch:
        if replace:
            raise DoctallyError("--watch replaces changed files by itself, and never by name. Leave out --replace.")
        _watch(context, home, paths, password)
        return
    failed = False
    with open_library(context, home) as library, library.batch() as batch:
        found = [(file, path) for path in paths for file in files_in(path, library.folder)]
        files, folders = [file for file, _ in found], dict[str, None]()
        versions = older_versions(files, library.documents()) if replace else {}
        queue = [expected(file, password, versions.get(file)) for file in files]
        for number, (path, given) in enumerate(found):
            batch.expect(queue[number:])
            try:
                title = f"[{number + 1}/{len(files)}] {path.name}"
                added = unlocking(path, password, partial(_add_file, library, batch, path, versions.get(path), title))
                output.show(added.message)
                if given.is_dir():
                    folders[put_in_collection(library, added.document, given)] = None
            except DoctallyError as error:
                if isinstance(error, NoTextError) and path not in paths:  # folders hold photos and logos too
                    output.show(NO_TEXT.format(path.name))
                    continue
                output.show_error(error)
                failed = True
        for name in folders:
            output.show(f"Collection: {library.collections.get(name).summary}")
        _fill_tables(library)
    if failed:
        raise typer.Exit(1)


def _watch(context: typer.Context, home: Path | None, folders: list[Path], password: str | None) -> None:
    from doctally.cli.watching import watch

    def fill_tables() -> None:
        library.use(settings_of(context, home))  # the language model may have been turned off meanwhile
        _fill_tables(library)

    with open_library(context, home) as library:
        watch(library, folders, password, fill_tables)


def _fill_tables(library: "Workspace") -> None:
    for name in library.tables.names():
        with output.progress(f"Filling the table {name}") as on_event:
            library.tables.get(name, on_event=on_event)


def _add_file(
    library: "Workspace", batch: "Batch", path: Path, old: "Document | None", title: str, password: str | None
) -> "Addition":
    from doctally.reading.files import FORMAT_NAMES
    from doctally.workspace.additions import add_and_describe

    if path.is_dir():
        raise DoctallyError(f"The folder {path} holds no {FORMAT_NAMES} file.")
    with output.progress(title) as on_event:
        return add_and_describe(library, batch, path, password, old, on_event)
