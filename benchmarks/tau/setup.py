"""A domain's bundle, completed from its data file and loaded into a server inside this process."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from tests.support.scripted import Answer, Service


def bundle(domain: str, data: dict[str, Any], address: str) -> dict[str, Any]:
    text = Path(__file__).with_name(f"{domain}.yaml").read_text()
    document = yaml.safe_load(text.replace("http://tau.example", address))
    schemas = {each["name"]: each for each in (tool.get("function", tool) for tool in data["tools"])}
    for tool in document["tools"]:
        if schema := schemas.get(tool["name"]):
            tool |= {"description": schema["description"], "parameters": schema["parameters"]}
    document["agents"][0]["instructions"] = data["policy"]
    return document


def serve(service: Service, call: Callable[[str, dict[str, Any]], Any]) -> None:
    """`call` gives a tool's result, or raises ValueError if the domain refuses."""

    def answer(request: Any) -> Answer:
        try:
            result = call(request.path.strip("/"), request.body or {})
        except ValueError as error:
            return Answer({"error": str(error)}, 400)
        return Answer(json.dumps(result).encode(), headers={"Content-Type": "application/json"})

    service.on("/", answer)
