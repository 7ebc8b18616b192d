"""Which models a server has, and having Ollama download one. Neither sends anything of the user's but the key."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.llm.endpoint import Endpoint
from doctally.llm.providers import ANTHROPIC_VERSION

RECOMMENDED, RECOMMENDED_SIZE = "qwen3:8b", "about 5 GB"
LIST_TIMEOUT = 15  # seconds
PULL_TIMEOUT = 600  # Ollama is silent while it checks what it has downloaded
_LIST_PATHS = {"ollama": "/api/tags", "openai": "/models", "anthropic": "/v1/models?limit=1000"}


class _Model(BaseModel):
    name: str = Field(validation_alias=AliasChoices("id", "name"))


class _Models(BaseModel):
    models: list[_Model] | None = Field(validation_alias=AliasChoices("data", "models"))


class _Progress(BaseModel):
    status: str = ""
    error: str = ""
    digest: str = ""  # of one of the model's files
    total: int = 0
    completed: int = 0


def models_at(endpoint: Endpoint) -> list[str]:
    with _client(endpoint, LIST_TIMEOUT, "list its models") as client:
        response = client.get(endpoint.url + _LIST_PATHS[endpoint.provider]).raise_for_status()
        return sorted({model.name for model in _Models.model_validate_json(response.content).models or []})


def pull(endpoint: Endpoint, model: str, on_event: OnEvent) -> None:
    """Have Ollama download a model. It keeps what it has got so far, so a second attempt goes on from there."""
    files: dict[str, _Progress] = {}
    with (
        _client(endpoint, PULL_TIMEOUT, f"download {model}") as client,
        client.stream("POST", f"{endpoint.url}/api/pull", json={"model": model}) as response,
    ):
        for line in filter(None, response.raise_for_status().iter_lines()):
            progress = _Progress.model_validate_json(line)
            if progress.error:
                raise DoctallyError(f"Ollama could not download {model}: {progress.error[:200].rstrip('.')}.")
            if progress.status == "success":
                return
            files[progress.digest] = progress
            on_event(_report(model, list(files.values())))
    raise DoctallyError(f"The download of {model} broke off. Start it again, and it goes on from there.")


def _report(model: str, files: list[_Progress]) -> Event:
    done, total = sum(min(file.completed, file.total) for file in files), sum(file.total for file in files)
    if not total:
        return Event(f"Looking up {model}")
    if done == total:
        return Event(f"Checking {model}", 1)
    return Event(f"Downloading {model}: {done / 1e9:.1f} of {total / 1e9:.1f} GB", done / total)


@contextmanager
def _client(endpoint: Endpoint, timeout: float, task: str) -> Iterator[httpx.Client]:
    version = {"anthropic-version": ANTHROPIC_VERSION} if endpoint.provider == "anthropic" else {}
    try:
        with httpx.Client(headers=endpoint.credentials | version, timeout=timeout, **endpoint.http_options) as client:
            yield client
    except (httpx.HTTPError, httpx.InvalidURL, ValidationError, UnicodeError) as error:
        raise DoctallyError(f"The server at {endpoint.host} did not {task}: {_cause(error, endpoint)}.") from None


def _cause(error: Exception, endpoint: Endpoint) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        if (status := error.response.status_code) in (401, 403):
            return f"it {'rejected the' if endpoint.key else 'needs an'} API key (HTTP {status})"
        return f"it answered HTTP {status}. Check the provider and the server's address"
    if isinstance(error, ValidationError):
        return "its response was malformed. Check the provider and the server's address"
    if isinstance(error, httpx.ConnectError) and endpoint.provider == "ollama":
        return "nothing answers there. Install Ollama from ollama.com, and start it"
    if isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
        return "the connection broke off. Try again"
    return "it could not be reached, or took too long. Check the server's address and the network"
