"""Who may do what: users, API keys, secrets and rate limits."""
