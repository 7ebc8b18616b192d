"""Where a language model is served, and what may be sent there."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from pydantic import SecretStr

from doctally.settings import Settings

USUAL_URLS = {
    "ollama": "http://127.0.0.1:11434",
    "openai": "https://api.openai.com/v1",
    "anthropic": "https://api.anthropic.com",
}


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
        """It is OpenAI's or Anthropic's own service."""
        return self.provider != "ollama" and self.url == USUAL_URLS[self.provider]

    @property
    def usual_context(self) -> int:
        """In tokens. Ollama's OpenAI-compatible address gives 4,096, and cannot be asked for more."""
        return 32_000 if self.is_hosted else 4096 if self.provider == "openai" else 8192

    @property
    def is_private(self) -> bool:
        """Ollama on this machine passes its cloud models' prompts on."""
        return is_loopback(self.url) and not self.model.endswith((":cloud", "-cloud"))

    @property
    def privacy(self) -> str:
        sent = "Your questions, recent turns of the chat and passages of your documents are sent to"
        if self.is_private:
            return f"{sent} {self.host}, which is this machine."
        if is_loopback(self.url):
            return f"{sent} Ollama's cloud, through the server at {self.host}."
        how = ", unencrypted" if self.url.startswith("http:") else ""
        return f"{sent} {self.host}{how}. They leave this machine."


def endpoint_of(settings: Settings) -> Endpoint:
    assert settings.llm
    provider, _, model = settings.llm.partition(":")
    url = _api_root(provider, settings.llm_url or USUAL_URLS[provider])
    usual_key = {"openai": settings.openai_api_key, "anthropic": settings.anthropic_api_key}.get(provider)
    # A key that merely lies in the environment was not meant for somebody else's server.
    may_use = url == USUAL_URLS[provider] or is_loopback(url)
    return Endpoint(provider, model, url, settings.llm_key or (usual_key if may_use else None))


def _api_root(provider: str, url: str) -> str:
    """People paste an address with or without the parts that each client adds itself."""
    if provider == "openai":
        return url.removesuffix("/chat/completions") if urlsplit(url).path else f"{url}/v1"
    return url.removesuffix("/chat").removesuffix("/api") if provider == "ollama" else url.removesuffix("/v1")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
