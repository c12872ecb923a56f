"""Hold a declared signature against aclnn_*.h files. A mismatch would be a segfault, or worse, a wrong argument."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgold.golden.operator import Api

_NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:\\\n|[^\n])*', re.DOTALL | re.MULTILINE)
_FUNCTION = re.compile(r"\b(\w+)\s+(aclnn\w+)\s*\(([^()]*)\)\s*;")
_IGNORED_WORDS = ("const", "struct")
_SAME_TYPE = {"int": "int32_t", "aclrtStream": "void*"}
_PHASE_1_TAIL = ("uint64_t*", "aclOpExecutor**")
_PHASE_2 = ("void*", "uint64_t", "aclOpExecutor*", "void*")


@dataclass(frozen=True)
class Declaration:
    file: Path
    name: str
    result: str
    types: tuple[str, ...]
    names: tuple[str, ...]  # empty where a parameter has none


def header_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("aclnn_*.h") if path.is_file())


def read_declarations(folders: Sequence[Path]) -> list[Declaration]:
    """Without the copies under experimental/, which are other people's versions and are not installed."""
    return [
        declaration
        for folder in folders
        for file in header_files(folder)
        if "experimental" not in file.relative_to(folder).parts
        for declaration in parse(file.read_text(encoding="utf-8", errors="replace"), file)
    ]


def parse(text: str, file: Path) -> Iterator[Declaration]:
    for result, name, listed in _FUNCTION.findall(_NOT_CODE.sub(" ", text)):
        parameters = [_parameter(each) for each in listed.split(",") if each.strip()]
        yield Declaration(file, name, result, tuple(kind for kind, _ in parameters), tuple(n for _, n in parameters))


def declarations_of(api: Api, declarations: Sequence[Declaration]) -> list[Declaration]:
    return [each for each in declarations if each.name in (f"{api.name}GetWorkspaceSize", api.name)]


def mismatches(api: Api, declarations: Sequence[Declaration]) -> list[str]:
    found = declarations_of(api, declarations)
    if found and all(each.name == api.name for each in found):
        return [f"{found[0].file}: {api.name} is declared, but no {api.name}GetWorkspaceSize"]
    return [f"{each.file}: {each.name} {problem}" for each in found if (problem := _mismatch(api, each))]


def _mismatch(api: Api, found: Declaration) -> str:
    own = () if found.name == api.name else api.parameters
    types = _PHASE_2 if found.name == api.name else (*(parameter.type.value for parameter in own), *_PHASE_1_TAIL)
    if found.result != "aclnnStatus":
        return f"returns {found.result}, not aclnnStatus"
    if len(found.types) != len(types):
        return f"has {len(found.types)} parameters ({', '.join(found.types)}), but opgold passes {len(types)}"
    for place, (theirs, ours, name) in enumerate(zip(found.types, types, found.names, strict=True), 1):
        if theirs != ours:
            return f"takes {theirs} as parameter {place} ({name}), but opgold passes {ours}"
    # A new name does no harm. One of ours in another place means that two arguments would be swapped.
    for place, parameter in enumerate(own):
        if parameter.name in found.names and (theirs_at := found.names.index(parameter.name)) != place:
            return f"takes {parameter.name} as parameter {theirs_at + 1}, but opgold passes it as {place + 1}"
    return ""


def _parameter(text: str) -> tuple[str, str]:
    words = [word for word in re.findall(r"\w+|\S", text) if word not in _IGNORED_WORDS]
    name = words.pop() if len(words) > 1 and words[-1].isidentifier() else ""
    kind = "".join(words)
    return _SAME_TYPE.get(kind, kind), name
