"""The OpenAPI description, made from the types that the calls take and return."""

from collections import defaultdict
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from pydantic import TypeAdapter

from doctally.api.calls import CALLS, Call
from doctally.api.problems import PREFIX, STATUS, Problem

JSON = "application/json"
MEDIA_TYPES = {"json": JSON, "form": "multipart/form-data"}
Schema = dict[str, Any]


def description() -> Schema:
    types = [Problem, *(call.returns for call in CALLS), *(one.takes for one in CALLS if one.given_in in MEDIA_TYPES)]
    found, shared = TypeAdapter.json_schemas(
        [(number, "validation", TypeAdapter(one)) for number, one in enumerate(types)],
        ref_template="#/components/schemas/{model}",
    )

    def content(of: Any, media_type: str = JSON) -> Schema:
        return {"content": {media_type: {"schema": found[types.index(of), "validation"]}}} if of else {}

    problems = {
        str(status): {"description": HTTPStatus(status).phrase} | content(Problem) for status in STATUS.values()
    }
    paths: dict[str, Schema] = defaultdict(dict)
    for call in CALLS:
        replies = {str(status): {"description": text} | content(call.returns) for status, text in call.statuses.items()}
        operation: Schema = {"operationId": call.work.__name__, "summary": call.work.__doc__}
        if call.given_in in MEDIA_TYPES:
            operation["requestBody"] = {"required": True} | content(call.takes, MEDIA_TYPES[call.given_in])
        else:
            operation["parameters"] = _parameters_of(call)
        paths[PREFIX + call.path][call.method.lower()] = operation | {"responses": replies | problems}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Doctally", "version": version("doctally")},
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": shared["$defs"], "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _parameters_of(call: Call) -> list[Schema]:
    return [
        {"name": name, "in": call.given_in, "required": call.given_in == "path", "schema": schema}
        for name, schema in call.takes.model_json_schema()["properties"].items()
    ]
