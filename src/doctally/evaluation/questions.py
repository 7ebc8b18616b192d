"""A file of labelled questions: one JSON object a line."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from doctally.errors import DoctallyError
from doctally.reading.plain import decode

SAMPLE_QUESTIONS = Path(__file__).with_name("sample_questions.jsonl")
MAX_FILE_MB = 20
_NEEDS = {"count": "count", "list": "items", "fact": "answers", "followup": "answers"}


class Labelled(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: str = ""
    kind: Literal["count", "list", "fact", "followup", "unanswerable"]
    question: str
    documents: list[str] | None = None
    history: list[str] | None = None
    count: int | None = None
    items: list[list[str]] | None = None  # each with its accepted names
    answers: list[str] | None = None
    pages: list[tuple[str, int | None]] | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_misspelt_key(cls, given: Any) -> Any:
        """Other keys are the user's own notes, but "document" would silently leave a question without its scope."""
        for key in set(given) - set(cls.model_fields) if isinstance(given, dict) else ():
            for meant in set(get_close_matches(key.lower(), cls.model_fields, 1, 0.85)) - set(given):
                raise ValueError(f'"{key}" should be "{meant}"')
        return given

    @model_validator(mode="after")
    def _has_its_label(self) -> Self:
        label = _NEEDS.get(self.kind)
        if label and (getattr(self, label) is None or (label == "answers" and not self.answers)):
            raise ValueError(f'a question of kind "{self.kind}" needs "{label}"')
        return self

    @property
    def expected(self) -> str:
        """The label, in words."""
        if self.kind == "unanswerable":
            return "Not in the documents"
        if self.kind in ("fact", "followup"):
            return " or ".join(self.answers or [])
        items = "; ".join(" or ".join(names) for names in self.items or [])
        return ": ".join(filter(None, ["" if self.count is None else str(self.count), items])) or "No items"


def read_questions(path: Path) -> list[Labelled]:
    try:
        if path.stat().st_size > MAX_FILE_MB * 1e6:
            raise DoctallyError(f"{path} is larger than {MAX_FILE_MB} MB.")
        return parse_questions(path.read_bytes(), str(path))
    except OSError as error:
        raise DoctallyError(f"Cannot read {path}: {error.strerror}.") from None


def parse_questions(content: bytes, source: str) -> list[Labelled]:
    lines = decode(content).split("\n")
    questions = [_parsed(line, number, source) for number, line in enumerate(lines, 1) if line.strip()]
    if not questions:
        raise DoctallyError(f"{source} holds no questions.")
    return questions


def _parsed(line: str, number: int, source: str) -> Labelled:
    try:
        labelled = Labelled.model_validate_json(line)
    except ValidationError as error:
        problem = error.errors()[0]
        field = "".join(f'"{name}": ' for name in problem["loc"][:1])
        message = problem["msg"].removeprefix("Value error, ")
        raise DoctallyError(f"{source}, line {number}: {field}{message}.") from None
    return labelled.model_copy(update={"id": labelled.id or f"line {number}"})
