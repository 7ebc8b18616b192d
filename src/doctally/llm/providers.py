"""LangChain's chat models. Address, key and proxy are always given, so that no inherited variable redirects them."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from doctally.llm.endpoint import Endpoint

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

NO_KEY = SecretStr("none")  # without one, each client would look for a key of its own
REPLY_SHARE = 4  # one part in so many of the context is kept for the reply
MAX_REPLY_TOKENS = 8000  # many models refuse to be asked for much more
THINKING_TOKENS = 8000  # hosted models count their thinking as part of the reply
ANTHROPIC_VERSION = "2023-06-01"


@dataclass(frozen=True)
class Connection:
    endpoint: Endpoint
    chat: "BaseChatModel"
    context: int  # tokens

    @property
    def reply_tokens(self) -> int:
        return min(self.context // REPLY_SHARE, MAX_REPLY_TOKENS)

    def options(self, schema: dict[str, Any] | None, plain: bool) -> dict[str, Any]:
        """The arguments of one call. `plain` leaves out what some servers and models refuse.

        No schema is strict, and Anthropic, which knows no other kind, gets none. So a prompt must describe its reply.
        """
        limit = self.reply_tokens + (THINKING_TOKENS if self.endpoint.is_hosted and not plain else 0)
        if self.endpoint.provider == "anthropic":
            return {"max_tokens": limit}
        if self.endpoint.provider == "ollama":
            options = {"num_ctx": self.context, "num_predict": limit, "temperature": 0}
            reasoning = "low" if self.endpoint.must_think else False
            return {"options": options} | ({} if plain else {"reasoning": reasoning, "format": schema})
        if plain:
            return {"stream_usage": False}
        # LangChain would rename max_tokens to a field that many compatible servers ignore.
        body: dict[str, Any] = (
            {"max_completion_tokens": limit} if self.endpoint.is_hosted else {"max_tokens": limit, "temperature": 0}
        )
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        return {"extra_body": body, "stream_usage": True}


def connect(endpoint: Endpoint, context: int | None, timeout: float) -> Connection:
    wanted = context or endpoint.usual_context
    # Ollama lowers a larger `num_ctx` to this, and then cuts the prompt without a word.
    limit = endpoint.description.trained_context if endpoint.description else None
    return Connection(endpoint, _chat_model(endpoint, timeout), min(wanted, limit or wanted))


@lru_cache(maxsize=4)
def _chat_model(endpoint: Endpoint, timeout: float) -> "BaseChatModel":
    http: dict[str, Any] = dict(endpoint.http_options, event_hooks={"request": [partial(_set_own_headers, endpoint)]})
    if endpoint.provider == "ollama":
        from langchain_ollama import ChatOllama

        return ChatOllama(model=endpoint.model, base_url=endpoint.url, sync_client_kwargs=http | {"timeout": timeout})
    # The clients' own retries would wait for as long as a server likes, and tell nobody.
    common: dict[str, Any] = {
        "model": endpoint.model,
        "base_url": endpoint.url,
        "api_key": endpoint.key or NO_KEY,
        "timeout": timeout,
        "max_retries": 0,
    }
    if endpoint.provider == "openai":
        import openai
        from langchain_openai import ChatOpenAI

        client = openai.DefaultHttpxClient(**http)
        return ChatOpenAI(
            **common, http_client=client, http_socket_options=(), openai_proxy=None, use_responses_api=False
        )
    import anthropic
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(**common, http_client=anthropic.DefaultHttpxClient(**http), anthropic_proxy=None)


def _set_own_headers(endpoint: Endpoint, request: Any) -> None:
    """Replace a request's headers, as the clients add keys from the environment whichever server they call."""
    headers = {
        "host": request.url.netloc.decode(),
        "content-length": str(len(request.content)),
        "content-type": "application/json",
        "accept": "application/json",
        "user-agent": "doctally",
    }
    if endpoint.provider == "anthropic":
        headers["anthropic-version"] = ANTHROPIC_VERSION
    kept = ["x-stainless-raw-response"]  # the client's note to itself, which it reads back
    if endpoint.is_hosted and endpoint.provider == "openai":
        kept += ["openai-organization", "openai-project"]
    headers |= {name: request.headers[name] for name in kept if name in request.headers}
    request.headers.clear()
    request.headers.update(headers | endpoint.credentials)
