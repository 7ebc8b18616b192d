"""Where a language model is served, and what may be sent there."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, SecretStr

from doctally.network import is_loopback
from doctally.settings import USUAL_URLS, Settings, server_of

DESCRIPTION_TIMEOUT = 5  # seconds
_SENT = "Your questions, recent turns of the chat and passages of your documents are sent to"


class Description(BaseModel):
    """What Ollama says about a model."""

    remote_host: str = ""  # where it passes the prompts on
    model_info: dict[str, Any] | None = None

    @property
    def architecture(self) -> str:
        return str((self.model_info or {}).get("general.architecture", ""))

    @property
    def trained_context(self) -> int | None:
        length = (self.model_info or {}).get(f"{self.architecture}.context_length")
        return length if isinstance(length, int) else None


@dataclass(frozen=True)
class Endpoint:
    provider: str
    model: str
    url: str
    key: SecretStr | None

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_hosted(self) -> bool:
        """Whether it is OpenAI's or Anthropic's own service."""
        return self.provider != "ollama" and self.url == USUAL_URLS[self.provider]

    @property
    def usual_context(self) -> int:
        """The default context in tokens. Ollama's OpenAI-compatible address gives 4,096, and cannot give more."""
        return 32_000 if self.is_hosted else 4096 if self.provider == "openai" else 8192

    @property
    def calls_at_once(self) -> int:
        """Ollama gets one call at a time, as it would queue the others until they time out."""
        return 1 if self.provider == "ollama" else 4

    @property
    def must_think(self) -> bool:
        """Whether thinking cannot be turned off. If gpt-oss is told not to think, it leaves its JSON empty."""
        return self.description is not None and self.description.architecture in ("gptoss", "gpt-oss")

    @property
    def http_options(self) -> dict[str, Any]:
        """A server on this machine is never reached through a proxy, and no redirect is followed."""
        return {"trust_env": not is_loopback(self.url), "follow_redirects": False}

    @property
    def credentials(self) -> dict[str, str]:
        """The header that carries the key, if there is one."""
        if not self.key:
            return {}
        key = self.key.get_secret_value()
        return {"x-api-key": key} if self.provider == "anthropic" else {"authorization": f"Bearer {key}"}

    @cached_property
    def description(self) -> Description | None:
        """Ask an Ollama server about the model. Ollama's own client is not used, as it drops `remote_host`."""
        if self.provider != "ollama":
            return None
        try:
            with httpx.Client(headers=self.credentials, timeout=DESCRIPTION_TIMEOUT, **self.http_options) as client:
                response = client.post(f"{self.url}/api/show", json={"model": self.model})
            return Description.model_validate_json(response.raise_for_status().content)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):  # it fails again in the call itself, which explains it
            return None

    @property
    def is_private(self) -> bool:
        """Whether a server on this machine says that it runs the model itself. A cloud model can have any name."""
        return is_loopback(self.url) and self.description is not None and not self._passed_on_to

    @property
    def privacy(self) -> str:
        """A sentence on where the user's text goes. For this, an Ollama on this machine is asked."""
        if self.is_private:
            return f"{_SENT} {self.host}, which is this machine."
        if is_loopback(self.url) and self._passed_on_to:
            return f"{_SENT} {self._passed_on_to}, through the server at {self.host}. They leave this machine."
        return self.privacy_by_address

    @property
    def privacy_by_address(self) -> str:
        """The same sentence, as far as it can be given without asking the server."""
        if is_loopback(self.url):
            return f"{_SENT} the server at {self.host}. It has not said whether it passes them on to another machine."
        how = ", unencrypted" if self.url.startswith("http:") else ""
        return f"{_SENT} {self.host}{how}. They leave this machine."

    @property
    def _passed_on_to(self) -> str:
        if self.description and self.description.remote_host:
            return self.description.remote_host
        return "Ollama's cloud" if self.model.endswith((":cloud", "-cloud")) else ""


def endpoint_of(settings: Settings) -> Endpoint:
    assert settings.llm
    provider, _, model = settings.llm.partition(":")
    url = server_of(settings.llm, settings.llm_url)
    # A provider's key that lies in the environment was meant for that provider, and for no other server.
    providers_keys = {"openai": settings.openai_api_key, "anthropic": settings.anthropic_api_key}
    usual_key = providers_keys.get(provider) if url == USUAL_URLS[provider] else None
    return Endpoint(provider, model, url, settings.llm_key or usual_key)
