"""The bridge through ctypes. The structures and prototypes are those of bridge.h."""

import ctypes
import mmap
import os
from collections.abc import Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_float, c_int32, c_int64, c_size_t, c_uint8, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from opgold.runners.cann.graph.messages import Desc, Items, Options, Value
from opgold.runners.cann.runtime.worker.libraries import load
from opgold.runners.cann.runtime.worker.prototypes import Prototype, typed

THROWN, UNREGISTERED = -1, -2


class _Desc(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("dtype", "format", "origin_format", "rank", "origin_rank")),
        *((name, POINTER(c_int64)) for name in ("dims", "origin_dims")),
    )


class _Tensor(ctypes.Structure):
    _fields_ = (("desc", _Desc), ("data", c_void_p), ("size", c_size_t), ("borrowed", c_bool))


_PARAMETERS: dict[str, Prototype] = {
    "Initialize": (POINTER(c_char_p),),
    "Finalize": (),
    "Create": (c_char_p,),
    "InputList": (c_char_p, c_uint32, c_size_t),
    "OutputList": (c_char_p, c_uint32, c_bool),
    "Input": (c_char_p, c_int32, POINTER(_Tensor), POINTER(_Desc)),
    "Output": (c_char_p, c_int32, POINTER(_Desc)),
    "Attribute": (c_char_p, c_char_p, c_void_p, c_size_t, POINTER(c_size_t)),
    "AddGraph": (POINTER(c_char_p),),
    "RunGraph": (POINTER(c_size_t),),
    "Result": (c_size_t, POINTER(_Tensor)),
    "Close": (),
}
_ITEMS: dict[str, Any] = {
    "Int": c_int64,
    "Float": c_float,
    "Bool": c_bool,
    "Type": c_int32,
    "Bytes": c_uint8,
    "Size": c_size_t,
}


class BridgeError(Exception):
    def __init__(self, code: int, text: str) -> None:
        super().__init__(text)
        self.code, self.text = code, text


class Bridge:
    """Its methods raise `BridgeError`."""

    def __init__(self, path: Path) -> None:
        # Globally, since GE's plugins count on its symbols. Lazily, so that a call which a release lacks costs only
        # the cases that need it. CDLL releases the GIL, which GE's compiler takes to run Python of its own.
        self.library = load(path, os.RTLD_GLOBAL | os.RTLD_LAZY)
        self._functions = {
            name: typed(self.library, f"opgoldGe{name}", (c_int64, *parameters))
            for name, parameters in _PARAMETERS.items()
        }
        self._message = typed(self.library, "opgoldGeMessage", (c_char_p,))
        self._lent: list[mmap.mmap] = []

    def message(self) -> str:
        """Takes the pending error text, which would otherwise be blamed on a later call."""
        text: bytes = self._message()
        return text.decode(errors="replace")

    def call(self, name: str, *arguments: Any) -> None:
        """Takes text, options, descriptions, values and items as Python has them."""
        if code := self._functions[name](*map(self._argument, arguments)):
            raise BridgeError(code, self.message())

    def run(self) -> int:
        """Gives the number of outputs."""
        count = c_size_t()
        self.call("RunGraph", byref(count))
        return count.value

    def result(self, index: int) -> Value:
        tensor = _Tensor()
        self.call("Result", index, byref(tensor))
        data = bytes((ctypes.c_char * tensor.size).from_address(tensor.data)) if tensor.size else b""
        return Value(Desc(tensor.desc.dtype, tuple(tensor.desc.dims[: tensor.desc.rank])), data)

    def close(self) -> None:
        try:
            self.call("Close")
        finally:
            self._lent.clear()

    def _argument(self, given: Any) -> Any:
        if isinstance(given, str):
            return given.encode()
        if isinstance(given, dict):
            return _words(given)
        if isinstance(given, Items):
            return self._items(given.kind, given.values)
        return self._tensor(given) if isinstance(given, Value) else _desc(given) if isinstance(given, Desc) else given

    def _items(self, kind: str, values: Sequence[Any]) -> Any:
        if kind == "String":
            return (c_char_p * len(values))(*(each.encode() for each in values))
        if kind == "Tensor":
            return (_Tensor * len(values))(*map(self._tensor, values))
        return _array(_ITEMS[kind], values)

    def _tensor(self, value: Value) -> _Tensor:
        if isinstance(value.data, bytes):
            return _Tensor(_desc(value.desc), ctypes.cast(c_char_p(value.data), c_void_p), len(value.data), False)
        self._lent.append(zeros := mmap.mmap(-1, value.data, flags=mmap.MAP_PRIVATE))
        return _Tensor(_desc(value.desc), ctypes.addressof(c_uint8.from_buffer(zeros)), value.data, True)


def _words(options: Options) -> Any:
    words = [os.fsencode(word) for pair in options.items() for word in pair]
    return (c_char_p * (len(words) + 1))(*words)


def _desc(desc: Desc) -> _Desc:
    origin_rank = -1 if desc.origin_shape is None else len(desc.origin_shape)
    dims = (_array(c_int64, desc.shape), _array(c_int64, desc.origin_shape or ()))
    return _Desc(desc.dtype, desc.format, desc.origin_format, len(desc.shape), origin_rank, *dims)


def _array(kind: Any, values: Sequence[Any]) -> Any:
    items = (kind * len(values))(*values)
    if kind is not c_float and list(items) != list(values):  # ctypes would wrap them silently
        raise ValueError(f"{list(values)} does not fit {kind.__name__}")
    return items
