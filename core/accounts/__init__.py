"""Managing people, API keys and secrets, in admin and by REST. `core.access` enforces them."""
