"""The calls of the bridge that build a node. The worker makes them, and `repro` writes them down."""

from collections.abc import Iterator, Sequence
from typing import Any

from opgold.runners.cann.graph.messages import Items, Node, OutputPort


def calls_for(node: Node) -> Iterator[tuple[Any, ...]]:
    """Each is the name of a function of bridge.h without its prefix, and then its arguments."""
    yield "Create", node.type
    position = 0
    for port in node.inputs:
        if port.is_list and port.members:
            yield "InputList", port.name, len(port.members), position
        position += len(port.members) if port.is_list else 1  # an absent optional input keeps its place
    yield from (("OutputList", *each) for each in _output_lists(node.outputs))
    for port in node.inputs:
        for index, member in enumerate(port.members):
            yield "Input", port.name, index if port.is_list else -1, member.value, member.declared
    for output in node.outputs:
        for index, desc in enumerate(output.members):
            yield "Output", output.name, index if output.is_list else -1, desc
    for name, kind, value in node.attributes:
        values = tuple(value) if kind.startswith("List") or kind == "Bytes" else (value,)
        if kind == "ListListInt":
            row = tuple(number for each in values for number in each)
            yield "Attribute", name, kind, Items("Int", row), len(values), Items("Size", tuple(map(len, values)))
        else:
            yield "Attribute", name, kind, Items(kind.removeprefix("List"), values), len(values), None


def _output_lists(ports: Sequence[OutputPort]) -> list[tuple[str, int, bool]]:
    """In the order to register them, since GE adds a list only before or after all other outputs."""
    first_single = next((at for at, port in enumerate(ports) if not port.is_list), 0)
    before = [(port.name, len(port.members), False) for port in reversed(ports[:first_single])]
    after = [(port.name, len(port.members), True) for port in ports[first_single:] if port.is_list]
    return [each for each in (*before, *after) if each[1]]
