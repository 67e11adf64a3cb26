"""YAML and JSON as people write them: reading, writing, and the form field."""
