"""What each call takes, does and returns. They run in worker threads, and know nothing of HTTP but their status."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, make_dataclass
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    TypeAdapter,
    ValidationError,
    WithJsonSchema,
    field_validator,
)
from starlette.datastructures import UploadFile

from doctally.answer import Answer
from doctally.api.problems import Problem
from doctally.store.records import Document
from doctally.store.sets import SetSummary
from doctally.store.store import scratch_in
from doctally.tally import WrittenPlan
from doctally.trace import Trace
from doctally.workspace import waiting
from doctally.workspace.workspace import Workspace

_PUBLIC = [field for field in fields(Document) if field.repr]  # the rest is the store's own, such as a path
PublicDocument = make_dataclass("Document", [(field.name, field.type) for field in _PUBLIC])
_TRACE_TEXTS = {key: TypeAdapter(kind) for key, kind in get_type_hints(Trace).items() if kind in (str, list[str])}

Reply = tuple[int, object]  # a status, and what is sent as JSON


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt "documents" must not quietly mean all of them


class Upload(Arguments):
    file: Annotated[InstanceOf[UploadFile], WithJsonSchema({"type": "string", "format": "binary"})]
    password: str = Field(default="", description="Of a locked PDF. It is never stored.")
    replace: bool = Field(default=False, description="Replace the document of the same name. Otherwise both are kept.")


class Named(Arguments):
    name: str


class Scope(Arguments):
    documents: list[str] = Field(default=[], description="Only these, by their names. Default: all.")


class Question(Arguments):
    """The arguments of `Library.ask`, and a collection."""

    model_config = ConfigDict(strict=True)

    question: str
    documents: list[str] | None = Field(default=None, description="Only these, by their names. Default: all.")
    collection: str | None = Field(default=None, description="Only the documents of this collection, and any named.")
    history: list[Answer] | None = Field(default=None, description="Earlier answers, as they came, the latest last.")
    reading: str | None = Field(default=None, description="The id of one of an answer's alternatives.")
    plan: WrittenPlan | None = Field(default=None, description="It answers the question in the planner's place.")
    remember: bool = Field(default=False, description="The reading or the plan also holds when it is asked again.")
    scan: bool = Field(default=False, description="Take up the offer of a long scan by the language model.")
    web: bool = Field(default=False, description="Take up the offer of a web search.")

    @field_validator("history")
    @classmethod
    def _traces_are_sound(cls, history: list[Answer] | None) -> list[Answer] | None:
        """A trace is taken as it comes, but a follow-up reads its names and words."""
        for key, value in (entry for answer in history or [] for entry in answer.trace.items()):
            try:
                if key in _TRACE_TEXTS:
                    _TRACE_TEXTS[key].validate_python(value)
            except ValidationError:
                raise ValueError(f'a trace\'s "{key}" has been changed; send the answers as they came') from None
        return history


def list_documents(workspace: Workspace, _: Arguments) -> Reply:
    """List the documents"""
    return 200, [_public(document) for document in workspace.documents()]


def add_document(workspace: Workspace, given: Upload) -> Reply:
    """Add a document, and reply when it can be asked"""
    with scratch_in(workspace.folder) as scratch:
        try:
            upload = waiting.keep(scratch, given.file.filename or "", given.file.file.read())
        except OSError as error:
            raise Problem("unavailable", f"Cannot store the file in the library's folder: {error.strerror}.") from None
        is_known = workspace.with_digest(upload.digest)
        document = workspace.add(upload.content, given.password or None, given.replace, name=upload.name)
    return 200 if is_known else 201, _public(document)


def remove_document(workspace: Workspace, given: Named) -> Reply:
    """Remove a document, and everything that is derived from it"""
    workspace.remove(given.name)
    return 204, None


def ask(workspace: Workspace, given: Question) -> Reply:
    """Answer a question"""
    arguments = dict(given)
    collection = arguments.pop("collection")
    arguments["documents"] = workspace.collections.scope(given.documents, [] if collection is None else [collection])
    return 200, workspace.ask(**arguments).to_dict()


def list_sets(workspace: Workspace, given: Scope) -> Reply:
    """List the sets of records that can be counted"""
    return 200, [asdict(summary) for summary in workspace.sets(given.documents or None)]


def run_plan(workspace: Workspace, plan: WrittenPlan) -> Reply:
    """Run a plan"""
    return 200, workspace.run(plan).to_dict()


def _public(document: Document) -> dict[str, object]:
    return {field.name: getattr(document, field.name) for field in _PUBLIC}


@dataclass(frozen=True)
class Call:
    """Both the routes and the OpenAPI description are made from these."""

    method: str
    path: str
    work: Callable[[Workspace, Any], Reply]
    takes: Any
    given_in: Literal["path", "query", "json", "form"]
    returns: Any
    statuses: dict[int, str]


CALLS = [
    Call("GET", "/documents", list_documents, Arguments, "query", list[PublicDocument], {200: "The documents"}),  # type: ignore[valid-type]
    Call("POST", "/documents", add_document, Upload, "form", PublicDocument, {201: "Added", 200: "It was there"}),
    Call("DELETE", "/documents/{name}", remove_document, Named, "path", None, {204: "Removed"}),
    Call("POST", "/ask", ask, Question, "json", Answer, {200: "The answer, also where nothing was found"}),
    Call("GET", "/sets", list_sets, Scope, "query", list[SetSummary], {200: "The sets"}),
    Call("POST", "/run", run_plan, WrittenPlan, "json", Answer, {200: "The plan's result"}),
]
