"""Conversations kept as tests, and simulated customers."""
