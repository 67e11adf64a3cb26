"""The chat widget that other sites embed."""
