"""The home page: what runs, what waits for a person, what it costs, and whether all is well."""
