"""`file` and `key` of an input."""

import os
from collections.abc import Mapping
from pathlib import Path

from opgold.cases.loader.cursor import Cursor
from opgold.golden.data.files.formats import is_raw, tensors_in
from opgold.golden.data.files.saved_tensor import SavedTensor
from opgold.golden.data.recorded import FileData
from opgold.golden.tensor.blocks import Blocks
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import InputError, describe, slip_in, unknown_name

_MOST_KEYS_LISTED = 8


def read_file(
    entries: Mapping[str, Cursor], dtype: DType | None, shape: tuple[int, ...] | None, blocks: Blocks | None
) -> FileData:
    """
    `dtype` and `shape` are those that the case gives. Nothing is converted to fit them.

    With `blocks`, a raw file holds the storage, and so does a tensor that has its shape.
    """
    place = entries["file"]
    with place.blamed():
        try:
            path = _path(place)
            stored = blocks.storage_shape if blocks else shape
            key, saved = _raw(entries, path, dtype, stored) if is_raw(path) else _described(entries, path, dtype)
            saved = saved.unpacked(blocks)
            if dtype and dtype != saved.spec.dtype:
                raise entries["dtype"].error(f"{path} holds {saved.spec}, not {dtype}; nothing is converted")
            if shape is not None and shape != saved.shape:
                raise entries["shape"].error(f"{path} holds {saved.spec}, but `shape` is {list(shape)}")
            return FileData.of(saved, key)
        except OSError as error:
            raise InputError(f"{error.filename or place.text()}: {error.strerror or error}") from None


def _path(place: Cursor) -> Path:
    """From where the YAML file really is, which is also what the command to run a case again names."""
    text = place.text()
    if not text or "\0" in text:
        raise InputError(f"expected the path of a file, not {describe(text)}")
    path = place.file.resolve().parent / os.path.expanduser(text)  # noqa: PTH111  # that of Path raises for ~name
    if not path.exists():
        slip = f"; it has {slip_in(text)}" if slip_in(text) else "; folders take /, not \\" if "\\" in text else ""
        raise InputError(f"{path} does not exist{slip}")
    if not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'no regular file'}")
    return path


def _raw(
    entries: Mapping[str, Cursor], path: Path, dtype: DType | None, shape: tuple[int, ...] | None
) -> tuple[str, SavedTensor]:
    why = f"{path.name} is read as raw bytes, since it is not a .npy, .npz, .pt, .pth or .safetensors file"
    if "key" in entries:
        raise entries["key"].error(f"{why}, so it has no keys")
    if dtype is None or shape is None:
        raise InputError(f"{why}; give its `dtype` and `shape`")
    return "", SavedTensor.raw(path, dtype, shape, path.stat().st_size)


def _described(entries: Mapping[str, Cursor], path: Path, dtype: DType | None) -> tuple[str, SavedTensor]:
    tensors = tensors_in(path)
    if not tensors:
        raise InputError(f"{path} holds no tensor")
    if "key" not in entries and len(tensors) > 1:
        some = ", ".join([*tensors][:_MOST_KEYS_LISTED]) + (", ..." if len(tensors) > _MOST_KEYS_LISTED else "")
        raise InputError(f"{path} holds {len(tensors)} tensors; name one with `key`: {some}")
    key = entries["key"].text() if "key" in entries else next(iter(tensors))
    if key not in tensors:
        raise entries["key"].error(
            f"{path} holds one tensor without a name"
            if "" in tensors
            else f"{path}: {unknown_name('key', key, tensors)}"
        )
    return key, tensors[key].typed(dtype, "`dtype`")
