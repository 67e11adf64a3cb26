"""Checking what a workflow is given against the schemas of its inputs."""

from core.errors import Invalid, Problem
from core.jsonutil import JsonObject, Schema
from core.schema import parse, schema_problems, suggest
from orchestration.files import Upload
from orchestration.rules.files import is_file, parameters_for


def checked_inputs(schemas: dict[str, Schema], given: JsonObject) -> tuple[JsonObject, dict[str, Upload]]:
    """A value for every input, and apart from them the files, which are not read yet. Raises `Invalid`."""
    problems = [
        Problem((name,), f"unknown input '{name}'{suggest(name, schemas)}")
        for name in given
        if name not in schemas
    ]
    files = [name for name, schema in schemas.items() if is_file(schema)]
    parameters = parameters_for(schemas) | {"additionalProperties": True}
    parameters["properties"] |= dict.fromkeys(files, True)  # `Upload` has better messages
    problems += schema_problems(parameters, given)
    values = {name: given.get(name, schema.get("default")) for name, schema in schemas.items()}
    uploads = {}
    for name in files:
        if values[name] is None and (name not in given or "default" in schemas[name]):
            continue
        if not isinstance(values[name], dict):
            problems.append(Problem((name,), "expected a file, as {name, text} or {name, base64}"))
            continue
        try:
            uploads[name] = parse(Upload, values[name])
        except Invalid as invalid:
            problems += [problem.under(name) for problem in invalid.problems]
    if problems:
        raise Invalid(problems)
    return values, uploads
