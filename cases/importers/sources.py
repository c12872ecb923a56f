"""What an operator's source says of a row, where the table lies within the operator's folder."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec import headers

_MARKS = ("op_host", "op_api", "op_kernel", "op_graph")
_DEEPEST = 5  # as in <op>/tests/st/arch35/
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)


def kernel_names(op: str, near: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Of its inputs and of its outputs, from <op>_def.cpp. A table has none."""
    for folder in filter(None, map(_operator_folder, near)):
        if found := _definitions(folder).get(plain_name(op)):
            return found
    return [], []


def api_parameters(api: str, near: Sequence[Path], header_folders: Sequence[Path]) -> list[tuple[str, str]] | None:
    """Names and C types."""
    for folder in (*header_folders, *filter(None, map(_operator_folder, near))):
        if (found := headers.parameters_of(api, _declarations(folder))) is not None:
            return found
    return None


@lru_cache(maxsize=64)
def _operator_folder(file: Path) -> Path | None:
    folders = file.resolve().parents[:_DEEPEST]
    return next((folder for folder in folders if any((folder / mark).is_dir() for mark in _MARKS)), None)


@lru_cache(maxsize=64)
def _definitions(folder: Path) -> dict[str, tuple[list[str], list[str]]]:
    def names(kind: str, text: str) -> list[str]:
        return list(dict.fromkeys(re.findall(rf'\b{kind}\s*\(\s*"(\w+)"\s*\)', text)))

    texts = {file.name: _COMMENT.sub("", _text(file)) for file in sorted(folder.glob("op_host/**/*_def.cpp"))}
    return {
        plain_name(name.removesuffix("_def.cpp")): (names("Input", text), names("Output", text))
        for name, text in texts.items()
    }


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
