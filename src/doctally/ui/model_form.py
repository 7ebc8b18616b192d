"""The form that chooses the language model."""

from contextlib import suppress
from typing import Any

import streamlit as st

from doctally import diagnosis
from doctally.errors import DoctallyError
from doctally.llm import Endpoint, endpoint_of
from doctally.settings import USUAL_URLS, Settings, server_of
from doctally.ui import model_choice
from doctally.ui.forms import SAVED, Form
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.ui.watching import watching
from doctally.workspace import fields, preferences
from doctally.workspace.fields import Entry
from doctally.workspace.jobs import Job

_PROVIDERS = {"": "None", "ollama": "Ollama", "openai": "OpenAI or compatible", "anthropic": "Anthropic"}
_NAMES = ["llm", "llm_key", "llm_url", "llm_context", "llm_timeout", "llm_scan_limit"]
# Tab would stop at the key's "show" button, and the server's address would be typed into nothing.
_NO_SHOW_BUTTON = "<style>.st-key-setting-llm_key button { display: none; }</style>"


class ModelForm(Form):
    """The setting `llm` is split into a provider and a name, and the key has a box that removes it."""

    def __init__(self) -> None:
        super().__init__("model", _NAMES)

    def entries_of(self, settings: Settings) -> dict[str, Entry]:
        provider, _, name = (settings.llm or "").partition(":")
        return super().entries_of(settings) | {"provider": provider, "llm": name, "remove_key": False}

    def changes(self) -> dict[str, Any]:
        entries, changes = self.entries, super().changes()
        if not entries["provider"]:
            return dict.fromkeys(preferences.CONNECTION - self.fixed) if self.filled["provider"] else {}
        if "llm" in changes or entries["provider"] != self.filled["provider"]:
            changes["llm"] = _llm_in(entries)
        if not changes.get("llm_key"):  # an empty field leaves the saved key alone
            changes.pop("llm_key", None)
        return ({"llm_key": None} if entries["remove_key"] else {}) | changes

    def store(self) -> str:
        before, changes = shared().workspace.settings, self.changes()
        seen_server = server_of(_llm_in(self.filled), str(self.filled["llm_url"]))
        try:
            after = preferences.save(shared().given, seen_server, **changes)
        except preferences.ServerChangedError:
            self._compare_with(before)
            raise
        if before.llm_key and not after.llm_key:
            return f"{SAVED} The key for {server_of(before.llm, before.llm_url)} has been removed."
        return SAVED

    def _compare_with(self, stored: Settings) -> None:
        """Take another user's choice as the starting point, so that the next Save replaces it knowingly."""
        entries = self.entries_of(stored)
        self.filled.update({name: entries[name] for name in ("provider", "llm", "llm_url")})

    def change_provider(self) -> None:
        """Clear the model's name, server and key, since those of one provider mean nothing to another."""
        is_back = self.entries["provider"] == self.filled["provider"]
        for name in preferences.CONNECTION - self.fixed:
            st.session_state[f"setting-{name}"] = self.filled[name] if is_back else ""

    def chosen(self, **overrides: Entry) -> Settings:
        """Return the settings as the form shows them, even if somebody has saved another server meanwhile."""
        entries = self.entries | overrides
        shown = {"llm": _llm_in(entries), "llm_url": fields.value_of("llm_url", entries["llm_url"])}
        return preferences.preview(shared().given, **self.changes() | shown)

    def server(self) -> Endpoint:
        """Return the server that the form shows, with its key. This works before a model is named."""
        return endpoint_of(self.chosen(llm="any"))

    def choose(self, model: str) -> None:
        if "llm" not in self.fixed:
            st.session_state["setting-llm"] = model

    def list_models(self) -> None:
        try:
            model_choice.start_listing(self.server())
        except DoctallyError as error:
            self.note("save", ("error", fields.refusal(error)))

    def test(self) -> None:
        try:
            chosen = self.chosen()
        except DoctallyError as error:
            self.note("save", ("error", fields.refusal(error)))
        else:
            self.note("test", Job("Test", lambda _: list(diagnosis.language_model(chosen))))


def _llm_in(entries: dict[str, Entry]) -> str | None:
    return f"{entries['provider']}:{str(entries['llm']).strip()}" if entries["provider"] else None


def show_language_model() -> None:
    form = ModelForm()
    st.html(_NO_SHOW_BUTTON)
    provider = st.segmented_control(
        "Provider",
        list(_PROVIDERS),
        required=True,
        format_func=_PROVIDERS.__getitem__,
        key=form.widget_key("provider"),
        on_change=form.change_provider,
        disabled="llm" in form.fixed,
    )
    with st.container():
        if provider:
            _show_fields(form, provider)
    with st.container():
        _show_models(form, provider)
    with st.container(horizontal=True):
        form.show_save_button()
        st.button("Test the connection", on_click=form.test, disabled=not provider)
    form.show_outcome()
    if test := form.noted("test"):
        _show_test(test)
    _show_privacy(form)


def _show_fields(form: ModelForm, provider: str) -> None:
    stored = shared().workspace.settings
    server = server_of(provider, str(form.entries["llm_url"]))
    has_key = stored.llm_key and server == server_of(stored.llm, stored.llm_url)
    key_hint = "One is stored for this server" if has_key else "If the server needs one"
    form.show_fields(
        llm={"placeholder": "As its provider names it"},
        llm_key={"type": "password", "placeholder": key_hint},
        llm_url={"placeholder": USUAL_URLS[provider]},
        llm_context={"placeholder": str(Endpoint(provider, "", server, None).usual_context)},
    )
    if stored.llm_key and "llm_key" not in form.fixed:
        st.checkbox("Remove the stored key", key=form.widget_key("remove_key"))


def _show_models(form: ModelForm, provider: str | None) -> None:
    server = None
    with suppress(DoctallyError):  # the button says why
        server = form.server() if provider else None
    with st.container():
        if provider and "llm" not in form.fixed:
            name = label("List the models", aside=server.host if server else "")
            st.button(name, "list-models", on_click=form.list_models)
        if server:
            model_choice.show_list(server, form.choose)
    with st.container():
        model_choice.show_download(server, form.choose)


def _show_test(job: Job) -> None:
    if job.is_busy:
        watching([job], lambda: show(("working", "Asking it a test question")))
    elif job.state == "done":
        show(*(("error" if check.fix else "good", f"{check.finding} {check.fix}") for check in job.result))
    else:
        show(("error", job.message))


def _show_privacy(form: ModelForm) -> None:
    try:
        chosen = form.chosen()
    except DoctallyError:  # Save says why
        return
    if not chosen.llm:
        show(("good", "Nothing leaves this machine. The built-in reader answers."))
        return
    endpoint, stored = endpoint_of(chosen), shared().workspace.settings
    if not stored.llm or endpoint != endpoint_of(stored):  # an address that is half typed must not be called
        show(("warning", endpoint.privacy_by_address))
    else:
        endpoint = _asked_lately(endpoint)
        show(("good" if endpoint.is_private else "warning", endpoint.privacy))


def _asked_lately(endpoint: Endpoint) -> Endpoint:
    """Reuse one endpoint for this visit to the page, as it remembers what its server said."""
    return st.session_state.outcomes.setdefault(endpoint, endpoint)
