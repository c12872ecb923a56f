"""ConstantPadNd: surround the last axes of `self` with the number `value`. Negative pads crop."""

import math

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    Array,
    Ints,
    MaskedResult,
    Number,
    Tensor,
    TensorSpec,
    dtypes,
    scalars,
    socs,
    torch,
)

from ._bindings import kernel_pads

_BEFORE_950 = tuple(dtype for dtype in dtypes.DTYPES if dtype not in dtypes.MINIFLOATS)
DTYPES = declare.on_socs(_BEFORE_950, on_950=dtypes.MINIFLOATS, without=[socs.ASCEND310B])
_ON_CORE = declare.on_950(*(each for each in dtypes.DTYPES if not isinstance(each, declare.Complex)))
_IF_PADDED = declare.unchecked_if("without a positive pad", lambda pad: max(pad, default=0) <= 0, declare.INNER_TILING)


def _axes(self: TensorSpec | Tensor, pad: Ints) -> list[tuple[int, int, int]]:
    """The length of each axis, with its two pads."""
    pairs = [*zip(pad[::2], pad[1::2], strict=True), *[(0, 0)] * (len(self.shape) - len(pad) // 2)]
    return [(length, *pair) for length, pair in zip(self.shape, reversed(pairs), strict=True)]


def _shape(self: TensorSpec, pad: Ints) -> declare.Shape:
    return tuple(map(sum, _axes(self, pad)))


@declare.rule("pad has two values for each of the last axes, or for none")
def pad_count(self: TensorSpec, pad: Ints) -> bool:
    return len(pad) % 2 == 0 and len(pad) <= 2 * self.rank


@declare.rule("neither pad of an axis, nor both together, crops more than its length", needs=[pad_count])
def crop_within_axis(self: TensorSpec, pad: Ints) -> bool:
    return all(length + min(left, right, left + right) >= 0 for length, left, right in _axes(self, pad))


@declare.rule("if any pad is positive, no axis that pad covers becomes empty", needs=[crop_within_axis])
def padded_axes_not_empty(self: TensorSpec, pad: Ints) -> bool:
    return max(pad, default=0) <= 0 or 0 not in _shape(self, pad)[-(len(pad) // 2) :]


@declare.rule("8-bit and 4-bit floats are not cropped", needs=[pad_count], socs=[socs.ASCEND950])
def minifloat_not_cropped(self: TensorSpec, pad: Ints) -> bool:
    return self.dtype not in dtypes.MINIFLOATS or min(pad, default=0) >= 0


@declare.rule(
    "4-bit floats have an even last axis, with even pads", _IF_PADDED, needs=[pad_count], socs=[socs.ASCEND950]
)
def float4_even(self: TensorSpec, pad: Ints) -> bool:
    return self.dtype.bits != 4 or (self.rank > 0 and all(each % 2 == 0 for each in _axes(self, pad)[-1]))


@declare.rule(
    "the dtype of self can represent value; for an 8-bit or 4-bit float, value is 0", declare.UNCHECKED, needs=["dtype"]
)
def value_fits(self: TensorSpec, value: Number) -> bool:
    if self.dtype in dtypes.MINIFLOATS:
        return repr(value) in ("0", "0.0", "False")  # and not -0.0
    is_of_its_kind = isinstance(self.dtype, declare.Complex) or not isinstance(value, complex)
    return is_of_its_kind and scalars.can_hold(self.dtype, value)


@declare.rule("self is ND, or has the format of out")
def format(self: TensorSpec, out: TensorSpec) -> bool:
    return self.format in (declare.ND, out.format)


def _constant(value: Number, dtype: declare.DType) -> TensorSpec:
    is_zero_bits = dtype in dtypes.MINIFLOATS  # float8_e8m0 has no zero
    return TensorSpec(dtype, (1,), declare.fills.Values(bytes(1))) if is_zero_bits else scalars.in_dtype(value, dtype)


def _write(self: TensorSpec, pad: Ints, value: Number) -> Arguments:
    if min(pad, default=0) < 0:
        raise declare.NotCoveredError("the API crops with another kernel")
    tensors = {"paddings": kernel_pads(self.rank, pad), "constant_values": _constant(value, self.dtype)}
    return {**tensors, "mode": "constant", "paddings_contiguous": True}


@declare.operator(
    aclnn="aclnnConstantPadNd(aclTensor *self, aclIntArray *pad, aclScalar *value, aclTensor *out)",
    graph=declare.Kernel(
        "pad_v3",
        {"x": "self", "paddings": None, "constant_values": None},
        write=_write,
        node=declare.Node("y", _ON_CORE, least_rank=1, in_tables=False),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.tensor(_shape, like="self", format_of="self", needs=[crop_within_axis])},
    rules=[
        *(declare.rank_at_most(["self"]), format, pad_count, crop_within_axis, padded_axes_not_empty),
        *(minifloat_not_cropped, float4_even, value_fits),
    ],
    work=lambda self, pad: self.size + math.prod(sum(max(n, 0) for n in axis) for axis in _axes(self, pad)),
    working_bytes=4,
    notes=(
        "`pad` has the last axis first. `value` is passed in 64 bits, and converted as by [cast](cast.md).",
        "CANN 9.0.0 documents zero as the only `value` for 8-bit floats, so no other value is valid here.",
        "Rows of TTK and ATK for this function, and recorded calls, go to [pad_v2](pad_v2.md).",
        "Upstream's golden.py for PadV3 changes the bits of a bfloat16 NaN, and raises an error for floats of 8 or 4 "
        "bits.",
    ),
)
def constant_pad_nd(self: Tensor, pad: Ints, soc: str, value: Number = 0) -> MaskedResult | Array:
    axes = _axes(self, pad)
    if not axes:
        return self.data
    kept = self.data[tuple(slice(max(-left, 0), length + min(right, 0)) for length, left, right in axes)]
    widths = [(max(left, 0), max(right, 0)) for _, left, right in axes]
    if self.dtype in dtypes.MINIFLOATS:
        return np.pad(kept, widths)
    passed = scalars.as_passed(value)
    number = declare.casts.cast(Tensor(passed.dtype, passed.elements().reshape(())), self.dtype, soc)

    def around(inside: Array, border: Array | None) -> Array | None:
        return None if border is None else np.pad(inside, widths, constant_values=border)

    plain = np.zeros(kept.shape, np.bool_)
    elements, undefined = (
        np.pad(a, widths, constant_values=b) for a, b in ((kept, number.elements), (plain, number.undefined))
    )
    return MaskedResult(elements, undefined, around(plain, number.any_nan), around(kept, number.alternative))


@constant_pad_nd.in_torch
def _in_torch(self: "torch.Tensor", pad: Ints, value: Number, out: TensorSpec) -> "torch.Tensor":
    if not out.size:
        return self.new_zeros(out.shape)
    padded = torch.constant_pad_nd(self, pad)
    if out.dtype in dtypes.MINIFLOATS:
        return padded
    # torch's own `value` would meet the integers that carry the bits of self.
    number = declare.torch_cast(declare.torch_from_numpy(np.array([value])), out.dtype).view(self.dtype).to(self.device)
    return torch.where(torch.constant_pad_nd(torch.ones_like(self, dtype=torch.bool), pad), padded, number[0])


HISTORY = [
    declare.added_dtypes("9.1.0", "self", dtypes.FLOAT4S),
    declare.added_dtypes("9.0.0", "self", [*dtypes.FLOAT8S, dtypes.FLOAT8_E8M0]),
]
