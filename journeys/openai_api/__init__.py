"""The OpenAI-compatible front: each chat agent as a model."""
