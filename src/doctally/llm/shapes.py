"""The shape of a reply: its schema for the server, and finding it in what the model wrote.

LangChain's `with_structured_output` is not used. It asks OpenAI and Anthropic for strict schemas, which cannot hold a
dictionary, and at Anthropic only so many optional fields. It also fails on a compatible server that ignores the schema
and puts its JSON in a code block.
"""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)
_OBJECT_START = re.compile(r'\{\s*["}]')


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    """Return the JSON schema without references, as llama.cpp, and so Ollama, may not follow nested ones."""
    from langchain_core.utils.json_schema import dereference_refs

    schema = dereference_refs(shape.model_json_schema())
    schema.pop("$defs", None)
    return schema


def found_in(text: str, shape: type[Shape]) -> Shape | None:
    """Find the JSON reply in a text, even in a code block or among remarks. A part of broken JSON never counts."""
    end = 0
    while start := _OBJECT_START.search(text, end):
        try:
            written, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            readings = written, _without_nulls(written)
        except (ValueError, RecursionError):
            return None
        for reading in readings:
            with suppress(ValidationError):
                reply = shape.model_validate(reading)
                if reply.model_fields_set or not reading:  # where every field is optional, any object would pass
                    return reply
    return None


def _without_nulls(value: Any) -> Any:
    """Drop the nulls, which models write for a field that they mean to leave out."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
