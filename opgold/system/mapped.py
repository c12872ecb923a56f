"""Large arrays that are mapped, so that they take no more memory than the part in use."""

import mmap
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_FEWEST_BYTES_MAPPED = 2**25
_CONVERTED_AT_ONCE = 2**20
_MAP_NORESERVE = 0x4000  # Linux; `mmap` names it only from Python 3.13 on


def bytes_of(path: Path) -> Array:
    """Read-only."""
    if path.stat().st_size < _FEWEST_BYTES_MAPPED:  # a pipe too
        return np.frombuffer(path.read_bytes(), np.uint8)
    with path.open("rb") as file:
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)


def reserved(size: int) -> Array:
    """Bytes that take no memory until they are touched, so there may be more of them than the machine has."""
    mapping = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_NORESERVE)
    with suppress(OSError):  # a kernel without huge pages; with them, each byte that is touched would take 2 MiB
        mapping.madvise(mmap.MADV_NOHUGEPAGE)
    return np.frombuffer(mapping, np.uint8)


def converted(flat: Array, convert: Callable[[Array], Array]) -> Array:
    """Piece by piece. The result of a mapped array lies in a temporary file."""
    pieces = (convert(flat[at : at + _CONVERTED_AT_ONCE]) for at in range(0, flat.size, _CONVERTED_AT_ONCE))
    if _map_of(flat) is None:
        return convert(flat) if flat.size <= _CONVERTED_AT_ONCE else np.concatenate(list(pieces))
    import tempfile

    with tempfile.TemporaryFile() as file:
        for piece in pieces:
            file.write(piece.data)
            release(flat)
        file.flush()
        return np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), piece.dtype)


def release(*arrays: Array | None) -> None:
    """Give back the pages that were read of those that are mapped. They are read again when needed."""
    for mapping in filter(None, map(_map_of, arrays)):
        mapping.madvise(mmap.MADV_DONTNEED)


def _map_of(array: Any) -> mmap.mmap | None:
    while isinstance(array, np.ndarray):
        array = array.base
    return array.obj if isinstance(array, memoryview) and isinstance(array.obj, mmap.mmap) else None
