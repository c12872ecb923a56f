"""The functions that aclnn_*.h files declare."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

_NOT_CODE = re.compile(r'/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|^[ \t]*#(?:\\\n|[^\n])*', re.DOTALL | re.MULTILINE)
_FUNCTION = re.compile(r"\b(\w+)\s+(aclnn\w+)\s*\(([^()]*)\)\s*;")
_IGNORED_WORDS = ("const", "struct")
_SAME_TYPE = {"int": "int32_t", "aclrtStream": "void*"}
PHASE_1_SUFFIX, PHASE_1_TAIL = "GetWorkspaceSize", ("uint64_t*", "aclOpExecutor**")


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


def parameters_of(api: str, declarations: Iterable[Declaration]) -> list[tuple[str, str]] | None:
    """The name and the type of each of the first phase, without the workspace size and the executor."""
    for each in declarations:
        if each.name == api + PHASE_1_SUFFIX and each.types[-2:] == PHASE_1_TAIL:
            return list(zip(each.names[:-2], each.types[:-2], strict=True))
    return None


def _parameter(text: str) -> tuple[str, str]:
    words = [word for word in re.findall(r"\w+|\S", text) if word not in _IGNORED_WORDS]
    name = words.pop() if len(words) > 1 and words[-1].isidentifier() else ""
    kind = "".join(words)
    return _SAME_TYPE.get(kind, kind), name
