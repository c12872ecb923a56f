"""Read a user's file of chips."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, Strict

from opgold.cases.loader.cursor import Cursor, documents
from opgold.golden.catalogue.lookup import Catalogue, plain_name
from opgold.golden.spec.chips import Chip, chip_named, current_name
from opgold.golden.spec.hardware import LEAST_BUFFER
from opgold.golden.spec.socs import SOCS
from opgold.system.errors import describe, unknown_name

_KEYS = ("follows", "reports", "product", "operators", "buffer", "cores", "evidence")
_ALL = "all"
_Bytes = Annotated[int, Strict(), Field(ge=LEAST_BUFFER, le=2**24)]
_Cores = Annotated[int, Strict(), Field(ge=1, le=1024)]


def read_chips(file: Path, known: Mapping[str, Chip], encoding: str) -> dict[str, Chip]:
    """An entry with the name of a known chip changes only the keys that it has."""
    found: dict[str, Chip] = {}
    for document in documents(file, encoding):
        for written, entry in document.entries().items():
            name = current_name(written)
            if name in _KEYS:
                raise entry.error(f"the name of the chip comes first, as in `my_chip: {{{name}: ...}}`")
            if name == _ALL or not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", name):
                raise entry.error("a chip's name has letters, digits and _, starts with a letter, and is not `all`")
            if name in found:
                raise entry.error(f"{name} is described twice")
            found[name] = replace(_chip(name, entry, {**known, **found}), file=file.resolve())
    if not found:
        raise document.error("the file describes no chip")
    return found


def _chip(name: str, entry: Cursor, known: Mapping[str, Chip]) -> Chip:
    chip = known.get(name, Chip(name))
    entries = entry.entries(allowed=_KEYS, required=() if chip.follows else ["follows"])
    if follows := entries.get("follows"):
        with follows.blamed():
            followed = chip_named(follows.text(), known).with_contracts()
        if name in SOCS and followed.follows != name:
            raise follows.error(f"{name} has contracts of its own; give your chip another name")
        if followed.follows != chip.follows or followed.is_borrowing:
            figures: dict[str, Any] = {"buffer": chip.buffer or followed.buffer, "cores": chip.cores or followed.cores}
            chip = replace(chip, follows=followed.follows, operators=followed.operators, **figures)
    readers: dict[str, Any] = {
        "reports": lambda cursor: tuple(map(_pattern, _one_or_more(cursor))),
        "product": Cursor.text,
        "operators": _operators,
        "buffer": lambda cursor: cursor.read(_Bytes),
        "cores": lambda cursor: tuple(each.read(_Cores) for each in _one_or_more(cursor)),
        "evidence": Cursor.text,
    }
    return replace(chip, **{key: read(entries[key]) for key, read in readers.items() if key in entries})


def _one_or_more(cursor: Cursor) -> list[Cursor]:
    if items := cursor.items() if cursor.is_list else [cursor]:
        return items
    raise cursor.error("the list is empty")


def _pattern(cursor: Cursor) -> str:
    if not re.fullmatch(r"[\w*?.\[\]-]+", cursor.text(), re.ASCII):
        raise cursor.error(f"expected one name, such as Ascend910B3 or Ascend910B*, not {describe(cursor.text())}")
    return cursor.text()


def _operators(cursor: Cursor) -> tuple[str, ...] | None:
    if not cursor.is_list and cursor.text().lower() == _ALL:
        return None
    bundled = {plain_name(name): name for name in Catalogue().names}
    items = cursor.items() if cursor.is_list else [cursor]
    for item in (item for item in items if plain_name(item.text()) not in bundled):
        problem = unknown_name("operator", item.text(), bundled.values())
        raise item.error(f"{problem} Only bundled operators are listed here; those of --ops always run")
    return tuple(dict.fromkeys(bundled[plain_name(item.text())] for item in items))
