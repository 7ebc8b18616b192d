"""Collections: on the Documents page, and as choices beside the documents in the chat's dropdown."""

from collections.abc import Sequence

import streamlit as st

from doctally.across import MAX_NAME
from doctally.errors import DoctallyError
from doctally.store.collections import Collection
from doctally.store.records import Document
from doctally.text.words import first_few, plural
from doctally.ui import dialogs
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.workspace.grids import question_about

NAMES_SHOWN = 5
DOCUMENTS_COMPARED = 10
_MARK = "/"  # no document's name has one


def as_choices() -> dict[str, Collection]:
    return {f"{_MARK}{one.id}": one for one in shared().workspace.collections.all()}


def wording(choice: str, collections: dict[str, Collection]) -> str:
    if choice in collections:
        return collections[choice].summary
    return "A deleted collection" if choice.startswith(_MARK) else choice


def documents_in(chosen: Sequence[str]) -> list[str]:
    """Return the documents behind these choices. A collection that is gone or empty is an error, never "all"."""
    collections, names = as_choices(), list[str]()
    for choice in chosen:
        if choice.startswith(_MARK) and choice not in collections:
            raise DoctallyError("A collection that you chose has been deleted. Choose again.")
        names += collections[choice].documents if choice in collections else [choice]
    if chosen and not names:
        raise DoctallyError(f"The collection “{collections[chosen[0]].name}” is empty. Choose other documents.")
    return list(dict.fromkeys(names))


def choices_for(names: Sequence[str]) -> list[str]:
    """Return the choices for these documents, with a collection in place of its documents if all are there."""
    chosen, rest = list[str](), list(names)
    for choice, collection in sorted(as_choices().items(), key=lambda pair: -len(pair[1].documents)):
        if len(collection.documents) > 1 and set(collection.documents) <= set(rest):
            chosen, rest = [*chosen, choice], [name for name in rest if name not in collection.documents]
    return [*chosen, *rest]


def suggestion(chosen: Sequence[str]) -> tuple[str, str] | None:
    """Suggest a question for a table of the first chosen collection. Return it with that collection's choice."""
    for choice, collection in as_choices().items():
        if len(collection.documents) > 1 and (not chosen or choice in chosen):
            with shared().workspace.corpus(collection.documents[:DOCUMENTS_COMPARED]) as corpus:
                question = question_about(corpus)
            return (question, choice) if question else None
    return None


def show_all(documents: Sequence[Document]) -> None:
    names, collections = [document.name for document in documents], shared().workspace.collections.all()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("lead", "Collections"))
        dialogs.button("New collection", "New collection", _form, None, names, icon=":material/add:", size="medium")
    if not collections:
        show(("note", "A collection is a group of documents to ask together. A folder that you add becomes one."))
    for one in collections:
        with st.container(border=True, key=f"collection-{one.id}", horizontal=True, vertical_alignment="center"):
            held = f"{plural(len(one.documents), 'document')}: {first_few(one.documents, NAMES_SHOWN)}"
            show(("title", one.name), ("line", held if one.documents else "No documents"))
            with st.container(horizontal=True, width="content", gap="xsmall"):
                change = {"key": f"change-{one.id}", "icon": ":material/edit:", "size": "medium"}
                delete = {"key": f"delete-{one.id}", "icon": ":material/delete:", "size": "medium"}
                dialogs.button("Change", "Change this collection", _form, one, names, **change)
                dialogs.button("Delete", "Delete this collection?", _delete, one, **delete)


def _form(old: Collection | None, names: Sequence[str]) -> None:
    collections = shared().workspace.collections
    name = st.text_input("Name", old.name if old else "", max_chars=MAX_NAME)
    chosen = st.multiselect("Documents", names, old.documents if old else [], placeholder="Choose, or type to search")
    if st.button("Save", type="primary"):
        with dialogs.finishing():
            saved = collections.rename(old.name, name) if old else collections.create(name)
            collections.set(saved.name, chosen)
            shared().filler.start()


def _delete(collection: Collection) -> None:
    show(("title", collection.name), ("plain", "Its documents stay in the library."))
    if st.button("Delete the collection", type="primary"):
        with dialogs.finishing():
            shared().workspace.collections.remove(collection.name)
