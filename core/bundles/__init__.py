"""Bundles: everything that authors write, as one YAML or JSON file."""
