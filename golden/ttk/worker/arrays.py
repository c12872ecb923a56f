"""Between opgold's tensors and the arrays that a plugin takes and returns."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from opgold.golden.tensor.dtypes import INT4, dtype_named
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.row import COMPLEX32, UINT1, Slot
from opgold.golden.ttk.worker.ttk_utilities import numpy_type, torch_to_numpy_tensor


def to_array(tensor: Tensor) -> Array:
    """A copy, in the type that TTK would use."""
    return np.asarray(tensor.data.copy().view(numpy_type(tensor.dtype.name)))


class _OneElement(np.ndarray[Any, Any]):
    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())


def as_in_older_numpy(call: Callable[[Mapping[str, Any]], Any], values: Callable[[], Mapping[str, Any]]) -> Any:
    """TTK gives a number as an array of one element, and plugins call `int` on it. NumPy 2.4 refuses that."""
    try:
        return call(values())
    except TypeError as error:
        if "only 0-dimensional arrays" not in str(error):
            raise
    fresh = values()
    singles = {name: each for name, each in fresh.items() if isinstance(each, np.ndarray) and each.size == 1}
    return call({**fresh, **{name: each.view(_OneElement) for name, each in singles.items()}})


def laid_out(array: Array, spec: TensorSpec) -> Array:
    if not spec.is_view:
        return array
    view = spec.layout.view_of(np.zeros(spec.layout.storage_size, array.dtype))
    view[...] = array
    return view


def nested(slots: Sequence[Slot], values: Mapping[str, Any]) -> list[Any]:
    return [slot.nested([values.get(member or "") for member in slot.members]) for slot in slots]


def flattened(result: Any) -> Iterator[Any]:
    if isinstance(result, list | tuple):
        for each in result:
            yield from flattened(each)
    else:
        yield result


def as_array(name: str, value: Any) -> Array:
    if type(value).__module__.startswith("torch"):
        value = torch_to_numpy_tensor(value)
    array = np.asarray(value)
    if array.dtype.kind in "OSUM":
        raise PluginError("plugin_error", f"it gives {value!r:.80} for {name}, which is not an array of numbers")
    return array


def own_tensor(name: str, value: Any) -> Tensor:
    """In the dtype that it has."""
    array = as_array(name, value)
    return _same_bits(array, dtype_named(array.dtype.name))


def to_tensor(name: str, value: Any, spec: TensorSpec, written_dtype: str) -> Tensor:
    """In the dtype of `spec`, and in its shape unless the value has another of its own."""
    array = as_array(name, value)
    if written_dtype == COMPLEX32 and array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], axis=-1)
    elif written_dtype == UINT1 and array.dtype == np.bool_:
        array = np.packbits(array)
    elif spec.dtype.bits == 4 and array.dtype == np.uint8 and array.size == spec.nbytes < spec.size:
        array = from_device_bytes(spec.dtype, spec.shape, array.reshape(-1))
    if array.size == spec.size and (array.ndim == 1 or _long_axes(array.shape) == _long_axes(spec.shape)):
        array = array.reshape(spec.shape)
    return _converted(name, array, spec.dtype)


def _long_axes(shape: Sequence[int]) -> list[int]:
    return [length for length in shape if length != 1] if math.prod(shape) else []


def _same_bits(array: Array, dtype: DType) -> Tensor:
    data = np.array(array, order="C").view(dtype.storage)
    return Tensor(dtype, np.asarray(data & 0x0F) if dtype.bits == 4 else data)


def _converted(name: str, array: Array, dtype: DType) -> Tensor:
    are_codes = array.dtype in (np.uint8, np.int8) and isinstance(dtype, Float) and dtype.bits <= 8
    if array.dtype.name == dtype.name or are_codes or (array.dtype == np.uint8 and dtype == INT4):
        return _same_bits(array, dtype)
    if isinstance(dtype, Complex):
        return Tensor(dtype, array.astype(dtype.storage, order="C"))
    if array.dtype.kind == "c" and array.imag.any():
        raise PluginError("plugin_error", f"it gives complex numbers for {name}, which is {dtype}")
    if isinstance(dtype, Float):
        return Tensor(dtype, np.asarray(dtype.round(array.real.astype(np.float64, order="C"))))
    assert isinstance(dtype, Integer)
    numbers = array if array.dtype.kind in "iu" else array.real.astype(np.float64)
    low, high = dtype.bounds
    if numbers.size and not (low <= numbers.min().item() and numbers.max().item() <= high and (numbers % 1 == 0).all()):
        raise PluginError(
            "plugin_error",
            f"it gives {array.dtype.name} values from {numbers.min()} to {numbers.max()} for {name}, "
            f"which {dtype} cannot hold",
        )
    return Tensor(dtype, dtype.wrapped(numbers.astype(np.int64 if low else np.uint64, order="C")))
