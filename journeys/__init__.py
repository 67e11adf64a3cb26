"""Conversations: chat agents that follow authored journeys."""
