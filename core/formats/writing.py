import json
from typing import Any

import yaml

from core.formats.reading import SpeltNumber


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: Dumper, text: str) -> yaml.ScalarNode:
    odd_breaks = any(mark in text for mark in "\x85\u2028\u2029")
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, '"' if odd_breaks else "|" if "\n" in text else None
    )


def _list(dumper: Dumper, items: list[Any]) -> yaml.SequenceNode:
    short = not any(isinstance(item, dict | list) for item in items) and len(str(items)) < 90
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=short)


Dumper.add_representer(str, _text)
Dumper.add_representer(list, _list)
Dumper.add_representer(SpeltNumber, Dumper.represent_float)


def to_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=110).removesuffix(
        "...\n"
    )


def to_json(data: Any) -> str:
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"
