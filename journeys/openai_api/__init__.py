"""The OpenAI-compatible API: each chat agent as a model."""
