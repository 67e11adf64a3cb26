"""Finding out what a parsed template reads."""

from collections.abc import Iterator

from jinja2 import meta, nodes
from jinja2.visitor import NodeTransformer

from core.expressions.keys import Path


def path_of(node: nodes.Node) -> Path | None:
    """The name and keys of `a.b[0]`, or None for anything that is not written out like that."""
    key: str | int
    match node:
        case nodes.Name(name=name):
            return (name,)
        case (
            nodes.Getattr(node=container, attr=key)
            | nodes.Getitem(node=container, arg=nodes.Const(value=str(key) | int(key)))
        ):
            if start := path_of(container):
                return (*start, key)
    return None


class WithoutCalls(NodeTransformer):
    """Leaves of each call only what it reads, since a function's name is none of the caller's."""

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        self.generic_visit(node)
        read = [*node.args, *(keyword.value for keyword in node.kwargs)]
        if getattr(node.node, "name", "") == "get" and len(node.args) > 1:
            read[:2] = [nodes.Getitem(read[0], read[1], "load")]
        return read[0] if len(read) == 1 else nodes.List(read)


def paths_read(tree: nodes.Template) -> tuple[Path, ...]:
    """Changes the tree."""
    WithoutCalls().visit(tree)
    free = meta.find_undeclared_variables(tree.set_environment(tree.environment)) - {"null"}  # type: ignore[arg-type]
    return tuple(dict.fromkeys(path for path in _paths(tree) if path[0] in free))


def _paths(node: nodes.Node) -> Iterator[Path]:
    if path := path_of(node):
        yield path
    else:
        for child in node.iter_child_nodes():
            yield from _paths(child)
