"""Inputs whose elements come from a user's file. A case holds where they lie and their hash, but not the elements."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from opgold.golden.data.files.saved_tensor import SavedTensor, joined
from opgold.golden.data.independence import looks_independent
from opgold.golden.tensor.dtypes import BOOL
from opgold.golden.tensor.fills import Computed, Values
from opgold.golden.tensor.number_types import Array, Integer
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import InputError

_SETTLING_NANOSECONDS = 2 * 10**9  # a file system's clock may not tell apart two writes that are closer
_FEWEST_BYTES_REMEMBERED, _MOST_REMEMBERED = 2**25, 4096
_SURVEY_VERSION = 1

Status = tuple[int, ...]


class ChangedFileError(InputError):
    reason = "changed_file"


class Survey(NamedTuple):
    """What one pass over a tensor finds."""

    hash: str  # of its elements in row-major order, so it is the same in any format
    extremes: tuple[int, ...]  # of integers
    independent: bool


@dataclass(frozen=True)
class FileData:
    """The recipe of a `Computed` fill. Its repr is stored in fingerprints, so it must not change."""

    hash: str
    saved: SavedTensor = field(compare=False, repr=False)
    key: str = field(compare=False, repr=False)
    extremes: tuple[int, ...] = field(compare=False, repr=False)
    independent: bool = field(compare=False, repr=False)
    status: Status | None = field(compare=False, repr=False)  # of the file when it was hashed; None if it was too new

    @classmethod
    def of(cls, saved: SavedTensor, key: str = "") -> "FileData":
        status = status_of(saved.path)
        has_settled = time.time_ns() - status[-1] > _SETTLING_NANOSECONDS
        found = _remembered(saved, status) if has_settled else _survey(saved)
        return cls(found.hash, saved, key, found.extremes, found.independent, status if has_settled else None)

    def __call__(self) -> Array:
        """A copy: with a map, a write to the file could give the golden and the kernel different data."""
        return joined(self.pieces(), self.saved.spec)

    def pieces(self) -> Iterator[Array]:
        """After the last, it raises `ChangedFileError` unless they were what the case was loaded with."""
        digest, how = xxhash.xxh3_128(), "has changed"
        try:
            for piece in self.saved.pieces():
                digest.update(piece.view(np.uint8).data)
                yield piece
            if digest.hexdigest() == self.hash:
                return
        except OSError as error:
            how = f"cannot be read any more ({error.strerror})"
        except (TypeError, ValueError):  # it is too short now
            pass
        if self.status:
            with suppress(OSError):
                _memo_path(self.saved, self.status).unlink()
            _remembered.cache_clear()
        raise ChangedFileError(f"{self.saved.path} {how} since the case was loaded")

    def check(self) -> None:
        for _ in self.pieces():
            pass


@dataclass(frozen=True)
class Excerpt:
    """The recipe of a part of a file's data, in memory while a case is shrunk. Equal ones are the same view."""

    data: Array = field(compare=False, repr=False)
    view: object = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "view", (self.data.ctypes.data, self.data.shape, self.data.strides))

    def __reduce__(self) -> tuple[object, ...]:
        return Excerpt, (self.data,)  # in another process, the address means nothing

    def __call__(self) -> Array:
        return np.array(self.data, order="C")


def file_of(spec: TensorSpec | None) -> FileData | None:
    fill = spec and spec.fill
    source = fill.recipe if isinstance(fill, Computed) else fill.read_from if isinstance(fill, Values) else None
    return source if isinstance(source, FileData) else None


def with_file(spec: TensorSpec, file: FileData) -> TensorSpec:
    """The same data from another place."""
    return replace(spec, fill=replace(spec.fill, read_from=file) if isinstance(spec.fill, Values) else Computed(file))


def excerpt_of(spec: TensorSpec) -> Array | None:
    if isinstance(spec.fill, Computed) and isinstance(spec.fill.recipe, Excerpt):
        return spec.fill.recipe.data.reshape(spec.shape)  # it may have lost an axis of length 1
    return None


def status_of(path: Path) -> Status:
    """Any write changes it."""
    found = path.stat()
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _survey(saved: SavedTensor) -> Survey:
    digest, dtype, ends = xxhash.xxh3_128(), saved.spec.dtype, []
    for piece in saved.pieces():
        digest.update(piece.view(np.uint8).data)
        if isinstance(dtype, Integer) and piece.size:
            numbers = piece.view(np.uint8) if dtype == BOOL else dtype.widen(piece) if dtype.bits == 4 else piece
            ends += [int(numbers.min()), int(numbers.max())]
    if dtype == BOOL and max(ends, default=0) > 1:
        raise InputError(f"{saved.path} has the byte {max(ends)}, but a bool is 0 or 1")
    is_independent = dtype.bits > 4 and looks_independent(dtype, saved.mapped())
    return Survey(digest.hexdigest(), (min(ends), max(ends)) if ends else (), is_independent)


@lru_cache(maxsize=_MOST_REMEMBERED)
def _remembered(saved: SavedTensor, status: Status) -> Survey:
    """For a large tensor also from command to command, or running one case would read the files of all."""
    if saved.spec.nbytes < _FEWEST_BYTES_REMEMBERED:
        return _survey(saved)
    path = _memo_path(saved, status)
    with suppress(OSError, ValueError, TypeError):
        digest, extremes, independent = json.loads(path.read_bytes())
        return Survey(digest, tuple(extremes), independent)
    found = _survey(saved)
    with suppress(OSError):  # without a cache, each command hashes
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(found), encoding="ascii")
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_MOST_REMEMBERED]:
            old.unlink()
    return found


def _memo_path(saved: SavedTensor, status: Status) -> Path:
    import platformdirs

    asked = ascii((_SURVEY_VERSION, astuple(replace(saved, dtype=str(saved.dtype))), status))
    return platformdirs.user_cache_path("opgold") / "hashes" / xxhash.xxh3_128_hexdigest(asked.encode())
