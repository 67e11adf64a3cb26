"""The REST views of tasks and workflows."""
