"""LangChain's chat models. Address, key and proxy are always given, so that no inherited variable redirects them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr

from doctally.llm.endpoint import Endpoint, is_loopback

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

NO_KEY = SecretStr("none")  # without one, each client would look for a key of its own
REPLY_SHARE = 4  # one part in so many of the context is kept for the reply


@dataclass(frozen=True)
class Connection:
    endpoint: Endpoint
    chat: "BaseChatModel"
    context: int  # tokens

    @property
    def reply_tokens(self) -> int:
        return self.context // REPLY_SHARE

    def options(self, schema: dict[str, Any] | None, plain: bool) -> dict[str, Any]:
        """The arguments of one call. `plain` leaves out what some servers and models refuse."""
        if self.endpoint.provider == "anthropic":
            return {"max_tokens": self.reply_tokens}
        if self.endpoint.provider == "ollama":
            options = {"num_ctx": self.context, "num_predict": self.reply_tokens, "temperature": 0}
            return {"options": options} | ({} if plain else {"reasoning": False, "format": schema})
        if plain:
            return {"stream_usage": False}
        # LangChain would rename max_tokens to a field that many compatible servers ignore.
        body: dict[str, Any] = (
            {"max_completion_tokens": self.reply_tokens}
            if self.endpoint.is_hosted
            else {"max_tokens": self.reply_tokens, "temperature": 0}
        )
        if schema:
            body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        return {"extra_body": body, "stream_usage": True}


def connect(endpoint: Endpoint, context: int | None, timeout: float) -> Connection:
    wanted = context or endpoint.usual_context
    limit = _trained_context(endpoint, timeout) if endpoint.provider == "ollama" else None
    return Connection(endpoint, _chat_model(endpoint, timeout), min(wanted, limit or wanted))


@lru_cache(maxsize=4)
def _chat_model(endpoint: Endpoint, timeout: float) -> "BaseChatModel":
    if endpoint.provider == "ollama":
        from langchain_ollama import ChatOllama

        return ChatOllama(model=endpoint.model, base_url=endpoint.url, client_kwargs=_ollama_http(endpoint, timeout))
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

        client = openai.DefaultHttpxClient(**_http(endpoint))
        return ChatOpenAI(
            **common, http_client=client, http_socket_options=(), openai_proxy=None, use_responses_api=False
        )
    import anthropic
    from langchain_anthropic import ChatAnthropic

    return ChatAnthropic(**common, http_client=anthropic.DefaultHttpxClient(**_http(endpoint)), anthropic_proxy=None)


def _http(endpoint: Endpoint) -> dict[str, Any]:
    """What is meant for this machine takes no proxy, and nothing is redirected to another."""
    return {"trust_env": not is_loopback(endpoint.url), "follow_redirects": False}


def _ollama_http(endpoint: Endpoint, timeout: float) -> dict[str, Any]:
    headers = {"authorization": f"Bearer {(endpoint.key or NO_KEY).get_secret_value()}"}
    return _http(endpoint) | {"timeout": timeout, "headers": headers}


def _trained_context(endpoint: Endpoint, timeout: float) -> int | None:
    """Ollama lowers a larger `num_ctx` to this, and then cuts the prompt without a word."""
    import ollama

    # Whatever fails here fails again in the call itself, which explains it.
    with suppress(Exception), ollama.Client(endpoint.url, **_ollama_http(endpoint, min(timeout, 5))) as client:
        facts = client.show(endpoint.model).modelinfo or {}
        return int(facts[f"{facts['general.architecture']}.context_length"])
    return None
