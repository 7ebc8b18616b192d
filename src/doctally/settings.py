"""Every setting, read once from arguments, DOCTALLY_* variables and .env."""

from pathlib import Path
from typing import Any

from platformdirs import user_data_path
from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from doctally.errors import DoctallyError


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
        "sentence-transformers/all-MiniLM-L6-v2",
        description="A sentence-transformers model, by name or folder. A change re-indexes the library.",
    )
    specific_k: int = Field(20, ge=1, description="Candidates reranked for a specific fact.")
    general_k: int = Field(50, ge=1, description="Candidates reranked for a general question.")
    dense_candidate_k: int = Field(50, ge=1, description="Passages that each search hands to fusion.")
    rerank_top_k: int = Field(12, ge=1, description="Passages kept after reranking.")
    final_context_docs: int = Field(5, ge=1, description="Passages that the reader reads.")
    intent_routing: bool = Field(True, description="Off, every question is searched with equal weights and SPECIFIC_K.")
    grading: bool = Field(True, description="Off, no passage is dropped as irrelevant.")
    min_grade: float = Field(0.25, ge=0, le=1, description="The keyword grade from which a passage is relevant.")
    min_confidence: float = Field(0.35, ge=0, le=1, description="A less likely answer is declined.")
    max_retries: int = Field(1, ge=0, le=3, description="Repairs of a search that failed.")
    max_file_mb: int = Field(200, ge=1, description="Larger files are refused.")
    max_pages: int = Field(5000, ge=1, description="Longer files are refused.")
    page_timeout: float = Field(
        120, gt=0, description="Seconds without progress after which reading a file is given up."
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).upper().removeprefix("DOCTALLY_")
            cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
            raise DoctallyError(f"Bad setting DOCTALLY_{name}: {cause}.") from None

    @field_validator("home")
    @classmethod
    def _expand_home(cls, folder: Path) -> Path:
        return folder.expanduser()
