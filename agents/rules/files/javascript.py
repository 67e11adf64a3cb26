"""Reading JavaScript with tree-sitter, which never runs it."""

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser, Query, QueryCursor

LANGUAGE = Language(tree_sitter_javascript.language())
IMPORTS = """
(import_statement source: (string (string_fragment) @address))
(export_statement source: (string (string_fragment) @address))
(call_expression function: (import) arguments: (arguments . (string (string_fragment) @address)))
"""
OPENING = {"(": ")", "[": "]", "{": "}", "${": "}"}


def _parse(source: bytes) -> Node:
    return Parser(LANGUAGE).parse(source).root_node


def first_error(source: str) -> tuple[int, str] | None:
    """The line of the first syntax error, and what is wrong there."""
    node = _parse(source.encode())
    if not node.has_error:
        return None
    while faulty := next((child for child in node.children if child.has_error), None):
        node = faulty
    line = node.start_point.row + 1
    if node.is_missing:
        return line, f"'{node.type}' is missing"
    # The parser may give up on a long stretch. Its brackets then say most about what is wrong.
    unclosed = _unclosed(node)
    if unclosed:
        return unclosed[-1].start_point.row + 1, f"'{unclosed[-1].type}' is never closed"
    return line, "invalid syntax"


def _unclosed(error: Node) -> list[Node]:
    opened: list[Node] = []
    for token in error.children:
        if token.type in OPENING:
            opened.append(token)
        elif opened and token.type == OPENING[opened[-1].type]:
            opened.pop()
    return opened


def imports(source: bytes) -> list[tuple[int, int]]:
    """Where the address of each imported module begins and ends, in order."""
    found = QueryCursor(Query(LANGUAGE, IMPORTS)).captures(_parse(source))
    return sorted(node.byte_range for node in found.get("address", []))
