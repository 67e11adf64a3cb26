"""Search over documents: what it finds, how fast, and what models make of it."""
