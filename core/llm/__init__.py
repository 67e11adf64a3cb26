"""The model gateway: every call to a provider goes through here."""
