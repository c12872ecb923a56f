"""What an operator's source says of a row, where the table or the plugin lies within the operator's folder."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from opgold.golden.cann_sources.folders import operator_folder, sources_in
from opgold.golden.cann_sources.records import Definition, Parameter, Proto
from opgold.golden.cann_sources.tokens import UnreadableError
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec import headers
from opgold.golden.ttk.row import Node

_Read = TypeVar("_Read", Proto, Definition)
_Names = tuple[list[str], list[str]]
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


@dataclass(frozen=True)
class KernelSource:
    node: Node
    definition: Definition | None
    names: _Names  # of its inputs and of its outputs; a table has none


def kernel_source(op: str, near: Sequence[Path], header_folders: Sequence[Path] = ()) -> KernelSource:
    return _kernel_source(op, (*folders_of(near), *header_folders))


def api_parameters(api: str, near: Sequence[Path], header_folders: Sequence[Path]) -> list[tuple[str, str]] | None:
    """Names and C types."""
    for folder in (*header_folders, *folders_of(near)):
        if (found := headers.parameters_of(api, _declarations(folder))) is not None:
            return found
    return None


def folders_of(files: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(filter(None, map(_folder_of, files))))


_folder_of = lru_cache(maxsize=64)(operator_folder)


@lru_cache(maxsize=64)
def _kernel_source(op: str, folders: tuple[Path, ...]) -> KernelSource:
    problems: list[str] = []

    def first(readers: Sequence[Callable[[str], _Read | None]]) -> _Read | None:
        for read in readers:
            try:
                if found := read(op):
                    return found
            except UnreadableError as error:
                problems.append(str(error))
        return None

    proto = first([sources_in(folder).proto for folder in folders])
    definition = first([sources_in(folder).definition for folder in folders])
    if definition:
        own = Proto(definition.type, definition.file, definition.inputs, definition.outputs, definition.attributes)
        proto = _with_notes_of(proto, definition) if proto else own
    absent = f"neither a proto nor a definition of {op} is in the folder of its table or its plugin; give --headers"
    node = Node(proto, "" if proto else next(iter(problems), absent), _generated_api(definition) if definition else "")
    names = _names(definition) or _names_in_text(op, folders) or _names(proto)
    return KernelSource(node, definition, names or ([], []))


def _names(found: Definition | Proto | None) -> _Names | None:
    return ([each.name for each in found.inputs], [each.name for each in found.outputs]) if found else None


def _names_in_text(op: str, folders: Sequence[Path]) -> _Names | None:
    """Of a definition that cannot be followed."""
    for file in (file for folder in folders for file in sorted(folder.glob("op_host/**/*_def.cpp"))):
        if plain_name(file.name.removesuffix("_def.cpp")) == plain_name(op):
            text = _COMMENT.sub("", _text(file))
            inputs, outputs = (re.findall(rf'\b{kind}\s*\(\s*"(\w+)"\s*\)', text) for kind in ("Input", "Output"))
            return list(dict.fromkeys(inputs)), list(dict.fromkeys(outputs))
    return None


def _with_notes_of(proto: Proto, definition: Definition) -> Proto:
    """Only a definition says which inputs the host reads, and which outputs the data shapes."""

    def noted(ports: Sequence[Parameter], defined: Sequence[Parameter]) -> tuple[Parameter, ...]:
        by_name = {port.name: each for port, each in zip(ports, defined, strict=False)}
        by_name |= {each.name: each for each in defined}
        pairs = ((port, by_name.get(port.name, port)) for port in ports)
        return tuple(
            replace(port, value_dependent=each.value_dependent, shape_from_data=each.shape_from_data)
            for port, each in pairs
        )

    return replace(
        proto, inputs=noted(proto.inputs, definition.inputs), outputs=noted(proto.outputs, definition.outputs)
    )


def _generated_api(definition: Definition) -> str:
    """The build makes such a function from the definition, so it means what the kernel does. One by hand may not."""
    folder = _folder_of(definition.file)
    if not folder or any("tests" not in file.relative_to(folder).parts for file in folder.rglob("aclnn_*.cpp")):
        return ""
    names = (each.name.removesuffix(headers.PHASE_1_SUFFIX) for each in _declarations(folder))
    return next((name for name in names if plain_name(name) == plain_name(f"aclnn{definition.type}")), "")


@lru_cache(maxsize=64)
def _declarations(folder: Path) -> list[headers.Declaration]:
    """A function that is generated at build time has no header in a source tree, but its page has the prototype."""
    pages = [
        (re.sub(r"\)\s*\n\s*(?=```|aclnn)", ");", _text(page)), page) for page in sorted(folder.glob("docs/aclnn*.md"))
    ]
    blocks = [(block, page) for text, page in pages for block in text.split("```")[1::2]]
    return headers.read_declarations([folder]) + [each for block in blocks for each in headers.parse(*block)]


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")
