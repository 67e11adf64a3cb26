"""Similarity between texts: by meaning where an embedding model covers them, else by their letters."""
