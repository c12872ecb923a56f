"""REG_OP protos, which give the names, the order and the attributes of a graph operator."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from opgold.golden.cann_sources.constants import constant
from opgold.golden.cann_sources.records import Attribute, Kind, Parameter, Proto
from opgold.golden.cann_sources.spellings import ALIASES, attribute_type, default_of, dtype_name
from opgold.golden.cann_sources.tokens import OF_GE, Group, Node, UnreadableError, split, tokens_of, tree, written

_KINDS: dict[str, Kind] = {"": "required", "OPTIONAL": "optional", "DYNAMIC": "list"}


def read_protos(file: Path, only: str = "") -> Iterator[Proto | UnreadableError]:
    """Each in the file, or that of the type `only`. One that cannot be read does not cost the others."""
    try:
        tokens = tokens_of(file)
    except UnreadableError as error:
        yield UnreadableError(f"{file}: {error}")
        return
    starts = [at for at, token in enumerate(tokens[:-2]) if token == "REG_OP" and tokens[at + 1] == "("]
    for start, following in zip(starts, [*starts[1:], len(tokens)], strict=False):
        name, block = tokens[start + 2], tokens[start + 4 : following]
        if only not in ("", name):
            continue
        try:
            if "OP_END_FACTORY_REG" not in block:
                raise UnreadableError("it has no OP_END_FACTORY_REG")
            yield _proto(name, file, split(tree(block[: block.index("OP_END_FACTORY_REG")]), ".")[1:])
        except UnreadableError as error:
            yield UnreadableError(f"{file}: the proto of {name} cannot be read: {error}")


def _proto(name: str, file: Path, calls: list[list[Node]]) -> Proto:
    ports: dict[str, list[tuple[str, Kind, list[Node]]]] = {"INPUT": [], "OUTPUT": []}
    symbols: dict[str, list[Node]] = {}
    attributes = []
    for call in calls:
        match call:
            case [str(macro), Group("(", listed)]:
                prefix, _, role = macro.rpartition("_")
            case _:
                raise UnreadableError(f"`{written(call)}` is not part of a proto")
        match role, split(listed):
            case "INPUT" | "OUTPUT", [[str(port)], dtypes] if prefix in _KINDS:
                ports[role].append((port, _KINDS[prefix], dtypes))
            case "ATTR", [[str(attribute)], [str(word)], *default]:
                kind = attribute_type(word)
                attributes.append(Attribute(attribute, kind, prefix == "REQUIRED", default_of(kind, _default(default))))
            case "DATATYPE", [[str(symbol)], dtypes]:
                symbols[symbol] = dtypes
            case _:
                raise UnreadableError(f"it has `{written(call)}`, which opgold cannot pass")
    inputs, outputs = (tuple(_parameter(*port, symbols) for port in listed) for listed in ports.values())
    return Proto(name, file, inputs, outputs, tuple(attributes))


def _default(given: list[list[Node]]) -> Any:
    try:
        return constant(given[0]) if given else None
    except UnreadableError:  # such as Tensor()
        return None


def _parameter(name: str, kind: Kind, dtypes: list[Node], symbols: dict[str, list[Node]]) -> Parameter:
    symbol = written(dtypes).strip('"')
    if symbol not in symbols and not written(dtypes).startswith('"'):
        return Parameter(name, kind, tuple(dict.fromkeys(_dtypes(dtypes))))
    # Without a DATATYPE, the symbol is an attribute that names the dtype.
    return Parameter(name, kind, tuple(dict.fromkeys(_dtypes(symbols.get(symbol, [])))), symbol)


def _dtypes(nodes: Sequence[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Group):
            yield from _dtypes(node.items)
        elif node in ALIASES:
            yield from ALIASES[node]
        # The compiler never sees these words, and upstream has misspelt some.
        elif node.removeprefix(OF_GE).startswith("DT_"):
            yield dtype_name(constant([node]))
