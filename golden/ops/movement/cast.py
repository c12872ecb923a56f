"""Cast: convert each element to another dtype."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from opgold.golden.numerics.casts import cast, has_cast
from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_cast
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_ERROR, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import (
    BASIC,
    BFLOAT16,
    BOOL,
    FLOAT4S,
    FLOAT8_E4M3FN,
    FLOAT8_E5M2,
    FLOAT8S,
    FLOAT16,
    INT4,
    WIDE,
    WIDE_UNSIGNED,
)
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.number_types import DType, Float, Integer, Minifloat, part_of
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import ND, Tensor, TensorSpec
from opgold.system.errors import InputError

if TYPE_CHECKING:
    import torch

_EVERYWHERE = (*BASIC, *WIDE_UNSIGNED, *WIDE)
DTYPES = {
    **dict.fromkeys((ASCEND310P, ASCEND910), _EVERYWHERE),
    **dict.fromkeys(A2_A3, (*_EVERYWHERE, BFLOAT16)),
    ASCEND950: (*_EVERYWHERE, BFLOAT16, *FLOAT8S, *FLOAT4S),
}
Data = Literal["modest", "wide", "bits", "ties"]


def _unless_empty(self: TensorSpec) -> ErrorStatus:
    """561103; unchecked if self is empty."""
    return INNER_ERROR if self.size else UNCHECKED


@rule("the SoC supports the dtype to cast to", INVALID)
def target_dtype(dtype: DType, soc: str) -> bool:
    return dtype in DTYPES[soc] or (dtype == INT4 and soc == ASCEND950)


@rule(
    "an 8-bit or 4-bit float pairs only with itself, one of the other width, float16, bfloat16 or float32; "
    "int4 is made only from int32",
    _unless_empty,
    needs=[target_dtype],
    socs=[ASCEND950],
)
def pair(self: TensorSpec, dtype: DType, soc: str) -> bool:
    return self.dtype not in DTYPES[soc] or has_cast(self.dtype, dtype)


@rule("for int4, self is contiguous", INVALID, socs=[ASCEND950])
def int4_contiguous(self: TensorSpec, dtype: DType) -> bool:
    axes = zip(self.shape, self.layout.strides, row_major_strides(self.shape), strict=True)
    return dtype != INT4 or self.size == 0 or all(length == 1 or stride == usual for length, stride, usual in axes)


@rule("for int4, the last axis is even", ErrorStatus((561002, 561103), by_tiling=True), socs=[ASCEND950])
def int4_even(self: TensorSpec, dtype: DType) -> bool:
    return dtype != INT4 or (self.rank > 0 and self.shape[-1] % 2 == 0)


@rule("out has the dtype to cast to", _unless_empty)
def out_dtype(self: TensorSpec, dtype: DType, out: TensorSpec) -> bool:
    return out.dtype == dtype


@rule("self is ND, or has the format of out", _unless_empty)
def format(self: TensorSpec, out: TensorSpec) -> bool:
    return self.format in (ND, out.format)


def infer(self: TensorSpec, dtype: DType) -> TensorSpec:
    return TensorSpec(dtype, self.shape, format=self.format)


def reference(self: Tensor, dtype: DType, soc: str) -> MaskedResult:
    result = cast(self, dtype, soc)
    # The CPU backend gets this dtype as float32, which has lost which of its NaNs an element was.
    return replace(result, any_nan=np.isnan(self.wide())) if self.dtype == dtype == FLOAT8_E5M2 else result


def in_torch(self: "torch.Tensor", dtype: DType, dtypes: Mapping[str, DType]) -> "torch.Tensor":
    import torch

    if dtypes["self"] == dtype == FLOAT8_E4M3FN:  # the backend's rounding would lose the sign of a NaN
        return self.to(torch.float8_e4m3fn).view(torch.int8)
    return torch_cast(self, dtype)


def _real(dtype: DType) -> Float | Integer:
    part = part_of(dtype)
    assert isinstance(part, Float | Integer)
    return part


def _hard_values(source: Float | Integer, target: Float | Integer) -> list[float]:
    """Each point at which the result changes, with its neighbours in the source."""
    points: list[float] = [0, 1, 2, 256, 2**32]
    if isinstance(target, Integer):
        points += [-target.bounds[0], 1 - target.bounds[0], target.bounds[1], target.bounds[1] + 1]
    elif target.bits < 64:
        starts = np.array([0, 1, 2**8, 2**11, 2**24, 2**30, 2**54, 2**62, target.bounds[1]], np.float64)
        starts = starts[starts <= target.bounds[1]]
        points += [float(each) for halves in (0.5, 1.5) for each in starts + halves * target.ulp(starts)]
    points = [sign * point for point in points for sign in (1, -1)]
    least, greatest = source.bounds
    if isinstance(source, Integer):
        near: list[float] = [int(point) + step for point in points for step in (-1, 0, 1)]
    else:
        held = source.nearest(np.array([point for point in points if least <= point <= greatest] or [1], np.float64))
        near = np.concatenate([held + step * source.ulp(np.abs(held)) for step in (-1, 0, 1)]).tolist()
    return [number for number in near if least <= number <= greatest]


def _fill(dtype: DType, to: DType, data: Data) -> fills.Fill:
    source, target = _real(dtype), _real(to)
    if data == "bits":
        return fills.AnyBits()
    if data == "ties" or to == BOOL:  # a range would be true throughout
        return fills.among(dtype, _hard_values(source, target))
    # The ends are values of the source, and the width of the range is finite.
    most = 100 if data == "modest" else 2.0**1000
    low, high = max(source.bounds[0], target.bounds[0], -most), min(source.bounds[1], target.bounds[1], most)
    with suppress(InputError):
        if isinstance(source, Integer):
            return fills.uniform(dtype, int(low), int(high))
        return fills.uniform(dtype, *fills.representable_range(source, low, high))
    return fills.AnyBits()


def build(
    dtype: DTypeName, shape: Shape, rank: Rank | None = None, to: DTypeName = FLOAT16, data: Data = "modest"
) -> Arguments:
    """
    `to` is the dtype of the result.

    `data` is `modest` (up to 100) or `wide`, both within the two dtypes; any `bits`; or `ties`, which are the values at
    which the result changes or overflows, with their neighbours.
    """
    return {"self": TensorSpec(dtype, with_rank(shape, rank), _fill(dtype, to, data)), "dtype": to}


def _read_kernel(dst_type: int) -> Arguments:
    return {"dtype": dst_type}


def _write_kernel(dtype: DType) -> Arguments:
    return {"dst_type": dtype}


def _whole_bytes(self: TensorSpec, dtype: DType) -> bool:
    """No source says whether a 4-bit float may end within a byte."""
    return self.size % 2 == 0 or not any(isinstance(each, Minifloat) and each.bits == 4 for each in (self.dtype, dtype))


OPERATOR = Operator(
    name="cast",
    inputs=(Input("self"),),
    attributes=(Attribute("dtype", DTypeName),),
    outputs=(Output("out", infer, "exact", checks_dtype=False),),
    dtypes=DTYPES,
    rules=(target_dtype, rank_at_most(["self"]), pair, int4_contiguous, int4_even, out_dtype, format),
    apis=(
        Api(
            "aclnnCast",
            (
                Parameter("self", CType.TENSOR, "self"),
                Parameter("dtype", CType.DTYPE, "dtype"),
                Parameter("out", CType.TENSOR, "out"),
            ),
        ),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    well_defined=(_whole_bytes,),
    kernels=(Kernel("cast", {"x": "self"}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "A float result is the exact value rounded once, and is compared bit for bit. Where it is NaN, any NaN passes.",
        "Kernels may reach a 16-bit float through float32, as torch does, and a 4-bit float through bfloat16. The few "
        "elements next to a tie for which that changes the result are undefined.",
        "A float overflows as in upstream's golden: to infinity, to NaN in float8_e4m3fn, and to the largest value in "
        "a 4-bit float. `--saturation` does not change that. NaN to a 4-bit float is undefined.",
        "A float is truncated to an integer. NaN gives 0, as documented; a value out of range is undefined.",
        "An integer keeps its low bits, except that a value beyond int4 is undefined.",
        "Before ascend950, these are undefined: int32 to int8 outside (-2048, 1920), and a negative float64 or complex "
        "number to uint8. On ascend310p, so are float32 to int64 and back outside the range of int32.",
        "A complex number gives its real part. To bool, one that is purely imaginary is undefined.",
        "A cast to the same dtype keeps every bit, except that the NaNs of float8_e5m2 stand for each other.",
        "complex32 is not covered. The docs give 161002 for a format that differs; the code gives 561103.",
    ),
)
