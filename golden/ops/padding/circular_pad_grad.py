"""CircularPadGrad, 2d and 3d: add each element of `grad_output` to the position that it was wrapped from."""

from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, accumulate
from opgold.golden.ops.padding._padding import PADDING, axis_pads, kernel_pads, resized
from opgold.golden.ops.padding._padding_grad import INPUTS, PARAMETERS, QUANTITIES, infer, same_format
from opgold.golden.spec.constraints import same_dtype
from opgold.golden.spec.fields import DTypeName, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_TILING, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT64
from opgold.golden.tensor.number_types import Array, Float
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import PRIVATE_FORMATS, Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
# Releases that check early answer 161002; the others fail in a later step.
EARLY_OR_LATE = ErrorStatus((161002, 561103), by_tiling=True)


@rule("grad_output is not in a private format", INVALID)
def plain_format(grad_output: TensorSpec) -> bool:
    return grad_output.format not in PRIVATE_FORMATS


@rule("padding has 4 values (2d) or 6 (3d)", INVALID)
def padding_count(padding: Ints) -> bool:
    return len(padding) in (4, 6)


@rule("self has rank 3 or 4 (2d), or 4 or 5 (3d)", INVALID, needs=[padding_count])
def rank(self: TensorSpec, padding: Ints) -> bool:
    return self.rank - len(padding) // 2 in (1, 2)


@rule("grad_output has the rank of self", INVALID, needs=[rank])
def same_rank(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return grad_output.rank == self.rank


@rule("the axes that are not padded have the same lengths in grad_output and self", EARLY_OR_LATE, needs=[same_rank])
def leading_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    return grad_output.shape[: -len(padding) // 2] == self.shape[: -len(padding) // 2]


@rule("a padded axis of grad_output has the length of self's plus both pads", INVALID, needs=[same_rank])
def padded_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    return all(grad_output.shape[axis] == self.shape[axis] + left + right for axis, left, right in axis_pads(padding))


@rule("only the first axis of self may be empty, and in 3d only at rank 5", INVALID, needs=[rank])
def only_batch_empty(self: TensorSpec, padding: Ints) -> bool:
    return 0 not in (self.shape if len(padding) == 6 and self.rank == 4 else self.shape[1:])


@rule(
    "no pad exceeds the length of its axis in self",
    lambda soc: EARLY_OR_LATE if soc == ASCEND950 else UNCHECKED,
    needs=[only_batch_empty],
)
def pad_within_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(max(left, right) <= self.shape[axis] for axis, left, right in axis_pads(padding))


@rule(
    "two positive pads add up to at most twice the axis; a lone one is at most the axis plus the other pad",
    EARLY_OR_LATE,
    needs=[only_batch_empty],
    socs=A2_A3,
)
def pads_wrap_once(self: TensorSpec, padding: Ints) -> bool:
    return all(
        left + right <= 2 * self.shape[axis]
        if min(left, right) > 0
        else max(left, right) <= max(self.shape[axis] + min(left, right), 0)
        for axis, left, right in axis_pads(padding)
    )


@rule(
    "the last axis of grad_output is below 16362 (16-bit) or 24544 (float32)",
    INNER_TILING,
    needs=[same_rank],
    socs=A2_A3,
)
def row_fits_on_core(grad_output: TensorSpec) -> bool:
    return grad_output.shape[-1] < (16362 if grad_output.dtype.bits == 16 else 24544)


def reference(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedResult:
    def fold(terms: Array) -> Array:
        for axis, left, right in axis_pads(padding):
            length = self.shape[axis]
            # A2 and A3 wrap within what cropping leaves, ascend950 within the whole axis.
            start, stop = (max(-left, 0), length + min(right, 0)) if soc in A2_A3 else (0, length)
            period = max(stop - start, 1)
            lines = np.moveaxis(terms, axis, 0)
            targets = start + (np.arange(len(lines)) - left - start) % period
            sums = np.zeros((length, *lines.shape[1:]))
            for lap in range(0, len(lines), period):
                sums[targets[lap : lap + period]] += lines[lap : lap + period]
            terms = np.moveaxis(sums, 0, axis)
        return terms

    sums = accumulate(fold, [grad_output.wide()], independent=grad_output.independent)
    assert isinstance(grad_output.dtype, Float)
    return sums.saturating(grad_output.dtype) if soc == ASCEND950 else sums


def in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", padding: Ints, soc: str) -> "torch.Tensor":
    import torch
    from torch.nn.functional import pad

    wraps, crops = [max(amount, 0) for amount in padding], [min(amount, 0) for amount in padding]
    x = torch.zeros(self.shape, requires_grad=True)
    y = pad(pad(x, crops), wraps, "circular") if soc in A2_A3 else pad(pad(x, wraps, "circular"), crops)
    return torch.autograd.grad(y, x, grad_output.float())[0]


def build(
    dtype: DTypeName, shape: Shape, padding: Ints, rank: Rank | None = None, range: Range | None = None
) -> Arguments:
    """`shape` is that of self."""
    shape = with_rank(shape, rank)
    return {
        "grad_output": random_tensor(dtype, resized(shape, padding, 1), range, FLOATS),
        "self": TensorSpec(dtype, shape),
        "padding": padding,
    }


def no_axis_both_cropped_and_padded(padding: Ints) -> bool:
    return all(left * right >= 0 for _, left, right in axis_pads(padding))


def not_cropped_to_nothing_without_batch(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    """In 3d, some releases refuse this."""
    return not (len(padding) == 6 and self.rank == 4 and self.size > 0 == grad_output.size)


def _read_kernel(x: TensorSpec, paddings: TensorSpec) -> Arguments:
    """The kernel has a pair of pads for each axis, the first axis first."""
    flat = paddings.integers()
    pairs = [flat[start : start + 2] for start in reversed(range(0, len(flat), 2))]
    axes = 3 if x.rank == 5 or any(map(any, pairs[2:])) else 2
    if len(pairs) > x.rank or any(map(any, pairs[axes:])):
        raise NotCoveredError("only the last two or three axes can be padded")
    return {"padding": [pad for pair in [*pairs, [0, 0], [0, 0]][:axes] for pad in pair]}


def _write_kernel(grad_output: TensorSpec, padding: Ints) -> Arguments:
    flat = kernel_pads(grad_output.rank, padding)
    return {"paddings": listed(INT64, (len(flat),), flat)}


OPERATOR = Operator(
    name="circular_pad_grad",
    inputs=INPUTS,
    attributes=(PADDING,),
    outputs=(Output("grad_input", infer, "sum"),),
    dtypes=dict.fromkeys((*A2_A3, ASCEND950), FLOATS),
    rules=(
        same_dtype("self", "grad_output"),
        plain_format,
        same_format,
        padding_count,
        rank,
        same_rank,
        leading_lengths,
        padded_lengths,
        only_batch_empty,
        pad_within_axis,
        pads_wrap_once,
        row_fits_on_core,
    ),
    null_status=ErrorStatus((161001, 561103)),  # it differs between releases
    apis=(
        Api("aclnnCircularPad3dBackward", PARAMETERS, when=lambda padding: len(padding) == 6),
        Api("aclnnCircularPad2dBackward", PARAMETERS),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=QUANTITIES,
    well_defined=(no_axis_both_cropped_and_padded, not_cropped_to_nothing_without_batch),
    kernels=(Kernel("circular_pad_grad", {"x": "grad_output", "paddings": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
)
