"""The operators' side of conversations: the inbox, search, export and erasure."""
