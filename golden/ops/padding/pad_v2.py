"""PadV2: surround `x` with a constant. Negative pads crop."""

import math
from collections.abc import Mapping
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Arguments, Array, DType, Ints, Tensor, TensorSpec, dtypes, fills, socs, torch

from ._axes import pairs_reversed
from ._bindings import kernel_pads

_BEFORE_A2 = tuple(dtype for dtype in dtypes.DTYPES if dtype not in (dtypes.BFLOAT16, *dtypes.MINIFLOATS))
_DTYPES = declare.with_bfloat16(_BEFORE_A2) | {socs.ASCEND950: dtypes.DTYPES}


def _axes(x: TensorSpec, paddings: TensorSpec) -> list[tuple[int, int, int]]:
    """The length of each axis, with its two pads."""
    flat = paddings.integers()
    return list(zip(x.shape, flat[0::2], flat[1::2], strict=True))


def _api_pads(paddings: TensorSpec) -> list[int]:
    """A negative case may have an odd count, or pads that are no integers."""
    return pairs_reversed(paddings.integers() if isinstance(paddings.dtype, declare.Integer) else [0] * paddings.size)


_WRONG_COUNT = declare.unchecked_if(
    "if there are too few pairs, which the API treats as the pairs of the last axes",
    lambda x, paddings: paddings.size % 2 == 0 and paddings.size <= 2 * x.rank,
)
_WRONG_FORMAT = declare.unchecked_if(
    "if x is ND or has the format of y", lambda x, y: not (x and y) or x.format in (declare.ND, y.format)
)
_IF_PADDED = declare.unchecked_if(
    "without a positive pad, since the API then copies or slices, and the kernel's tiling never sees the call",
    lambda paddings: not paddings or all(pad <= 0 for pad in _api_pads(paddings)),
    declare.INNER_TILING,
)


@declare.rule("constant_values has one element", UNCHECKED)
def constant_values_count(constant_values: TensorSpec) -> bool:
    return constant_values.size == 1


@declare.rule("paddings has two values for each axis of x", _WRONG_COUNT, needs=["paddings_dtype"])
def paddings_count(x: TensorSpec, paddings: TensorSpec) -> bool:
    return paddings.size == 2 * x.rank


@declare.rule("neither pad of an axis, nor both together, crops more than its length", needs=[paddings_count])
def crop_within_axis(x: TensorSpec, paddings: TensorSpec) -> bool:
    return all(length + min(left, right, left + right) >= 0 for length, left, right in _axes(x, paddings))


@declare.rule("8-bit and 4-bit floats are not cropped", needs=[paddings_count], socs=[socs.ASCEND950])
def minifloat_not_cropped(x: TensorSpec, paddings: TensorSpec) -> bool:
    return x.dtype not in dtypes.MINIFLOATS or all(pad >= 0 for pad in paddings.integers())


@declare.rule("4-bit floats have an even last axis", _IF_PADDED, needs=["min_rank"], socs=[socs.ASCEND950])
def float4_even_length(x: TensorSpec) -> bool:
    return x.dtype.bits != 4 or x.shape[-1] % 2 == 0


@declare.rule("4-bit floats have even pads on the last axis", _IF_PADDED, needs=[paddings_count], socs=[socs.ASCEND950])
def float4_even_pads(x: TensorSpec, paddings: TensorSpec) -> bool:
    return x.dtype.bits != 4 or all(pad % 2 == 0 for pad in paddings.integers()[-2:])


@declare.rule("y is not empty if any pad is positive")
def no_empty_padded_output(paddings: TensorSpec, y: TensorSpec) -> bool:
    return y.size > 0 or max(paddings.integers()) <= 0


def _shape(x: TensorSpec, paddings: TensorSpec) -> declare.Shape:
    return tuple(length + left + right for length, left, right in _axes(x, paddings))


def _work(x: TensorSpec, paddings: TensorSpec) -> int:
    """The API pads before it crops."""
    return x.size + math.prod(length + max(left, 0) + max(right, 0) for length, left, right in _axes(x, paddings))


def _api_value(x: TensorSpec | None, data: Mapping[str, Tensor]) -> Tensor:
    """The API needs a constant even where the case has none."""
    constant = data.get("constant_values")
    if constant and constant.data.size == 1:
        return constant
    dtype = x.dtype if x else dtypes.INT32
    return Tensor(dtype, np.zeros((), dtype.storage))


def _read_api(self: TensorSpec, pad: Ints, value: TensorSpec) -> Arguments:
    return {"paddings": kernel_pads(self.rank, pad), "constant_values": declare.converted(value, self.dtype)}


def _write_kernel(x: TensorSpec, constant_values: TensorSpec | None) -> Arguments:
    """The kernel needs a constant even where the case has none."""
    zero = TensorSpec(x.dtype, (1,), fills.Values(bytes(x.dtype.storage.itemsize)))
    return {} if constant_values else {"constant_values": zero}


def _crop_is_noticed(x: TensorSpec, paddings: TensorSpec, soc: str) -> bool:
    """Shape inference checks both pads together, and tiling each alone."""
    least = min(_shape(x, paddings))
    return least < 0 or (least > 0 and soc == socs.ASCEND950)


def _odd_length_is_noticed(x: TensorSpec, paddings: TensorSpec | None) -> bool:
    """Tiling first merges the axes after the last padded one into it."""
    if not paddings or paddings.size != 2 * x.rank or not isinstance(paddings.dtype, declare.Integer):
        return False
    padded = [axis for axis, (_, left, right) in enumerate(_axes(x, paddings)) if left or right]
    return math.prod(x.shape[max(padded, default=0) :]) % 2 == 1


_NODE = declare.Node(
    constants=["paddings", "constant_values"],
    write=lambda: {},
    takes_empty=True,
    checks={
        **dict.fromkeys(["dtype", "paddings_dtype", "min_rank", "paddings_count"], True),
        **dict.fromkeys(["minifloat_not_cropped", "float4_even_pads"], True),
        "max_rank": lambda soc: soc == socs.ASCEND950,
        "crop_within_axis": _crop_is_noticed,
        "float4_even_length": _odd_length_is_noticed,
    },
    documented=[dtypes.COMPLEX64, dtypes.COMPLEX128, "constant_values"],
)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnConstantPadNd(aclTensor *self, aclIntArray *pad, aclScalar *value, aclTensor *out)",
        {"pad": _api_pads, "value": _api_value},
        required=["value"],
        limits=(no_empty_padded_output,),
        stands_in="PadV2 has no aclnn function, so its own tiling and shape inference are not reached; this one shares "
        "its kernel code on ascend950",
        read=_read_api,
    ),
    graph=declare.Kernel(
        "pad_v2", {name: name for name in ("x", "paddings", "constant_values")}, write=_write_kernel, node=_NODE
    ),
    inputs={
        "x": declare.tensor(dtypes=_DTYPES, copied=True),
        # The API takes the pads as int64 and the constant as a scalar that it converts, so it cannot check these.
        "paddings": declare.tensor(dtypes=[dtypes.INT32, dtypes.INT64], wrong_dtype=UNCHECKED, read_by_contract=True),
        "constant_values": declare.tensor(like="x", wrong_dtype=UNCHECKED, optional=True, copied=True),
    },
    outputs={"y": declare.tensor(_shape, like="x", needs=[crop_within_axis])},
    rules=[
        constant_values_count,
        declare.format_in(["x", "paddings", "constant_values", "y"], [declare.ND], _WRONG_FORMAT),
        declare.rank_at_least(["x"], 1, UNCHECKED),
        declare.rank_at_most(["x"]),
        paddings_count,
        crop_within_axis,
        minifloat_not_cropped,
        float4_even_length,
        float4_even_pads,
    ],
    work=_work,
    working_bytes=0,
)
def pad_v2(x: Tensor, paddings: Tensor, constant_values: Tensor | None) -> Array:
    pads = paddings.data.reshape(-1, 2).tolist()
    kept = tuple(slice(max(-left, 0), n + min(right, 0)) for n, (left, right) in zip(x.shape, pads, strict=True))
    # By default, all-zero bits, also for float8_e8m0, which has no zero.
    constant = constant_values.data.reshape(()) if constant_values else 0
    return np.pad(x.data[kept], np.maximum(pads, 0), constant_values=constant)


@pad_v2.in_torch
def _in_torch(
    x: "torch.Tensor", paddings: "torch.Tensor", constant_values: "torch.Tensor | None", y: TensorSpec
) -> "torch.Tensor":
    if not y.size:  # torch 2.1 cannot crop an axis to nothing
        return x.new_zeros(y.shape)
    padded = torch.nn.functional.pad(x, paddings.reshape(-1, 2).flip(0).flatten().tolist())
    if constant_values is None:
        return padded
    # pad's own `value` goes through a double, which holds neither a 64-bit pattern nor a complex number.
    for axis, (left, right) in enumerate(paddings.reshape(-1, 2).clamp(min=0).tolist()):
        for start, length in ((0, left), (padded.shape[axis] - right, right)):
            padded.narrow(axis, start, length).copy_(constant_values.reshape(()))
    return padded


def _typical_constant(dtype: DType) -> declare.Number:
    """Never zero, and with unequal bytes where the dtype allows."""
    if isinstance(dtype, declare.Complex):
        return 1.3 - 2.7j
    if isinstance(dtype, declare.Float):
        return 1.3
    return True if dtype == dtypes.BOOL else 0x0123456789ABCDEF >> (64 - dtype.bits) | 6


@pad_v2.factors
def _factors(
    dtype: DType,
    shape: declare.Shape,
    rank: int | None,
    paddings: tuple[tuple[declare.Int, declare.Int], ...] | None = None,
    paddings_dtype: declare.DTypeName = dtypes.INT32,
    constant: Literal["typical", "omitted"] | declare.Number = "typical",
) -> Arguments:
    """Axes that `paddings` does not cover, because it is absent or `rank` added them, get small uneven pads."""
    if paddings is None or rank is not None:
        known = ((2, 4),) if paddings is None else paddings
        paddings = (((0, 1), (1, 0)) * len(shape) + known)[-len(shape) :] if shape else ()
    flat = [pad for pair in paddings for pad in pair]
    arguments = {"paddings": declare.listed(paddings_dtype, (len(paddings), 2), flat)}
    if constant != "omitted":
        number = _typical_constant(dtype) if constant == "typical" else constant
        arguments["constant_values"] = TensorSpec(dtype, (1,), fills.values(dtype, [number]))
    return arguments


HISTORY = [
    declare.added_dtypes("9.1.0", "x", dtypes.FLOAT4S),
    declare.added_dtypes("9.0.0", "x", [*dtypes.FLOAT8S, dtypes.FLOAT8_E8M0]),
]
