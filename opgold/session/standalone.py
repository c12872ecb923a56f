"""A shrunk case as a file of its own."""

from pathlib import Path
from typing import NamedTuple

from opgold.cases.generate.excerpts import saved_beside
from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.writing import as_yaml
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.data.recorded import excerpt_of, file_of
from opgold.golden.spec.case import Case
from opgold.runners.backend import Backend


class Saved(NamedTuple):
    text: str
    loaded: Case  # from the file
    beside: tuple[str, ...] = ()  # the files of its data


def shrunk_name(name: str) -> str:
    return f"{name[:150]}-shrunk"


def origin_of(case: str, reason: str, backend: Backend, soc: str) -> str:
    where = backend.name + ("" if backend.on_device else ", which is not a device")
    return f"Shrunk from {case}. It failed as {reason} on {where}, as {soc}."


def saved_as_yaml(small: Case, origin: Case, name: str, path: Path, comment: str) -> Saved:
    # The origin is asked, since a small case that is spelled out no longer shows where its data came from.
    is_from_files = any(file_of(spec) or excerpt_of(spec) is not None for spec in origin.inputs.values())
    held = saved_beside(small, path.resolve()) if is_from_files else small
    text = as_yaml(held, name, path.resolve().parent)
    path.write_text(f"# {comment}\n{text}", encoding="utf-8")
    selection = Selection(
        Catalogue(small.source.folders),
        soc=small.soc,
        chosen_chip=small.chip,
        seed=small.seed,
        saturation=small.arithmetic.saturation,
    )
    beside = tuple(file.saved.path.name for file in map(file_of, held.inputs.values()) if file)
    return Saved(text, next(load_file(path, selection)), beside)
