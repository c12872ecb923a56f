"""Between a tensor's logical elements and what a device holds of it: blocks, and 4-bit elements in wider ones."""

import numpy as np

from opgold.golden.tensor.layout import Layout, row_major_strides
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.shapes import Shape, with_length
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes


def in_storage(spec: TensorSpec, data: Array, padding: bytes | None = None) -> Array:
    """An array of any dtype in the shape of the tensor, in the order of its storage. Padding is zero by default."""
    if blocks := spec.laid_out_in:
        return blocks.pack(data, np.frombuffer(padding or bytes(data.itemsize), data.dtype).reshape(()))
    return np.ascontiguousarray(data.swapaxes(-1, -2)) if spec.packed_in and spec.is_transposed else data


def in_file(spec: TensorSpec, tensor: Tensor) -> Tensor:
    """As its .bin file has it. A wrong output, of another dtype or shape, stays as it is."""
    if spec.is_blocked and (tensor.dtype, tensor.shape) == (spec.dtype, spec.shape):
        return Tensor(spec.dtype, in_storage(spec, tensor.data, spec.padding))
    return tensor


def file_spec(spec: TensorSpec) -> TensorSpec:
    """Of what `in_file` gives."""
    return TensorSpec(spec.dtype, spec.layout.storage_shape if spec.is_blocked else spec.shape)


def from_file(spec: TensorSpec, raw: Array) -> Array:
    data = from_device_bytes(spec.dtype, file_spec(spec).shape, raw)
    return spec.laid_out_in.unpack(data) if spec.laid_out_in else data


def wrong_padding(name: str, spec: TensorSpec, raw: Array) -> str:
    """Of an output's storage, in bytes. Its padding is free unless the spec says what it holds."""
    if not (spec.laid_out_in and spec.padding):
        return ""
    stored, is_padding = from_device_bytes(spec.dtype, file_spec(spec).shape, raw), spec.laid_out_in.is_padding()
    [wanted] = spec.dtype.widen(np.frombuffer(spec.padding, spec.dtype.storage))
    wrong = np.argwhere(is_padding & (spec.dtype.widen(stored) != wanted))
    if not len(wrong):
        return ""
    return (
        f"{name}: {len(wrong)} of {np.count_nonzero(is_padding)} elements of the padding are not {wanted:g}, "
        f"first at {wrong[0].tolist()} of its storage {list(stored.shape)}"
    )


def descriptor_of(spec: TensorSpec) -> tuple[DType, Layout]:
    """What aclCreateTensor is told."""
    if not spec.packed_in:
        return spec.dtype, spec.layout
    shape = _narrowed(spec, spec.shape, spec.innermost_axis)
    plain = TensorSpec(spec.packed_in, _swapped(shape) if spec.is_transposed else shape)
    strides = row_major_strides(plain.shape)
    return spec.packed_in, Layout(shape, _swapped(strides) if spec.is_transposed else strides, 0, carried(spec).shape)


def carried(spec: TensorSpec) -> TensorSpec:
    """The storage of a tensor that `is_repacked`, as a plain tensor."""
    shape = spec.layout.storage_shape if spec.is_blocked else _swapped(spec.shape) if spec.is_transposed else spec.shape
    return TensorSpec(spec.packed_in or spec.dtype, _narrowed(spec, shape, -1), format=spec.format)


def carried_bytes(spec: TensorSpec, tensor: Tensor) -> Array:
    return Tensor(tensor.dtype, in_storage(spec, tensor.data, spec.padding)).device_bytes()


def from_carried_bytes(spec: TensorSpec, raw: Array) -> Tensor:
    if spec.is_transposed and not spec.is_blocked:
        return Tensor(spec.dtype, from_device_bytes(spec.dtype, _swapped(spec.shape), raw).swapaxes(-1, -2).copy())
    return Tensor(spec.dtype, from_file(spec, raw))


def _narrowed(spec: TensorSpec, shape: Shape, axis: int) -> Shape:
    return with_length(shape, axis, shape[axis] // spec.per_word)


def _swapped(numbers: Shape) -> Shape:
    return *numbers[:-2], numbers[-1], numbers[-2]
