"""The fields of the Settings page: their titles, what may be typed in them, and how messages refer to them."""

import re
from collections.abc import Set
from typing import Any, NamedTuple

from pydantic import SecretStr

from doctally.errors import DoctallyError, SettingError
from doctally.settings import Settings

TABS = {
    "Language model": {
        "llm": "Model",
        "llm_key": "API key",
        "llm_url": "Server",
        "llm_context": "Context, in tokens",
        "llm_timeout": "Time-out, in seconds",
        "llm_scan_limit": "Requests before a scan asks first",
        "searxng_url": "SearXNG server",
    },
    "Retrieval": {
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
    },
    "Files": {
        "max_file_mb": "Largest file, in MB",
        "max_pages": "Most pages in a file",
        "page_timeout": "Seconds to wait for a page",
    },
}
TITLES = {name: title for titles in TABS.values() for name, title in titles.items()}
_TAB_OF = {name: tab for tab, titles in TABS.items() for name in titles}
# What is quoted or is a file's name comes from the user, so it is matched first and left alone.
_VARIABLE = re.compile(r"“[^”]*”|\bDOCTALLY_([A-Z_]+)\b(?!\.\w)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")

Entry = str | bool  # what a field shows: text, or the state of a switch


class Range(NamedTuple):
    is_whole: bool
    at_least: float | None
    above: float | None
    at_most: float | None

    def __str__(self) -> str:
        kind = "a whole number" if self.is_whole else "a number"
        if self.above is not None:
            return f"{kind} above {self.above:,}, up to {self.at_most:,}"
        return f"{kind} from {self.at_least:,} " + ("up" if self.at_most is None else f"to {self.at_most:,}")


def range_of(name: str) -> Range | None:
    """Return the values that a setting allows, or None if it is no number."""
    field = Settings.model_fields[name]
    edges = [
        next((getattr(limit, e) for limit in field.metadata if hasattr(limit, e)), None) for e in ("ge", "gt", "le")
    ]
    return Range(field.annotation is not float, *edges) if field.metadata else None


def entry_of(name: str, value: Any) -> Entry:
    """Return what a setting's field shows. A key is never sent back to the browser."""
    if isinstance(value, bool):
        return value
    if value is None or isinstance(value, SecretStr):
        return ""
    return str(value).removesuffix(".0") if range_of(name) else str(value)


def value_of(name: str, entry: Entry) -> Any:
    """Parse what was typed. An empty field, or the default, gives None. The range is left for Settings to check."""
    value: Any = entry.strip() if isinstance(entry, str) else entry
    if value and (allowed := range_of(name)):
        digits = value.replace(",", "") if _GROUPED.fullmatch(value) else value
        try:
            value = int(digits) if allowed.is_whole else float(digits)
        except ValueError:
            raise SettingError(name, "it is no number") from None
    return None if value in ("", Settings.model_fields[name].default) else value


def refusal(error: DoctallyError) -> str:
    """Say in the page's words why what was typed cannot be used."""
    if not (isinstance(error, SettingError) and error.name in TITLES):
        return str(error)
    title = f"“{TITLES[error.name]}”"
    if error.name == "llm":  # the provider is chosen, and not typed
        return f"{title} needs the model's name."
    allowed = range_of(error.name)
    return f"{title} must be {allowed}." if allowed else f"{title}: {error.cause}."


def in_page_words(message: str, fixed: Set[str]) -> str:
    """Messages name variables, for the command line. This names their fields instead, and says where to find them.

    A variable stays where the page cannot change it: it has no field, or it is among those that the environment fixes.
    """
    tabs: list[str] = []
    variables: list[str] = []

    def reworded(found: re.Match[str]) -> str:
        name = (found[1] or "").lower()
        if name in TITLES and name not in fixed:
            tabs.append(_TAB_OF[name])
            return f"“{TITLES[name]}”"
        if name in Settings.model_fields:
            variables.append(found[0])
        return found[0]

    sentences = [_VARIABLE.sub(reworded, message)]
    sentences += [f"See Settings › {tab}." for tab in dict.fromkeys(tabs)]
    if variables:
        names = " and ".join(dict.fromkeys(variables))
        sentences.append(f"Whoever runs Doctally sets {names} in the environment or in .env, and then restarts it.")
    return " ".join(sentences)
