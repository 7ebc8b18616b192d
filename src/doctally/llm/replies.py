"""The shapes of the language model's replies. prompts.py says what each part means."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from doctally.question import Kind, Requirement, Several, Steps, Text, Things
from doctally.tally import Occurs

_ANY_CASE = BeforeValidator(lambda word: str(word).strip().lower())


def _at_most(limit: int, of: str) -> Any:
    """Put a limit into the schema, which stops a model from running on. A longer reply is still accepted."""
    return Field(json_schema_extra={of: limit})


class Part(BaseModel):
    question: str = _at_most(600, "maxLength")
    english: str | None = None
    kind: Annotated[Kind, _ANY_CASE]
    things: Things | None = None


class Understood(BaseModel):
    parts: list[Part] = _at_most(10, "maxItems")


class Planned(Steps):
    sets: Several[int] = _at_most(50, "maxItems")
    any_of: Several[Requirement] = Field(default_factory=list)
    name: str | None = None
    distinct: bool = False
    occurs: Occurs | None = None
    part: Several[str] = Field(default_factory=list)
    doubt: str | None = None


class Quoted(BaseModel):
    block: int
    text: Text = _at_most(300, "maxLength")


class FieldValue(Quoted):
    field: str


class Named(BaseModel):
    block: int
    name: Text = _at_most(300, "maxLength")
    values: Several[FieldValue] = []
    is_document: bool = False


class Unit(BaseModel):
    field: str
    unit: str = _at_most(60, "maxLength")


class Found(BaseModel):
    items: list[Named]
    units: Several[Unit] = []
    stated: Quoted | None = None
    tells: bool = True
    doubt: str | None = None


class ColumnValue(Quoted):
    id: int
    verdict: Annotated[Literal["yes", "no"], _ANY_CASE] | None = None


class Filled(BaseModel):
    values: list[ColumnValue] = _at_most(100, "maxItems")


class Reconciled(BaseModel):
    same: list[list[int]]
    strays: list[int] = []


class Verdict(BaseModel):
    id: int
    verdict: Annotated[Literal["yes", "no", "repeat", "unclear"], _ANY_CASE]


class Verdicts(BaseModel):
    verdicts: list[Verdict] = _at_most(200, "maxItems")


class Point(BaseModel):
    id: int
    point: str = _at_most(500, "maxLength")


class Notes(BaseModel):
    points: list[Point] = _at_most(8, "maxItems")

    def are_given(self) -> bool:
        return bool(self.points)


class Reworded(BaseModel):
    question: str = _at_most(600, "maxLength")


class Relevant(BaseModel):
    relevant: list[int] = _at_most(100, "maxItems")


class Scores(BaseModel):
    correctness: Literal[1, 2, 3, 4, 5]
    relevance: Literal[1, 2, 3, 4, 5]
    faithfulness: Literal[1, 2, 3, 4, 5]
