"""A group of settings with a Save button, which stores what this user has changed and nothing else.

It is no `st.form`, whose "Saved" would stay in view over later typing. Numbers are typed as text, because a number
field holds back or replaces what it does not like, and Python never learns of it.
"""

from collections.abc import Iterable
from typing import Any

import streamlit as st

from doctally.errors import DoctallyError
from doctally.settings import Settings
from doctally.ui.shared import shared
from doctally.ui.text import Look, show
from doctally.workspace import fields, preferences
from doctally.workspace.fields import Entry

SAVED = "Saved. It holds from now on, also on the command line."


class Form:
    def __init__(self, key: str, names: Iterable[str]) -> None:
        self.key, self.names = key, list(names)
        self.fixed = preferences.fixed(shared().given)
        # Until the user changes something, it follows what others save.
        if (key, "filled") not in st.session_state.outcomes or self.entries == self.filled:
            self.fill()

    @property
    def filled(self) -> dict[str, Entry]:
        """What the fields held before the user changed them, on this visit to the page."""
        return st.session_state.outcomes[self.key, "filled"]

    @property
    def entries(self) -> dict[str, Entry]:
        return {name: st.session_state.get(f"setting-{name}", entry) for name, entry in self.filled.items()}

    def entries_of(self, settings: Settings) -> dict[str, Entry]:
        return {name: fields.entry_of(name, getattr(settings, name)) for name in self.names}

    def fill(self) -> None:
        """Show what is stored."""
        st.session_state.outcomes[self.key, "filled"] = self.entries_of(shared().workspace.settings)
        for name, entry in self.entries.items():
            if entry != self.filled[name]:
                del st.session_state[f"setting-{name}"]

    def changes(self) -> dict[str, Any]:
        entries = self.entries
        changed = (name for name in self.names if entries[name] != self.filled[name] and name not in self.fixed)
        return {name: fields.value_of(name, entries[name]) for name in changed}

    def store(self) -> str:
        """Save the changes, and return what to tell the user."""
        preferences.save(shared().given, **self.changes())
        return SAVED

    def save(self) -> None:
        try:
            message = self.store()
        except DoctallyError as error:
            self.note("save", ("error", f"Nothing was saved. {fields.refusal(error)}"))
        else:
            self.fill()
            self.note("save", ("good", message))

    def restore_defaults(self) -> None:
        for name in set(self.names) - self.fixed:
            st.session_state[f"setting-{name}"] = fields.entry_of(name, Settings.model_fields[name].default)
        self.filled.update(self.entries_of(shared().workspace.settings))
        self.save()

    def note(self, action: str, outcome: Any) -> None:
        """Keep an outcome until a field changes or the user leaves, since the page may run again at any moment."""
        st.session_state.outcomes[self.key, action] = self.entries, outcome

    def noted(self, action: str) -> Any:
        noted_for, outcome = st.session_state.outcomes.get((self.key, action), (None, None))
        return outcome if noted_for == self.entries else None

    def widget_key(self, name: str) -> str:
        st.session_state.setdefault(key := f"setting-{name}", self.filled[name])
        return key

    def show_field(self, name: str, **options: Any) -> None:
        """Show one setting. It gets no help icon, as Tab would stop there on its way to the next field."""
        title, default = fields.TITLES[name], Settings.model_fields[name].default
        options |= {"key": self.widget_key(name), "disabled": name in self.fixed}
        if isinstance(default, bool):
            st.toggle(f"{title} :gray[(default {'on' if default else 'off'})]", **options)
        elif default is None:
            st.text_input(title, live=True, autocomplete="off", **options)
        else:
            shown = f"{title} :gray[(default {default})]"
            st.text_input(shown, live=True, autocomplete="off", placeholder=str(default), **options)

    def show_fields(self, *, explained: bool = False, **options: dict[str, Any]) -> None:
        """Show the settings in two columns, row by row, which is the order of Tab. `options` are keyed by name."""
        for at in range(0, len(self.names), 2):
            for name, cell in zip(self.names[at : at + 2], st.columns(2)):
                with cell.container(gap="xsmall"):
                    self.show_field(name, **options.get(name, {}))
                    show(("note", Settings.model_fields[name].description if explained else None))

    def show_save_button(self) -> None:
        is_fixed = self.fixed >= set(self.names)
        st.button("Save", f"save-{self.key}", type="primary", on_click=self.save, disabled=is_fixed)

    def show_outcome(self) -> None:
        pending: tuple[Look, str] = "note", "" if self.entries == self.filled else "Your changes are not stored yet."
        titles = ", ".join(f"“{fields.TITLES[name]}”" for name in self.names if name in self.fixed)
        fixed = titles and f"The environment or .env decides {titles}. Make changes there, and restart Doctally."
        with st.container():  # always there, so that what follows keeps its place
            show(self.noted("save") or pending, ("note", fixed))
