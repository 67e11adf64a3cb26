"""What is known about each provider before the first call."""

import functools
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from core.llm.chat_format import LengthParameter

AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


@dataclass(frozen=True)
class Preset:
    label: str
    base_url: str
    needs_key: bool = True
    example_url: str = ""  # where each customer has an address of their own
    listed_as: str = ""  # its id in genai-prices, which knows its models' prices and context sizes
    context_tokens: int = 128_000  # for a model that is not listed there
    json_mode: str = "json_schema"
    schema_form: str = "plain"  # or `strict`, as OpenAI wants, or `grammar`, as llama.cpp does
    length_parameter: LengthParameter = "max_tokens"
    native_tools: bool = True
    thinks: bool = False  # its models reason unasked, and that counts against the length cap


def _local(label: str, port: int, context_tokens: int = 4096) -> Preset:
    """A server built on llama.cpp. The context is the one that it starts with, whatever the model."""
    url = f"http://localhost:{port}/v1"
    return Preset(label, url, needs_key=False, context_tokens=context_tokens, schema_form="grammar")


PRESETS = {
    "openai": Preset(
        "OpenAI",
        "https://api.openai.com/v1",
        listed_as="openai",
        schema_form="strict",
        length_parameter="max_completion_tokens",
    ),
    "azure": Preset(
        "Azure OpenAI",
        "",
        example_url="https://RESOURCE.openai.azure.com/openai/v1",
        listed_as="azure",
        schema_form="strict",
        length_parameter="max_completion_tokens",
    ),
    "gemini": Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", listed_as="google", thinks=True
    ),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1", listed_as="anthropic"),
    "deepseek": Preset(
        "DeepSeek",
        "https://api.deepseek.com/v1",
        listed_as="deepseek",
        context_tokens=1_000_000,
        json_mode="json_object",
    ),
    "openrouter": Preset(
        "OpenRouter", "https://openrouter.ai/api/v1", listed_as="openrouter", context_tokens=32_000
    ),
    "ollama": _local("Ollama", 11434),
    "lmstudio": _local("LM Studio", 1234),
    "llamacpp": _local("llama.cpp", 8080),
    "llamacpp_python": replace(
        _local("llama-cpp-python", 8000, context_tokens=2048),
        json_mode="json_object_with_schema",
        native_tools=False,  # it takes `tools`, but most of its chat formats return no calls
    ),
    "vllm": Preset("vLLM", "http://localhost:8000/v1", needs_key=False, context_tokens=8192),
    "other": Preset("Other (OpenAI-compatible)", "", needs_key=False, context_tokens=8192),
}


@functools.lru_cache(maxsize=256)
def preset_for(base_url: str) -> str:
    """The preset of a hosted provider at this address; a local port says too little."""
    host = _host(base_url)
    if host.endswith(AZURE_HOSTS):
        return "azure"
    hosted = {_host(preset.base_url): name for name, preset in PRESETS.items() if preset.needs_key}
    return hosted.get(host, "other") if host else "other"


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
