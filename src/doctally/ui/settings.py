"""The forms of the Settings page."""

from typing import Any

import streamlit as st

from doctally import diagnosis
from doctally.errors import DoctallyError
from doctally.llm.endpoint import USUAL_URLS, endpoint_of
from doctally.settings import Settings
from doctally.ui.shared import shared
from doctally.ui.text import Look, show
from doctally.ui.watching import watching
from doctally.workspace import preferences
from doctally.workspace.jobs import Job

_PROVIDERS = {"": "None", "ollama": "Ollama", "openai": "OpenAI or compatible", "anthropic": "Anthropic"}
_RETRIEVAL = {
    "specific_k": "Candidates for a fact",
    "general_k": "Candidates for a general question",
    "dense_candidate_k": "Passages from each search",
    "rerank_top_k": "Passages kept after reranking",
    "final_context_docs": "Passages that are read",
    "max_retries": "Retries of a failed search",
    "min_grade": "Least keyword grade",
    "min_confidence": "Least confidence to answer",
    "intent_routing": "Adapt the search to the kind of question",
    "grading": "Drop irrelevant passages",
    "llm_grading": "Let the language model grade passages",
    "show_repairs": "Show repair messages",
}
_FIXED = "This is set in the environment or in .env, which wins. Change it there."


def show_language_model() -> None:
    given, present = shared().given, shared().workspace.settings
    is_fixed = _is_fixed("llm")
    changes = {} if is_fixed else _connection_fields(present)
    if is_fixed:
        show(("title", present.llm or "None"), ("note", _FIXED))
    try:
        chosen = preferences.with_saved(given, **changes)
    except DoctallyError as error:
        is_unnamed = (changes.get("llm") or "").endswith(":")
        show(("note", "Give the model's name.") if is_unnamed else ("error", str(error)))
        return
    endpoint = endpoint_of(chosen) if chosen.llm else None
    privacy = endpoint.privacy if endpoint else "Nothing leaves this machine. The built-in reader answers."
    show(("warning" if endpoint and not endpoint.is_private else "good", privacy))
    with st.container(horizontal=True):
        is_saved = not is_fixed and st.button("Save", "save-llm", type="primary")
        is_tested = st.button("Test the connection", disabled=not chosen.llm)
    _save_and_tell("llm", changes, is_saved)
    if is_tested:
        _note("test", changes, Job("Test", lambda _: list(diagnosis.language_model(chosen))))
    if test := _noted("test", changes):
        _show_test(test)


def _show_test(job: Job) -> None:
    if job.is_busy:
        watching([job], lambda: show(("working", "Asking it a test question")))
    elif job.state == "done":
        show(*(("error" if check.fix else "good", f"{check.finding} {check.fix}") for check in job.result))
    else:
        show(("error", job.message))


def _connection_fields(present: Settings) -> dict[str, Any]:
    before, _, model = (present.llm or "").partition(":")
    provider = st.segmented_control(
        "Provider", list(_PROVIDERS), default=before, required=True, format_func=_PROVIDERS.__getitem__
    )
    if not provider:
        return {"llm": None, "llm_url": None, "llm_key": None}
    is_same, (left, right) = provider == before, st.columns(2)
    name = left.text_input(
        "Model", model if is_same else "", key=f"model-{provider}", placeholder="As its provider names it"
    )
    present_url = (present.llm_url or "") if is_same else ""
    url = right.text_input("Server", present_url, key=f"url-{provider}", placeholder=USUAL_URLS[provider])
    # A saved key never returns to the browser, and never goes to another server.
    kept = preferences.saved(shared().given).get("llm_key") if is_same and url == present_url else None
    key = left.text_input(
        "API key",
        type="password",
        autocomplete="off",
        key=f"key-{provider}",
        placeholder="Saved" if kept else "If the server needs one",
        help="It is saved in your user's configuration folder, and never in the library.",
    )
    context = right.number_input(
        "Context, in tokens",
        2048,
        value=present.llm_context,
        step=1024,
        placeholder="The provider's usual",
        disabled=_is_fixed("llm_context"),
    )
    return {"llm": f"{provider}:{name.strip()}", "llm_url": url or None, "llm_key": key or kept, "llm_context": context}


def show_web_search() -> None:
    with st.form("web", border=False):
        address = st.text_input(
            "SearXNG server",
            shared().workspace.settings.searxng_url or "",
            placeholder="Off",
            disabled=_is_fixed("searxng_url"),
        )
        st.caption("Where the documents have no answer, you are offered a web search. Only the question is sent.")
        is_saved = st.form_submit_button("Save", disabled=_is_fixed("searxng_url"))
    _save_and_tell("web", {"searxng_url": address or None}, is_saved)


def show_retrieval() -> None:
    with st.form("retrieval", border=False):
        values = {}
        cells = [cell for _ in range(0, len(_RETRIEVAL), 2) for cell in st.columns(2)]
        for name, cell in zip(_RETRIEVAL, cells):
            with cell:
                values[name] = _field(name)
        with st.container(horizontal=True):
            is_saved = st.form_submit_button("Save", type="primary")
            st.form_submit_button("Restore the defaults", on_click=_restore)
    _save_and_tell("retrieval", values, is_saved)


def _field(name: str) -> Any:
    field, key = Settings.model_fields[name], f"setting-{name}"
    st.session_state.setdefault(key, getattr(shared().workspace.settings, name))
    is_switch = isinstance(field.default, bool)
    default = ("on" if field.default else "off") if is_switch else field.default
    title = f"{_RETRIEVAL[name]} :gray[(default {default})]"
    options: dict[str, Any] = {
        "key": key,
        "disabled": _is_fixed(name),
        "help": _FIXED if _is_fixed(name) else field.description,
    }
    if is_switch:
        return st.toggle(title, **options)
    kind = type(field.default)
    low, high = (
        next((kind(getattr(own, edge)) for own in field.metadata if hasattr(own, edge)), None) for edge in ("ge", "le")
    )
    return st.number_input(title, low, high, step=0.05 if kind is float else 1, **options)


def _restore() -> None:
    shared().workspace.use(
        preferences.save(shared().given, **{name: Settings.model_fields[name].default for name in _RETRIEVAL})
    )
    st.session_state.update({f"setting-{name}": getattr(shared().workspace.settings, name) for name in _RETRIEVAL})


def _is_fixed(name: str) -> bool:
    return name in preferences.fixed(shared().given)


def _save_and_tell(form: str, values: dict[str, Any], is_saved: bool) -> None:
    if is_saved:
        _note(form, values, _save(values))
    if outcome := _noted(form, values):
        show(outcome)


def _save(changes: dict[str, Any]) -> tuple[Look, str]:
    # A disabled field shows the environment's value, which must not outlive it.
    chosen = {name: value for name, value in changes.items() if not _is_fixed(name)}
    try:
        shared().workspace.use(preferences.save(shared().given, **chosen))
    except DoctallyError as error:
        return "error", str(error)
    return "good", "Saved. It holds from the next question on, also on the command line."


def _note(action: str, values: dict[str, Any], outcome: Any) -> None:
    """The page may run again at any moment, so an outcome is kept until its values change or the user leaves."""
    st.session_state.outcomes[action] = values, outcome


def _noted(action: str, values: dict[str, Any]) -> Any:
    noted_for, outcome = st.session_state.outcomes.get(action, (None, None))
    return outcome if noted_for == values else None
