"""Every setting, read once from arguments, DOCTALLY_* variables and .env."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from doctally.errors import SettingError

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
USUAL_URLS = {
    "ollama": "http://127.0.0.1:11434",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="DOCTALLY_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        dotenv_filtering="match_prefix",  # a .env file also holds other programs' variables
        frozen=True,
    )

    home: Path = Field(
        default_factory=lambda: user_data_path("doctally", appauthor=False),
        description="The library folder of the command line and the web app.",
    )
    embedder: str = Field(
        EMBEDDER,
        description="A sentence-transformers model, by name or folder. A change re-indexes the library.",
    )
    gpu: bool = Field(True, description="Off, the built-in models stay on the processor even where there is a GPU.")
    specific_k: int = Field(20, ge=1, description="Candidates reranked for a specific fact, at most.")
    general_k: int = Field(50, ge=1, description="Candidates reranked for a general question.")
    dense_candidate_k: int = Field(50, ge=1, description="Passages that each search hands to fusion.")
    rerank_top_k: int = Field(12, ge=1, description="Passages kept after reranking.")
    final_context_docs: int = Field(5, ge=1, description="Passages that the reader reads.")
    intent_routing: bool = Field(True, description="Off, every question is searched alike, with equal weights.")
    grading: bool = Field(True, description="Off, no passage is dropped as irrelevant.")
    min_grade: float = Field(0.25, ge=0, le=1, description="The keyword grade from which a passage is relevant.")
    min_confidence: float = Field(0.35, ge=0, le=1, description="A less likely answer is declined.")
    max_retries: int = Field(1, ge=0, le=3, description="Repairs of a search that failed.")
    show_repairs: bool = Field(True, description="Say what was searched for instead of the question.")
    max_file_mb: int = Field(200, ge=1, description="Larger files are refused.")
    max_pages: int = Field(5000, ge=1, description="Longer files are refused.")
    page_timeout: float = Field(
        120, gt=0, le=1_000_000, description="Seconds without progress after which reading a file is given up."
    )
    llm: str | None = Field(None, description="The language model: ollama:NAME, openai:NAME or anthropic:NAME.")
    llm_url: str | None = Field(None, description="Its server, where that is not the provider's usual one.")
    llm_key: SecretStr | None = Field(None, exclude=True, description="Its API key.")
    llm_context: int | None = Field(None, ge=2048, description="Tokens for a prompt and its reply.")
    llm_timeout: float = Field(120, gt=0, le=3600, description="Seconds of silence after which a call is given up.")
    llm_grading: bool = Field(False, description="The language model grades the passages, at one more request.")
    llm_scan_limit: int = Field(10, ge=0, description="A scan of more requests than this asks first.")
    searxng_url: str | None = Field(None, description="A SearXNG server, to offer a web search where nothing is found.")
    chroma_url: str | None = Field(
        None, description="A Chroma server for the vectors, in place of the library's folder."
    )
    dask_url: str | None = Field(None, description="A Dask scheduler, whose workers then get and index new files.")
    password: SecretStr | None = Field(
        None, exclude=True, description="Of the web app. Any host but localhost needs one."
    )
    api_token: SecretStr | None = Field(None, exclude=True, description="Of the HTTP API, which is off without one.")
    openai_api_key: SecretStr | None = Field(None, validation_alias="OPENAI_API_KEY", exclude=True)
    anthropic_api_key: SecretStr | None = Field(None, validation_alias="ANTHROPIC_API_KEY", exclude=True)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).lower().removeprefix("doctally_")
            cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise SettingError(name, cause.removeprefix("Value error, ")) from None

    @classmethod
    def settings_customise_sources(cls, settings_cls: Any, *_: Any, **sources: Any) -> Any:
        def merged() -> dict[str, Any]:
            return overlaid(sources["dotenv_settings"](), sources["env_settings"](), sources["init_settings"]())

        return (merged,)

    @field_validator("home")
    @classmethod
    def _expand_home(cls, folder: Path) -> Path:
        return folder.expanduser()

    @field_validator("llm")
    @classmethod
    def _has_provider_and_name(cls, llm: str | None) -> str | None:
        provider, _, name = (part.strip() for part in (llm or "").partition(":"))
        if llm and not (provider.lower() in USUAL_URLS and name):
            raise ValueError("write ollama:NAME, openai:NAME or anthropic:NAME")
        return f"{provider.lower()}:{name}" if llm else None

    @field_validator("llm_url", "searxng_url", "chroma_url")
    @classmethod
    def _is_a_bare_address(cls, url: str | None) -> str | None:
        """Addresses are shown in messages, so they may hold no secret."""
        if not url:
            return None
        parts = urlsplit(url := url.strip().rstrip("/"))
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or " " in url:
            raise ValueError("write an address such as http://127.0.0.1:8080")
        if parts.username is not None or parts.query or parts.fragment:
            raise ValueError("the address may hold no password, key or query")
        return url

    @field_validator("dask_url")
    @classmethod
    def _is_a_scheduler(cls, url: str | None) -> str | None:
        if url and not re.fullmatch(r"(?:(?:tcp|tls)://)?[^\s/@]+:\d+", url := url.strip().rstrip("/")):
            raise ValueError("write an address such as tcp://127.0.0.1:8786")
        return url or None

    @field_validator("api_token")
    @classmethod
    def _without_space_around(cls, token: SecretStr | None) -> SecretStr | None:
        """A header cannot carry it."""
        return SecretStr(bare) if token and (bare := token.get_secret_value().strip()) else None

    @field_validator("llm_key", "openai_api_key", "anthropic_api_key")
    @classmethod
    def _without_line_ends(cls, key: SecretStr | None) -> SecretStr | None:
        """An HTTP client would refuse them with an error that repeats the key."""
        return SecretStr(bare) if key and (bare := "".join(key.get_secret_value().split())) else None


def overlaid(*layers: dict[str, Any]) -> dict[str, Any]:
    """Each layer of values wins over those before it. A key stays behind when a later layer names another server."""
    values: dict[str, Any] = {}
    for layer in layers:
        later = values | layer
        before = server_of(values.get("llm") or later.get("llm"), values.get("llm_url"))
        is_named = values.get("llm") or values.get("llm_url")
        if is_named and before != server_of(later.get("llm"), later.get("llm_url")):
            values.pop("llm_key", None)
        values |= layer
    return values


def server_of(llm: str | None, url: str | None) -> str:
    """The root of the model's API, or "". People paste it with or without the parts that each client adds itself."""
    provider = str(llm or "").partition(":")[0].strip().lower()
    root = str(url or USUAL_URLS.get(provider, "")).strip().rstrip("/")
    if provider == "openai":
        return root.removesuffix("/chat/completions") if root.count("/") > 2 else f"{root}/v1"
    return root.removesuffix("/chat").removesuffix("/api") if provider == "ollama" else root.removesuffix("/v1")
