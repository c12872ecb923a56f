"""PadV2: surround `x` with a constant. Negative pads crop."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.spec.constraints import dtype_in, format_in, same_dtype
from opgold.golden.spec.fields import DTypeName, Int, Ints, Number, Rank, Shape
from opgold.golden.spec.input_specs import converted, listed
from opgold.golden.spec.operator import Api, Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_TILING, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310B, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, DTYPES, INT32, INT64, MINIFLOATS
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import ND, Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

Pairs = tuple[tuple[Int, Int], ...]
BASE_DTYPES = tuple(dtype for dtype in DTYPES if dtype not in (BFLOAT16, *MINIFLOATS))


def _pairs(paddings: TensorSpec) -> list[tuple[int, int]]:
    flat = paddings.integers()
    return list(zip(flat[0::2], flat[1::2], strict=True))


def _count_status(x: TensorSpec, paddings: TensorSpec) -> ErrorStatus:
    """The API takes pads for the trailing axes alone."""
    return INVALID if paddings.size % 2 or paddings.size > 2 * x.rank else UNCHECKED


def _format_status(x: TensorSpec | None, y: TensorSpec | None) -> ErrorStatus:
    return INVALID if x and y and x.format not in (ND, y.format) else UNCHECKED


def _if_padded(paddings: TensorSpec | None) -> ErrorStatus:
    """Without a positive pad, the API copies or slices, and the kernel's tiling never sees the call."""
    return INNER_TILING if paddings and any(pad > 0 for pad in _api_pads(paddings)) else UNCHECKED


# The API takes the pads as int64 and the constant as a scalar that it converts, so it cannot check their tensors.
paddings_dtype = dtype_in("paddings", [INT32, INT64], UNCHECKED)


@rule("constant_values has one element", UNCHECKED)
def constant_values_count(constant_values: TensorSpec) -> bool:
    return constant_values.size == 1


@rule("x has rank 1 or more", UNCHECKED)
def min_rank(x: TensorSpec) -> bool:
    return x.rank >= 1


@rule("x has rank 8 or less", INVALID)
def max_rank(x: TensorSpec) -> bool:
    return x.rank <= 8


@rule("paddings has two values for each axis of x", _count_status, needs=[paddings_dtype])
def paddings_count(x: TensorSpec, paddings: TensorSpec) -> bool:
    return paddings.size == 2 * x.rank


@rule("neither pad of an axis, nor both together, crops more than its length", INVALID, needs=[paddings_count])
def crop_within_axis(x: TensorSpec, paddings: TensorSpec) -> bool:
    return all(
        n + min(left, right, left + right) >= 0 for n, (left, right) in zip(x.shape, _pairs(paddings), strict=True)
    )


@rule("8-bit and 4-bit floats are not cropped", INVALID, needs=[paddings_count], socs=[ASCEND950])
def minifloat_not_cropped(x: TensorSpec, paddings: TensorSpec) -> bool:
    return x.dtype not in MINIFLOATS or all(pad >= 0 for pad in paddings.integers())


@rule("4-bit floats have an even last axis", _if_padded, needs=[min_rank], socs=[ASCEND950])
def float4_even_length(x: TensorSpec) -> bool:
    return x.dtype.bits != 4 or x.shape[-1] % 2 == 0


@rule("4-bit floats have even pads on the last axis", _if_padded, needs=[paddings_count], socs=[ASCEND950])
def float4_even_pads(x: TensorSpec, paddings: TensorSpec) -> bool:
    return x.dtype.bits != 4 or all(pad % 2 == 0 for pad in paddings.integers()[-2:])


@rule("y is not empty if any pad is positive", INVALID)
def no_empty_padded_output(paddings: TensorSpec, y: TensorSpec) -> bool:
    return y.size > 0 or max(paddings.integers()) <= 0


def infer(x: TensorSpec, paddings: TensorSpec) -> TensorSpec:
    return TensorSpec(x.dtype, tuple(n + sum(pads) for n, pads in zip(x.shape, _pairs(paddings), strict=True)))


def reference(x: Tensor, paddings: Tensor, constant_values: Tensor | None, y: TensorSpec) -> Array:
    padded = np.zeros(y.shape, x.data.dtype)  # all-zero bits, also for float8_e8m0, which has no zero
    if constant_values:
        padded[...] = constant_values.data.reshape(())
    source, target = [], []
    for n, (left, right) in zip(x.shape, paddings.data.reshape(-1, 2).tolist(), strict=True):
        start, stop = max(-left, 0), n + min(right, 0)
        source.append(slice(start, stop))
        target.append(slice(start + left, stop + left))
    padded[tuple(target)] = x.data[tuple(source)]
    return padded


def in_torch(x: "torch.Tensor", paddings: "torch.Tensor", constant_values: "torch.Tensor | None") -> "torch.Tensor":
    from torch.nn.functional import pad

    padded = pad(x, paddings.reshape(-1, 2).flip(0).flatten().tolist())
    if constant_values is None:
        return padded
    # pad's own `value` goes through a double, which holds neither a 64-bit pattern nor a complex number.
    for axis, (left, right) in enumerate(paddings.reshape(-1, 2).clamp(min=0).tolist()):
        for start, length in ((0, left), (padded.shape[axis] - right, right)):
            padded.narrow(axis, start, length).copy_(constant_values.reshape(()))
    return padded


def _typical_constant(dtype: DType) -> Number:
    """Never zero, and with unequal bytes where the dtype allows."""
    if isinstance(dtype, Complex):
        return 1.3 - 2.7j
    if isinstance(dtype, Float):
        return 1.3
    return True if dtype == BOOL else 0x0123456789ABCDEF >> (64 - dtype.bits) | 6


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    paddings: Pairs | None = None,
    paddings_dtype: DTypeName = INT32,
    constant: Literal["typical", "omitted"] | Number = "typical",
) -> Arguments:
    """Axes that `paddings` does not speak of, since it is absent or `rank` added them, get small uneven pads."""
    shape = with_rank(shape, rank)
    if paddings is None or rank is not None:
        known = ((2, 4),) if paddings is None else paddings
        paddings = (((0, 1), (1, 0)) * len(shape) + known)[-len(shape) :] if shape else ()
    arguments = {
        "x": TensorSpec(dtype, shape),
        "paddings": listed(paddings_dtype, (len(paddings), 2), [pad for pair in paddings for pad in pair]),
    }
    if constant != "omitted":
        number = _typical_constant(dtype) if constant == "typical" else constant
        arguments["constant_values"] = TensorSpec(dtype, (1,), fills.values(dtype, [number]))
    return arguments


def _api_pads(paddings: TensorSpec) -> list[int]:
    """Last axis first. A negative case may have an odd count, or pads that are no integers."""
    flat = paddings.integers() if isinstance(paddings.dtype, Integer) else [0] * paddings.size
    return [pad for start in reversed(range(0, len(flat), 2)) for pad in flat[start : start + 2]]


def _api_value(x: TensorSpec | None, data: Mapping[str, Tensor]) -> Tensor:
    """The API needs a constant even where the case has none."""
    constant = data.get("constant_values")
    if constant and constant.data.size == 1:
        return constant
    dtype = x.dtype if x else INT32
    return Tensor(dtype, np.zeros((), dtype.storage))


def _read_api(self: TensorSpec, pad: Ints, value: TensorSpec) -> Arguments:
    pairs = [pad[start : start + 2] for start in reversed(range(0, len(pad), 2))]
    flat = [0] * (2 * self.rank - len(pad)) + [each for pair in pairs for each in pair]
    return {"paddings": listed(INT64, (len(flat),), flat), "constant_values": converted(value, self.dtype)}


def _write_kernel(x: TensorSpec, constant_values: TensorSpec | None) -> Arguments:
    """The kernel needs a constant even where the case has none."""
    zero = TensorSpec(x.dtype, (1,), fills.Values(bytes(x.dtype.storage.itemsize)))
    return {} if constant_values else {"constant_values": zero}


def work(x: TensorSpec, paddings: TensorSpec) -> int:
    """The API pads before it crops."""
    padded = (n + max(left, 0) + max(right, 0) for n, (left, right) in zip(x.shape, _pairs(paddings), strict=True))
    return x.size + math.prod(padded)


API = Api(
    "aclnnConstantPadNd",
    (
        Parameter("self", CType.TENSOR, "x"),
        Parameter("pad", CType.INT_ARRAY, _api_pads),
        Parameter("value", CType.SCALAR, _api_value, required=True),
        Parameter("out", CType.TENSOR, "y"),
    ),
    limits=(no_empty_padded_output,),
    stands_in="PadV2 has no aclnn function, so its own tiling and shape inference are not reached; this one shares its "
    "kernel code on ascend950",
    read=_read_api,
)

OPERATOR = Operator(
    name="pad_v2",
    inputs=(
        Input("x", copied=True),
        Input("paddings", read_by_contract=True),
        Input("constant_values", optional=True, copied=True),
    ),
    attributes=(),
    outputs=(Output("y", infer, "exact", needs=(crop_within_axis,)),),
    dtypes={
        **dict.fromkeys((ASCEND310B, ASCEND310P, ASCEND910), BASE_DTYPES),
        **dict.fromkeys(A2_A3, (*BASE_DTYPES, BFLOAT16)),
        ASCEND950: DTYPES,
    },
    rules=(
        paddings_dtype,
        same_dtype("constant_values", "x", UNCHECKED),
        constant_values_count,
        format_in(["x", "paddings", "constant_values", "y"], [ND], _format_status),
        min_rank,
        max_rank,
        paddings_count,
        crop_within_axis,
        minifloat_not_cropped,
        float4_even_length,
        float4_even_pads,
    ),
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    work=work,
    kernels=(Kernel("pad_v2", {name: name for name in ("x", "paddings", "constant_values")}, write=_write_kernel),),
    working_bytes=0,
    summary=__doc__,
)
