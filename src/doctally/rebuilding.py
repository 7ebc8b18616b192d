"""What `doctally rebuild` does."""

from collections.abc import Iterator

from doctally.errors import DoctallyError
from doctally.events import OnEvent
from doctally.library import Library
from doctally.settings import Settings
from doctally.store.folder import DATABASE
from doctally.store.originals import Originals
from doctally.store.recovery import NewDatabase, recover
from doctally.text.words import plural


def rebuild(settings: Settings, on_event: OnEvent) -> Iterator[str | DoctallyError]:
    """What happened, line by line. A document that cannot be read does not stop the others."""
    folder = settings.home.resolve()
    if not (folder / DATABASE).exists() and not Originals(folder).present():
        raise DoctallyError(f"There is no library in {folder}.")
    if new_database := recover(folder):
        yield from _described(new_database)
    with Library(folder, settings) as library:
        unread = [document for document in library.documents() if not document.ingest_version]
        for document in unread:
            try:
                yield f"Recovered {document.name} ({library.reindex(document.name, on_event=on_event).summary})"
            except DoctallyError as error:
                yield error
    if not new_database and not unread:
        yield "The database is sound and holds every document. Nothing was changed."


def _described(new: NewDatabase) -> Iterator[str]:
    saved = f"{plural(new.chats, 'chat')} and {plural(new.corrections, 'correction')}"
    if not new.old:
        yield "Made a new database. Chats, corrections, collections and tables were lost with the old one."
    else:
        yield f"Made a new database, with {saved} that could be read from the old one. Any others are lost."
        yield f"The old one is now {new.old}. It holds your documents' text, so delete it once you are content."
