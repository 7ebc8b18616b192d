"""The things that a question counts, lists or computes over, as a language model understands it."""

from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator

Op = Literal[
    "is", "contains", "starts_with", "filled",
    "=", ">", ">=", "<", "<=", "between",
    "during", "after", "before", "since", "until",
]  # fmt: skip
Kind = Literal["tally", "fact", "explanation", "comparison", "summary"]
T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(lambda one: one if isinstance(one, list) else [one])]  # or a single one
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]


class Requirement(BaseModel):
    field: str
    op: Op
    values: Several[Text] = []  # of several, any will do
    negated: bool = False


class Steps(BaseModel):
    """What code does with the things, in this order."""

    where: Several[Requirement] = []
    judge: str | None = None  # a condition in words, which the language model decides for each
    in_every_document: bool = False
    group_by: str | None = None
    per: Literal["month", "quarter", "year"] | None = None
    compute: Literal["sum", "average", "median", "min", "max", "range", "share"] | None = None
    compute_on: str | None = None
    order_by: str | None = None
    descending: bool = False
    limit: int | None = None
    show: Several[str] = []

    @property
    def fields(self) -> list[str]:
        named = [*(one.field for one in self.where), self.group_by, self.compute_on, self.order_by, *self.show]
        return list(dict.fromkeys(filter(None, named)))


class Things(Steps):
    noun: str  # in English: "projects"
    description: str  # with the conditions that need reading: "projects that are finished"
    once: bool = False  # one that several documents name is still one, as a person is and a resolution is not
