"""A plan: which records to take, and what to compute from them. Anybody may write one, and only code runs it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, ValidationError, field_validator, model_validator

from doctally.errors import DoctallyError

WordTest = Literal["is", "contains", "quotes", "starts_with"]
AmountTest = Literal["=", ">", ">=", "<", "<=", "between"]
DateTest = Literal["during", "after", "before", "since", "until"]
Operation = Literal["sum", "average", "median", "min", "max", "range", "share"]

# The columns that every record has, beside its fields.
NAME, SECTION, TEXT, PAGE, DOCUMENT, POSITION = "@name", "@section", "@text", "@page", "@document", "@position"
NUMBER, AMOUNT, DATE = "@number", "@amount", "@date"  # that it is numbered by, and that its text holds
PERIOD, START, END, DURATION = "@period", "@start", "@end", "@duration"
BUILT_IN = (NAME, SECTION, TEXT, PAGE, DOCUMENT, POSITION, NUMBER, AMOUNT, DATE, PERIOD, START, END, DURATION)
# The columns that a plan's `compare` gives its records: for "changes", and for "presence".
CHANGE, WHAT_CHANGED, OLD_AND_NEW = "Change", "What changed", "Old and new"
ADDED, DROPPED, CHANGED, UNCHANGED = CHANGES = "Added", "Dropped", "Changed", "Unchanged"
BEFORE, DIFFERENCE, PERCENT = "{} before", "{} difference", "{} difference in %"
TIMES_FOUND, TIMES_MISSING, FOUND_IN, MISSING_FROM = "Times found", "Times missing", "Found in", "Missing from"


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Condition(_Part):
    column: str = Field(description=f"One of the set's, or one that every record has: {', '.join(BUILT_IN)}.")
    op: Literal[WordTest, AmountTest, DateTest, "filled"] = Field(
        default="is",
        description="is: the whole cell or one of its entries, in any case. contains: these words in a row, in any of "
        'their forms. quotes: the very words. The signs and between take amounts, such as "$1.2M". during, after, '
        'before, since and until take dates, such as "Q1 2026". filled: ticked or not blank; it takes no value.',
    )
    value: str | tuple[str, ...] | None = Field(default=None, description="Of several, any will do; between takes two.")
    other_column: str | None = Field(default=None, description="In place of a value.")
    negated: bool = False
    edge: Literal["start", "end"] | None = Field(default=None, description="Of a period in the column.")
    note: str | None = Field(default=None, description="The answer shows this in place of the condition.")

    @property
    def values(self) -> tuple[str, ...]:
        return (self.value,) if isinstance(self.value, str) else self.value or ()

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.op == "between" and len(self.values) != 2:
            raise ValueError('"between" takes a list of two values')
        if self.op != "filled" and (self.value is None) == (self.other_column is None):
            raise ValueError(f'"{self.op}" takes either a value or an other_column')
        if self.value == () and self.op in (*get_args(AmountTest), *get_args(DateTest)):
            raise ValueError(f'"{self.op}" needs a value to compare with, and the list is empty')
        return self


class AnyOf(_Part):
    any: tuple[Condition, ...] = Field(min_length=1)


Where = tuple[Condition | AnyOf, ...]  # all of them must hold


class Source(_Part):
    """One set, with what holds for it alone: "Leeds" may be a section in one document and a value in another."""

    id: str
    where: Where = ()
    columns: dict[str, str] = Field(default={}, description="For a column of the plan, this set's own name.")
    phrase: str | None = Field(
        default=None, description='With the set "the document itself": the records are the places with these words.'
    )
    take: Literal["parts", "attendance"] | None = Field(
        default=None,
        description='With the set "the document itself": its sections, clauses and rows, or the people at its meeting.',
    )


class Compute(_Part):
    op: Operation
    column: str | None = Field(default=None, description="Only a share may go without, and is then one of the count.")
    part: tuple[str, ...] = Field(
        default=(), description="Of a share: only the conditions on these columns tell the part from the whole."
    )

    @model_validator(mode="after")
    def _has_a_column(self) -> Self:
        if not self.column and self.op != "share":
            raise ValueError(f'"{self.op}" needs a column')
        if self.part and self.op != "share":
            raise ValueError('"part" goes with a share')
        return self


class Occurs(_Part):
    op: Literal["=", ">", ">=", "<", "<="]
    value: int


class Plan(_Part):
    """The steps apply in the order of these fields."""

    sets: tuple[Source, ...] = Field(min_length=1, description="The ids of the sets, whose records are taken together.")
    compare: Literal["changes", "presence"] | None = Field(
        default=None,
        description=f'Match the records of the sets, the oldest set first. changes gives the columns "{CHANGE}" '
        f'({", ".join(CHANGES)}) and "{WHAT_CHANGED}". presence gives "{TIMES_FOUND}" and "{TIMES_MISSING}".',
    )
    where: Where = Field(default=(), description='All must hold. Of those in {"any": [...]}, one is enough.')
    name: str | None = Field(default=None, description="The column that names the items.")
    distinct: bool = Field(default=False, description="Items of one name count once. With name: a column's values.")
    occurs: Occurs | None = Field(default=None, description="With distinct: how many records an item must stand for.")
    join: bool = Field(default=True, description="An item that several documents name counts once.")
    in_every_document: bool = Field(default=False, description="Keep only the items that every set's document names.")
    group_by: str | None = Field(default=None, description="A column. Each group gets its count, and its figure.")
    per: Literal["month", "quarter", "year"] | None = Field(default=None, description="To group by a date.")
    compute: Compute | None = Field(default=None, description="A figure. The count is always given, and needs none.")
    order_by: str | None = Field(default=None, description="A column. Without it, groups go by their figure.")
    descending: bool = False
    limit: int | None = Field(default=None, ge=1, description="Items or groups to keep. Ties with the last one stay.")
    show: tuple[str, ...] = Field(default=(), description="Further columns for the answer's table.")
    noun: str = Field(default="items", description="What the answer calls the items.")

    @field_validator("sets", mode="before", json_schema_input_type=list[str | Source])
    @classmethod
    def _ids_may_stand_alone(cls, sets: Any) -> Any:
        listed = [sets] if isinstance(sets, str) else sets
        return [{"id": one} if isinstance(one, str) else one for one in listed] if isinstance(listed, list) else sets

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.occurs and not self.distinct:
            raise ValueError('"occurs" needs distinct')
        if self.per and not self.group_by:
            raise ValueError('"per" needs group_by')
        if self.compare and self.in_every_document:
            raise ValueError(f'with "compare", a condition on "{TIMES_MISSING}" takes the place of in_every_document')
        if len({(source.id, source.phrase) for source in self.sets}) < len(self.sets):
            raise ValueError("a set is named twice")
        return self

    @property
    def measured(self) -> str | None:
        """The column that is computed on."""
        return self.compute.column if self.compute else None

    @property
    def all_where(self) -> Where:
        """The conditions on all the sets, and then those on single ones."""
        return (*self.where, *(entry for source in self.sets for entry in source.where))

    @property
    def is_of_values(self) -> bool:
        """Whether an item is one value of a column, and so stands for all the records that have it."""
        return self.distinct and bool(self.name)

    def changed(self, **changes: Any) -> "Plan":
        return self.model_copy(update=changes)

    def to_dict(self) -> dict[str, Any]:
        """Return the plan as JSON data, without the keys that are at their defaults."""
        plain = self.model_dump(mode="json", exclude_defaults=True)
        return plain | {"sets": [source["id"] if len(source) == 1 else source for source in plain["sets"]]}


# For an argument whose schema is a plan's, and whose faults `plan_from` is left to explain.
WrittenPlan = Annotated[Mapping[str, Any] | str, PlainValidator(lambda given: given, json_schema_input_type=Plan)]
_PARTS: dict[object, type[_Part]] = {"sets": Source, "where": Condition, "compute": Compute, "occurs": Occurs}


def plan_from(given: Mapping[str, Any] | str) -> Plan:
    """Read a plan from a dictionary or its JSON. An invalid one raises an error that says how to mend it."""
    try:
        return Plan.model_validate_json(given) if isinstance(given, str) else Plan.model_validate(given)
    except ValidationError as error:
        raise DoctallyError(_explained(error)) from None


def _explained(error: ValidationError) -> str:
    # Of the two things that an entry of `where` may be, only the one that was meant has a useful error.
    problems = [problem for problem in error.errors() if "AnyOf" not in problem["loc"] or "any" in problem["loc"]]
    meant = [problem for problem in problems if "AnyOf" in problem["loc"] and problem["type"] != "missing"]
    # A wrong key also leaves the right one missing, and says more.
    wrong_keys = [one for one in problems if one["type"] == "extra_forbidden" and one["loc"][-1] != "any"]
    problem = (meant or wrong_keys or problems)[0]
    path = ".".join(str(step) for step in problem["loc"] if isinstance(step, int) or step.isidentifier())
    cause = problem["msg"]
    if problem["type"] == "extra_forbidden":
        part = next((_PARTS[step] for step in reversed(problem["loc"][:-1]) if step in _PARTS), Plan)
        cause = f"there is no such key. The keys are: {', '.join(part.model_fields)}"
    where = f" at {path.replace('.AnyOf', '')}" if path else ""
    return f"The plan is not valid{where}: {cause.removeprefix('Value error, ')}."


def one_or_all(values: Sequence[str]) -> str | tuple[str, ...]:
    """Return values in the form that a condition takes: a single one stands alone."""
    return values[0] if len(values) == 1 else tuple(values)


def where_of(groups: Iterable[Sequence[Condition]]) -> Where:
    """Return conditions by which at least one of each group must hold."""
    return tuple(group[0] if len(group) == 1 else AnyOf(any=tuple(group)) for group in groups)


def conditions_in(where: Where) -> Iterator[Condition]:
    for entry in where:
        yield from entry.any if isinstance(entry, AnyOf) else [entry]
