"""What torch.save writes, read without torch.

Before torch 2.6, a file can run code even under `weights_only`. Here a pickle gets nothing real to call: each name that
describes a tensor stands for a function below that only takes notes, and any other name is refused.
"""

import pickle
import struct
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from opgold.golden.data.files.members import member_of
from opgold.golden.data.files.saved_tensor import SavedTensor
from opgold.golden.tensor.dtypes import FLOAT4_E2M1, dtype_named
from opgold.golden.tensor.number_types import DType
from opgold.system import limits
from opgold.system.errors import InputError

_OLD_FORMAT = 0x1950A86A20F9469CFC6C  # opens a file from before torch 1.6, or one saved without zip
_PAIRS = "float4_e2m1fn_x2"
_PARTS_OF_SPARSE = {f"torch.sparse_{kind}": 2 if kind == "coo" else 3 for kind in ("coo", "csr", "csc", "bsr", "bsc")}
_STORAGES = {
    "Byte": "uint8",
    "Char": "int8",
    "Short": "int16",
    "Int": "int32",
    "Long": "int64",
    "ComplexFloat": "complex64",
    "ComplexDouble": "complex128",
    "Untyped": "uint8",
}


class _Storage(NamedTuple):
    key: str
    dtype: str


class _Tensor(NamedTuple):
    storage: _Storage
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: str
    flags: Mapping[str, bool]


class _Sparse(NamedTuple):
    layout: str
    parts: tuple[_Tensor, ...]
    shape: tuple[int, ...]


class _Ordered(dict[Any, Any]):
    """A state_dict also has attributes."""


def _tensor(storage: _Storage, offset: int, shape: Any, strides: Any, *rest: Any) -> _Tensor:
    flags = rest[2] if len(rest) > 2 and isinstance(rest[2], dict) else {}
    return _Tensor(storage, offset, tuple(shape), tuple(strides), storage.dtype, flags)


def _typed_tensor(*given: Any) -> _Tensor:
    return _tensor(*given[:6], *given[7:])._replace(dtype=given[6])


def _sparse(layout: str, saved: Any) -> _Sparse:
    count = _PARTS_OF_SPARSE[layout]
    return _Sparse(layout, tuple(saved[:count]), tuple(saved[count]))


_STAND_INS: Mapping[str, Callable[..., Any]] = {
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_tensor_v3": _typed_tensor,
    "torch_npu.utils.storage._rebuild_npu_tensor": _tensor,
    "torch._tensor._rebuild_from_type_v2": lambda rebuild, kind, given, state: rebuild(*given),
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch._utils._rebuild_parameter_with_state": lambda tensor, *_: tensor,
    "torch._utils._rebuild_sparse_tensor": _sparse,
    "torch.serialization._get_layout": str,
    "torch.Size": tuple,
    "collections.OrderedDict": _Ordered,
    **dict.fromkeys(
        (
            *("torch.Tensor", "torch.nn.parameter.Parameter", "torch.device"),
            *("torch_npu.npu._format.Format", "_codecs.encode"),
            *(f"{module}.{name}" for module in ("builtins", "__builtin__") for name in ("set", "complex", "bytes")),
        ),
        lambda *_: None,
    ),
}


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="utf-8")
        self.storages: dict[str, _Storage] = {}

    def find_class(self, module: str, name: str) -> Any:
        if stand_in := _STAND_INS.get(f"{module}.{name}"):
            return lambda *given: stand_in(*given)  # a new one, since a pickle can set its attributes
        if module in ("torch", "torch.storage") and name.endswith("Storage"):
            kind = name.removesuffix("Storage")
            return _STORAGES.get(kind, kind.lower())
        if module == "torch" and name.startswith(("float", "bfloat", "complex", "int", "uint", "bool")):
            return name
        raise ValueError(
            f"it needs {module}.{name}, and no code is run for a file; save plain tensors, or a dict of them"
        )

    def persistent_load(self, saved: Any) -> _Storage:
        if saved[0] != "storage" or any(saved[5:]):
            raise ValueError("it holds a model or a view of a storage, not plain tensors")
        return self.storages.setdefault(str(saved[2]), _Storage(str(saved[2]), saved[1]))


def dtype_or_name(name: str) -> DType | str:
    with suppress(InputError):
        return FLOAT4_E2M1 if name == _PAIRS else dtype_named(name)
    return name


def tensors_in(path: Path, file: IO[bytes]) -> dict[str, SavedTensor]:
    """One that lies in dicts and lists is named by the keys and positions that lead to it, with dots between them."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    content, places, is_big_endian = _of_zip(file) if is_zip else _of_old_format(file)
    found = {}

    def saved(tensor: _Tensor | _Sparse, name: str) -> SavedTensor:
        if isinstance(tensor, _Sparse):
            parts = tuple(saved(each, name).typed(None, "") for each in tensor.parts)
            return SavedTensor(path, parts[-1].dtype, tensor.shape, sparse_layout=tensor.layout, parts=parts).checked(0)
        member, start, end = places[tensor.storage.key]
        dtype, shape, strides, is_packed = dtype_or_name(tensor.dtype), tensor.shape, tensor.strides, False
        if tensor.dtype == _PAIRS:
            shape, strides, is_packed = (*shape[:-1], 2 * (shape or (1,))[-1]), strides or (1,), True
        if tensor.offset < 0:
            raise ValueError(f"{name or 'its tensor'} starts before its storage")
        start += tensor.offset * _width(tensor.dtype)
        negated, conjugated = (bool(tensor.flags.get(flag)) for flag in ("neg", "conj"))
        whole = SavedTensor(path, dtype, shape, start, strides, member, is_big_endian, is_packed, negated, conjugated)
        return whole.checked(end)

    for count, (name, tensor) in enumerate(_walk(content, ())):
        if count > limits.VALUES:
            raise ValueError(f"it has more than {limits.VALUES:,} values")
        if isinstance(tensor, _Tensor | _Sparse):
            if name in found:
                raise ValueError(f"two of its tensors are named {name}")
            found[name] = saved(tensor, name)
    return found


_Places = Mapping[str, tuple[str, int, int]]  # of each storage, as `member_of` gives them


def _of_zip(file: IO[bytes]) -> tuple[Any, _Places, bool]:
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise EOFError from None
    entries = {entry.filename.partition("/")[2]: entry for entry in archive.infolist()}
    if "data.pkl" not in entries:
        raise ValueError("torch.save did not write it")
    unpickler = _Unpickler(archive.open(entries["data.pkl"]))
    content = unpickler.load()
    places = {key: member_of(file, entries[f"data/{key}"]) for key in unpickler.storages}
    return content, places, "byteorder" in entries and archive.open(entries["byteorder"]).read(3) == b"big"


def _of_old_format(file: IO[bytes]) -> tuple[Any, _Places, bool]:
    """Five pickles, and then each storage after its count of elements. It is always little-endian."""
    try:
        mark = _Unpickler(file).load()
    except pickle.UnpicklingError:
        mark = None
    if mark != _OLD_FORMAT:
        raise ValueError("torch.save did not write it")
    unpicklers, parts = [], []
    for _ in ("version", "machine", "content", "keys"):
        unpicklers.append(_Unpickler(file))
        parts.append(unpicklers[-1].load())
    places, at, size = {}, file.tell(), file.seek(0, 2)
    for key in parts[3]:
        file.seek(at)
        start, [count] = at + 8, struct.unpack("<Q", file.read(8))
        at = min(start + count * _width(unpicklers[2].storages[key].dtype), size)
        places[key] = ("", start, at)
    return parts[2], places, False


def _width(name: str) -> int:
    dtype = dtype_or_name(name)
    return dtype.storage.itemsize if isinstance(dtype, DType) else 0


def _walk(content: Any, keys: tuple[str, ...]) -> Iterator[tuple[str, Any]]:
    if len(keys) > limits.NESTING:
        raise ValueError(f"it is nested more than {limits.NESTING} deep")
    yield ".".join(keys), content
    if isinstance(content, dict) or type(content) in (list, tuple):
        for key, each in dict.items(content) if isinstance(content, dict) else enumerate(content):
            yield from _walk(each, (*keys, str(key)))
