"""The gradients of reflection and replication pads, which upstream checks and routes with the same code."""

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics.sums import BoundedResult, accumulate, arithmetic_of, complex_of
from opgold.golden.ops.padding import _padding
from opgold.golden.ops.padding._padding import Sources, axis_pads, resized
from opgold.golden.spec.constraints import no_private_format, same_dtype
from opgold.golden.spec.fields import DTypeName, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Input, Operator, Output
from opgold.golden.spec.rules import INNER_TILING, INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, Complex
from opgold.golden.tensor.shapes import with_length, with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

ON_CORE = (FLOAT16, BFLOAT16, FLOAT32)  # the others go to the AI CPU
SUPPORTED = (*ON_CORE, FLOAT64, COMPLEX64, COMPLEX128)
BEFORE_A2 = (ASCEND310P, ASCEND910)
SMALL_PAD = 7  # the largest that some kernels take

NOTES = (
    _padding.ORDER_NOTE,
    "The error allowed is that of a float32 sum in any order, or of a float64 one for float64 and complex128. torch's "
    "CPU kernel sums 16-bit data in 16 bits, which fails here. Nightly keeps off the calls that hand 16-bit data to a "
    "kernel that is not published.",
    "A negative pad crops after the other side is padded, as in torch. Upstream's docs say nothing of it, so nightly "
    "crops only in 3d on ascend950, where the kernel is published.",
    "If `grad_output` is cropped to nothing, `grad_input` is zero. Upstream returns without writing it, so no bundled "
    "case does that.",
    "bfloat16 is listed for ascend310p and ascend910 because upstream's check lets it through on every SoC.",
)


def fold(terms: Array, shape: Shape, padding: Ints, sources: Sources) -> Array:
    """Add each term to the position in `shape` that it was copied from."""
    for axis, left, right in _padding.shrinking_first(padding, -1):
        sums = np.zeros(with_length(terms.shape, axis, shape[axis]))
        if terms.size:
            targets = sources(shape[axis], left, right)
            order = np.argsort(targets, kind="stable")
            starts = np.flatnonzero(np.diff(targets[order], prepend=-1))
            runs = np.add.reduceat(terms.take(order, axis), starts, axis)
            np.moveaxis(sums, axis, 0)[targets[order[starts]]] = np.moveaxis(runs, axis, 0)
        terms = sums
    return terms


def summed(
    grad_output: Tensor, shape: Shape, padding: Ints, sources: Sources, extra_error: Array | float = 0
) -> BoundedResult:
    def of(part: Array) -> BoundedResult:
        return accumulate(
            lambda terms: fold(terms, shape, padding, sources),
            [part],
            independent=grad_output.independent,
            extra_error=extra_error,
            accumulator=arithmetic_of(grad_output.dtype),
        )

    wide = grad_output.wide()
    return complex_of(of(wide.real), of(wide.imag)) if isinstance(grad_output.dtype, Complex) else of(wide)


def fits_2d_kernel(padding: Ints) -> bool:
    return min(padding) >= 0 and (not any(padding[2:]) or max(padding) <= SMALL_PAD)


@rule("all three tensors have the same format", INVALID)
def same_format(grad_output: TensorSpec, self: TensorSpec, grad_input: TensorSpec) -> bool:
    return grad_output.format == self.format == grad_input.format


@rule("grad_output has the rank of self", INVALID, needs=[_padding.rank])
def same_rank(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return grad_output.rank == self.rank


@rule("the axes that are not padded have the same lengths in grad_output and self", UNCHECKED, needs=[same_rank])
def leading_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    return grad_output.shape[: -len(padding) // 2] == self.shape[: -len(padding) // 2]


@rule(
    "a padded axis of grad_output has the length of self's plus both pads",
    INVALID,
    needs=[same_rank, _padding.crop_within_axis],
)
def padded_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    return all(grad_output.shape[axis] == self.shape[axis] + left + right for axis, left, right in axis_pads(padding))


@rule(f"bfloat16 in 2d has no negative pad, and none above {SMALL_PAD} unless top and bottom are 0", INVALID)
def bfloat16_pads(grad_output: TensorSpec, padding: Ints) -> bool:
    return grad_output.dtype != BFLOAT16 or len(padding) != 4 or fits_2d_kernel(padding)


def not_cropped_to_nothing(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return grad_output.size > 0 or self.size == 0


def derive_self(grad_output: TensorSpec, padding: Ints) -> TensorSpec:
    return TensorSpec(grad_output.dtype, resized(grad_output.shape, padding, -1), format=grad_output.format)


def infer(grad_output: TensorSpec, self: TensorSpec) -> TensorSpec:
    return TensorSpec(grad_output.dtype, self.shape, format=grad_output.format)


def build(
    dtype: DTypeName, shape: Shape, padding: Ints, rank: Rank | None = None, range: Range | None = None
) -> Arguments:
    """`shape` is that of self."""
    shape = with_rank(shape, rank)
    return {
        "grad_output": random_tensor(dtype, resized(shape, padding, 1), range, SUPPORTED),
        "self": TensorSpec(dtype, shape),
        "padding": padding,
    }


def plane_size(grad_output: TensorSpec, padding: Ints) -> int:
    return math.prod(grad_output.shape[-(len(padding) // 2) :])


INPUTS = (Input("grad_output"), Input("self", shape_only=True, derive=derive_self))
QUANTITIES = (_padding.planes, plane_size, _padding.least_room_beside_a_pad)
PARAMETERS = (
    Parameter("gradOutput", CType.TENSOR, "grad_output"),
    Parameter("self", CType.TENSOR, "self"),
    Parameter("padding", CType.INT_ARRAY, "padding"),
    Parameter("gradInput", CType.TENSOR, "grad_input"),
)


def backward(
    name: str,
    api: str,
    torch_mode: str,
    *,
    rules: Sequence[Rule],
    well_defined: Callable[..., bool],
    largest_3d_pad: float = math.inf,
    **rest: Any,
) -> Operator:
    """Beyond `largest_3d_pad`, a 3d call goes to the AI CPU. `rest` are further fields of the operator."""

    def kernel_crops(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
        on_core = grad_output.dtype in ON_CORE and len(padding) == 6 and max(padding) <= largest_3d_pad
        return soc == ASCEND950 and on_core

    def by_tiling(grad_output: TensorSpec | None, padding: Ints, soc: str) -> ErrorStatus:
        """561103 from tiling, for a 3d call on the AI cores of ascend950; otherwise unchecked."""
        tiled = grad_output and grad_output.size and kernel_crops(grad_output, padding, soc)
        return INNER_TILING if tiled else UNCHECKED

    def crops_only_in_a_published_kernel(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
        return min(padding, default=0) >= 0 or kernel_crops(grad_output, padding, soc)

    def in_torch(grad_output: "torch.Tensor", self: "torch.Tensor", padding: Ints) -> "torch.Tensor":
        import torch

        widened = grad_output.to(torch.promote_types(grad_output.dtype, torch.float32))
        x = torch.zeros(self.shape, dtype=widened.dtype, requires_grad=True)
        return torch.autograd.grad(_padding.torch_pad(x, padding, torch_mode), x, widened)[0]

    return Operator(
        name=name,
        inputs=INPUTS,
        attributes=(_padding.PADDING,),
        outputs=(Output("grad_input", infer, "sum"),),
        dtypes=dict.fromkeys((*BEFORE_A2, *A2_A3, ASCEND950), SUPPORTED),
        rules=(
            same_dtype("self", "grad_output"),
            no_private_format(["grad_output"]),
            same_format,
            *_padding.SHAPE_RULES,
            _padding.lone_crop_rule(by_tiling),
            same_rank,
            leading_lengths,
            padded_lengths,
            bfloat16_pads,
            *rules,
        ),
        apis=_padding.apis(api, PARAMETERS),
        in_torch=in_torch,
        build=build,
        quantities=QUANTITIES,
        well_defined=(crops_only_in_a_published_kernel, not_cropped_to_nothing, well_defined),
        **rest,
    )
