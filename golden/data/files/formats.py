"""The tensors of a file that describes them, by name. Only headers are read, and no library that could run code."""

import ast
import json
import re
import struct
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

import numpy as np

from opgold.golden.data.files import torch_archive
from opgold.golden.data.files.members import member_of
from opgold.golden.data.files.saved_tensor import SavedTensor
from opgold.golden.tensor.dtypes import FLOAT8_E5M2, dtype_named
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import InputError

_LONGEST_NPY_HEADER, _LONGEST_SAFETENSORS_HEADER = 10_000, 10**8  # as in their own libraries
_OF_SAFETENSORS = {
    "BOOL": "bool",
    "BF16": "bfloat16",
    "C64": "complex64",
    "F4": "float4_e2m1",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "F8_E8M0": "float8_e8m0",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"{kind[0].upper()}{bits}": f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
}


def is_raw(path: Path) -> bool:
    return path.suffix.lower() not in _READERS


def tensors_in(path: Path) -> Mapping[str, SavedTensor]:
    """A tensor that is the whole file has an empty name."""
    with path.open("rb") as file:
        if file.read(24) == b"version https://git-lfs.":
            raise InputError(f"{path} is a pointer of Git LFS, and not the data; run `git lfs pull`")
        file.seek(0)
        try:
            return _READERS[path.suffix.lower()](path, file)
        except Exception as error:  # a damaged header can raise nearly any
            why = "it is cut short" if isinstance(error, EOFError | struct.error) else str(error) or "it is damaged"
            raise InputError(f"{path} cannot be read as a {path.suffix} file: {why}") from None


def _npy(path: Path, file: IO[bytes]) -> dict[str, SavedTensor]:
    return {"": _array(path, file, 0, path.stat().st_size)}


def _npz(path: Path, file: IO[bytes]) -> dict[str, SavedTensor]:
    archive, found = zipfile.ZipFile(file), {}
    for entry in (each for each in archive.infolist() if each.filename.endswith(".npy")):
        member, start, end = member_of(file, entry)
        found[entry.filename.removesuffix(".npy")] = _array(path, archive.open(entry), start, end, member)
    return found


def _array(path: Path, file: IO[bytes], start: int, end: int, member: str = "") -> SavedTensor:
    """NumPy's own reader refuses what it writes for float8_e5m2, and cannot map a member of an archive."""
    opening = file.read(8)
    if opening[:6] != np.lib.format.MAGIC_PREFIX:
        raise ValueError("it does not start like one")
    count = struct.Struct("<H" if opening[6:7] == b"\1" else "<I")
    [length] = count.unpack(file.read(count.size))
    try:
        header = ast.literal_eval(file.read(min(length, _LONGEST_NPY_HEADER)).decode())
        code, shape, is_fortran = header["descr"], tuple(header["shape"]), header["fortran_order"]
    except (SyntaxError, ValueError, KeyError, TypeError):
        raise ValueError("its header is damaged") from None
    strides = row_major_strides(shape[::-1])[::-1] if is_fortran else None
    start += len(opening) + count.size + length
    return SavedTensor(path, _of_numpy(code), shape, start, strides, member, str(code).startswith(">")).checked(end)


def _of_numpy(code: object) -> DType | int | str:
    form = re.fullmatch(r"[<>|=]?([biufcV])([1-9][0-9]?)", str(code))
    if not form:
        return "pickled Python objects" if code == "|O" else str(code) if isinstance(code, str) else "records"
    if form[1] == "V":
        return int(form[2])
    return FLOAT8_E5M2 if form.groups() == ("f", "1") else torch_archive.dtype_or_name(np.dtype(form[0]).name)


def _safetensors(path: Path, file: IO[bytes]) -> dict[str, SavedTensor]:
    """Its library tells no offsets, and needs torch for bfloat16."""
    [length], size, found = struct.unpack("<Q", file.read(8)), path.stat().st_size, {}
    if length > _LONGEST_SAFETENSORS_HEADER:
        raise ValueError("it does not start like one")
    if 8 + length > size:
        raise EOFError
    for name, entry in json.loads(file.read(length)).items():
        if name == "__metadata__":
            continue
        kind, (start, end) = entry["dtype"], (8 + length + offset for offset in entry["data_offsets"])
        dtype = dtype_named(_OF_SAFETENSORS[kind]) if kind in _OF_SAFETENSORS else str(kind)
        found[name] = SavedTensor(path, dtype, tuple(entry["shape"]), start, is_packed=kind == "F4").checked(size)
        if isinstance(dtype, DType) and (start < 8 + length or end - start != found[name].spec.nbytes):
            raise ValueError(f"the offsets of {name} do not fit {found[name].spec}")
    return found


_READERS: Mapping[str, Callable[[Path, IO[bytes]], Mapping[str, SavedTensor]]] = {
    ".npy": _npy,
    ".npz": _npz,
    ".pt": torch_archive.tensors_in,
    ".pth": torch_archive.tensors_in,
    ".safetensors": _safetensors,
}
