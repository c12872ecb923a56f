"""Cast: convert each element to another dtype."""

from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import DType, DTypeName, Float, Integer, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from ._movement import STANDARD

DTYPES = declare.on_socs(STANDARD, on_950=(*dtypes.FLOAT8S, *dtypes.FLOAT4S), without=[socs.ASCEND310B])
Data = Literal["modest", "wide", "bits", "ties"]
_UNLESS_EMPTY = declare.unchecked_if_empty("self", otherwise=declare.INNER_ERROR)
_BY_TILING = declare.ErrorStatus((561002, 561103), by_tiling=True)
_SAME_FORMAT = declare.same_format(["self", "out"], _UNLESS_EMPTY).but(name="format")
_TARGETS = DTYPES | {socs.ASCEND950: (*DTYPES[socs.ASCEND950], dtypes.INT4)}


@declare.rule(
    "an 8-bit or 4-bit float is cast only to or from itself, a float of the other of these widths, float16, bfloat16 "
    "or float32; only int32 is cast to int4",
    _UNLESS_EMPTY,
    needs=["target_dtype"],
    socs=[socs.ASCEND950],
)
def pair(self: TensorSpec, dtype: DType, soc: str) -> bool:
    return self.dtype not in DTYPES[soc] or declare.casts.has_cast(self.dtype, dtype)


@declare.rule("for int4, self is contiguous", socs=[socs.ASCEND950])
def int4_contiguous(self: TensorSpec, dtype: DType) -> bool:
    axes = zip(self.shape, self.layout.strides, declare.row_major_strides(self.shape), strict=True)
    is_contiguous = self.size == 0 or all(length == 1 or stride == usual for length, stride, usual in axes)
    return dtype != dtypes.INT4 or is_contiguous


@declare.rule("for int4, the last axis is even", _BY_TILING, socs=[socs.ASCEND950])
def int4_even(self: TensorSpec, dtype: DType) -> bool:
    return dtype != dtypes.INT4 or (self.rank > 0 and self.shape[-1] % 2 == 0)


def _whole_bytes(self: TensorSpec, dtype: DType) -> bool:
    """A 4-bit float tensor that ends in the middle of a byte, which aclnnCast.md does not mention."""
    return self.size % 2 == 0 or not any(each in dtypes.FLOAT4S for each in (self.dtype, dtype))


def _real(dtype: DType) -> Float | Integer:
    part = declare.part_of(dtype)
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
    if data == "ties" or to == dtypes.BOOL:  # a range would be true throughout
        return fills.among(dtype, _hard_values(source, target))
    # The ends are values of the source, and the width of the range is finite.
    most = 100 if data == "modest" else 2.0**1000
    low, high = max(source.bounds[0], target.bounds[0], -most), min(source.bounds[1], target.bounds[1], most)
    with suppress(declare.InputError):
        if isinstance(source, Integer):
            return fills.uniform(dtype, int(low), int(high))
        return fills.uniform(dtype, *fills.representable_range(source, low, high))
    return fills.AnyBits()


def _has_no_kernel(self: TensorSpec, dtype: DType) -> bool:
    """The API copies to the same dtype, and gives the other pairs to the AI CPU or casts twice."""
    usual, unsigned = (*dtypes.BASIC, dtypes.BFLOAT16), (dtypes.UINT16, dtypes.UINT32)
    integers = [each for each in usual if each in dtypes.INTEGERS]
    beside_complex = (dtypes.BFLOAT16, dtypes.FLOAT32)
    targets: dict[DType, tuple[DType, ...]] = {
        **dict.fromkeys(usual, usual),
        **dict.fromkeys((*integers, *unsigned), (*usual, *unsigned)),
        **dict.fromkeys(beside_complex, (*usual, dtypes.COMPLEX64)),
        dtypes.INT32: (*usual, *unsigned, dtypes.INT4),
        dtypes.INT64: (*usual, *unsigned, dtypes.FLOAT64),
        dtypes.FLOAT64: (*beside_complex, dtypes.INT32, dtypes.INT64),
        dtypes.COMPLEX64: beside_complex,
    }
    is_small = self.dtype in dtypes.MINIFLOATS or dtype in dtypes.MINIFLOATS  # the rule `pair` is the kernel's
    return dtype == self.dtype or not (is_small or dtype in targets.get(self.dtype, ()))


_NODE = declare.Node(
    "y",
    declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each not in (dtypes.UINT64, dtypes.COMPLEX128))),
    attribute_types={"dst_type": "Int"},
    not_sent={"the kernel does not cast {self.dtype} to {dtype}": _has_no_kernel},
    checks={"int4_even": True},
)


@declare.operator(
    aclnn="aclnnCast(aclTensor *self, aclDataType dtype, aclTensor *out)",
    graph=declare.NameMap("cast", {"x": "self"}, {"dst_type": "dtype"}, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    outputs={"out": declare.tensor(lambda self: self.shape, like="dtype", format_of="self")},
    rules=[
        declare.dtype_supported("dtype", _TARGETS).but(
            name="target_dtype", text="the SoC supports the dtype to cast to"
        ),
        declare.rank_at_most(["self"]),
        pair,
        int4_contiguous,
        int4_even,
        declare.same_dtype("out", "dtype", _UNLESS_EMPTY).but(
            text="out has the dtype to cast to", uses=("self", "out")
        ),
        _SAME_FORMAT.unless("self is ND", lambda self: self.format == declare.ND),
    ],
    accuracy="exact",
    no_factors=["range"],
    well_defined=[_whole_bytes],
    in_chunks=True,
    notes=(
        "A float result is the exact value rounded once, and is compared bit for bit. Where it is NaN, any NaN passes.",
        "Kernels may convert to a 16-bit float through float32, as torch does, and to a 4-bit float through bfloat16. "
        "Near a tie, this double rounding can give the other neighbouring value, which passes too.",
        "A float overflows as in upstream's golden: to infinity, to NaN in float8_e4m3fn, and to the largest value in "
        "a 4-bit float. `--saturation` does not change that. NaN to a 4-bit float is undefined.",
        "A float is truncated to an integer. NaN gives 0, as documented. A value out of range is undefined, as in C "
        "and torch; the document does not mention it.",
        "An integer keeps its low bits, except that a value beyond int4 is undefined.",
        "Before ascend950, aclnnCast.md does not guarantee these casts, so they are undefined: int32 to int8 outside "
        "(-2048, 1920), and a negative float64 or complex number to uint8. On ascend310p, casts between float32 and "
        "int64 are undefined too outside the range of int32.",
        "A complex number gives its real part. A cast of a purely imaginary number to bool is undefined.",
        "A cast to the same dtype keeps every bit, except that any NaN of float8_e5m2 may replace another.",
        "complex32 is not covered. The docs give 161002 for a format that differs; the code gives 561103.",
    ),
)
def cast(self: Tensor, dtype: DType, soc: str) -> declare.MaskedResult:
    result = declare.casts.cast(self, dtype, soc)
    # The CPU backend gets this dtype as float32, which has lost which of its NaNs an element was.
    return replace(result, any_nan=np.isnan(self.wide())) if self.dtype == dtype == dtypes.FLOAT8_E5M2 else result


@cast.in_torch
def _in_torch(self: "torch.Tensor", dtype: DType, dtypes: declare.Arguments) -> "torch.Tensor":
    if dtypes["self"] == dtype == declare.dtypes.FLOAT8_E4M3FN:  # the backend's rounding would lose the sign of a NaN
        return self.to(torch.float8_e4m3fn).view(torch.int8)
    return declare.torch_cast(self, dtype)


@cast.factors
def _factors(dtype: DType, shape: Shape, to: DTypeName = dtypes.FLOAT16, data: Data = "modest") -> declare.Arguments:
    """
    `to` is the dtype of the result.

    `data` is `modest` (up to 100) or `wide`, and both stay within the range of the two dtypes. `bits` gives any bit
    pattern. `ties` gives the values at which the result changes or overflows, with their neighbours.
    """
    return {"self": TensorSpec(dtype, shape, _fill(dtype, to, data)), "dtype": to}
