"""What is known about each provider before the first call."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    label: str
    base_url: str
    needs_key: bool = True
    json_mode: str = "json_schema"
    length_parameter: str = "max_tokens"
    context_tokens: int = 128_000
    native_tools: bool = True


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", length_parameter="max_completion_tokens"),
    "gemini": Preset("Gemini", "https://generativelanguage.googleapis.com/v1beta/openai"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1"),
    "deepseek": Preset(
        "DeepSeek", "https://api.deepseek.com/v1", json_mode="json_object", context_tokens=64_000
    ),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1", context_tokens=32_000),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", needs_key=False, context_tokens=4096),
    "lmstudio": Preset("LM Studio", "http://localhost:1234/v1", needs_key=False, context_tokens=4096),
    "llamacpp": Preset("llama.cpp", "http://localhost:8080/v1", needs_key=False, context_tokens=4096),
    "llamacpp_python": Preset(
        "llama-cpp-python",
        "http://localhost:8000/v1",
        needs_key=False,
        json_mode="json_object_with_schema",
        context_tokens=2048,
        native_tools=False,  # it takes `tools`, but most of its chat formats return no calls
    ),
    "vllm": Preset("vLLM", "http://localhost:8000/v1", needs_key=False, context_tokens=8192),
    "other": Preset("Other (OpenAI-compatible)", "", needs_key=False, context_tokens=8192),
}


def preset_for(base_url: str) -> str:
    """The preset of a hosted provider at this address; a local port says too little."""
    wanted = base_url.rstrip("/")
    return next((name for name, p in PRESETS.items() if p.needs_key and p.base_url == wanted), "other")
