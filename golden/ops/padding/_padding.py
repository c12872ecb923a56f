"""
Pads that copy from the tensor itself, and what their gradients share with them.

`padding` is left, right, top, bottom, front, back. Its length chooses the 1d, 2d or 3d function.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.spec.fields import DTypeName, Ints, Rank, Shape
from opgold.golden.spec.input_specs import listed
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_TILING, INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950, SOCS
from opgold.golden.tensor.dtypes import DTYPES, INT64
from opgold.golden.tensor.number_types import Array, Complex, DType
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

# From the length of an axis and its two pads: for each position of the padded axis, the one that it copies.
Sources = Callable[[int, int, int], Array]

PADDING = Attribute("padding", Ints, pointer=True)
WHOLE_BYTES = tuple(dtype for dtype in DTYPES if dtype.bits >= 8)
ORDER_NOTE = "`padding` is left, right, top, bottom, front, back. Its length chooses the function."
CROP_NOTE = (
    "A negative pad crops after the other side is padded, as in torch. Upstream's docs say nothing of it, and only the "
    "kernel of ascend950 is published, so elsewhere, and for complex dtypes, nightly does not crop."
)
EMPTY_NOTE = "With a batch axis, an axis may be cropped to nothing, which torch mostly refuses."


def mirrored(length: int, left: int, right: int) -> Array:
    last = length - 1
    return np.asarray(last - np.abs(last - np.abs(np.arange(-left, length + right))))


def clamped(length: int, left: int, right: int) -> Array:
    return np.asarray(np.arange(-left, length + right).clip(0, length - 1))


def axis_pads(padding: Ints) -> list[tuple[int, int, int]]:
    """Each padded axis, counted from the end, with its two pads."""
    return [(-1 - pair, padding[2 * pair], padding[2 * pair + 1]) for pair in range(len(padding) // 2)]


def resized(shape: Shape, padding: Ints, sign: int) -> Shape:
    lengths = list(shape)
    for axis, left, right in axis_pads(padding)[: len(shape)]:
        lengths[axis] = max(lengths[axis] + sign * (left + right), 0)
    return tuple(lengths)


def shrinking_first(padding: Ints, sign: int) -> list[tuple[int, int, int]]:
    """In this order, no step is larger than both the input and the output."""
    return sorted(axis_pads(padding), key=lambda each: sign * (each[1] + each[2]) > 0)


def is_batched(self: TensorSpec, padding: Ints) -> bool:
    return self.rank == len(padding) // 2 + 2


@rule("padding has 2 values (1d), 4 (2d) or 6 (3d)", INVALID)
def padding_count(padding: Ints) -> bool:
    return len(padding) in (2, 4, 6)


@rule("self has one or two axes before those that are padded", INVALID, needs=[padding_count])
def rank(self: TensorSpec, padding: Ints) -> bool:
    return self.rank - len(padding) // 2 in (1, 2)


@rule("only the first axis of self may be empty", INVALID, needs=[rank])
def only_first_axis_empty(self: TensorSpec) -> bool:
    return 0 not in self.shape[1:]


@rule("the two pads of an axis together crop no more than its length", INVALID, needs=[rank])
def crop_within_axis(self: TensorSpec, padding: Ints) -> bool:
    return all(self.shape[axis] + left + right >= 0 for axis, left, right in axis_pads(padding))


SHAPE_RULES = (padding_count, rank, only_first_axis_empty, crop_within_axis)


@rule("without a batch axis, self is neither empty nor cropped to nothing", INVALID, needs=SHAPE_RULES)
def unbatched_not_empty(self: TensorSpec, padding: Ints) -> bool:
    return is_batched(self, padding) or 0 not in resized(self.shape, padding, 1)


@rule("each pad is less than the length of its axis in self", INVALID, needs=[only_first_axis_empty])
def pad_below_length(self: TensorSpec, padding: Ints) -> bool:
    return all(max(left, right) < self.shape[axis] for axis, left, right in axis_pads(padding))


def lone_crop_rule(status: Callable[..., ErrorStatus]) -> Rule:
    def lone_crop_within_axis(self: TensorSpec, padding: Ints) -> bool:
        return all(self.shape[axis] + min(left, right) >= 0 for axis, left, right in axis_pads(padding))

    return rule("no single pad crops more than the length of its axis", status, needs=SHAPE_RULES)(
        lone_crop_within_axis
    )


def crops_in_published_kernel(self: TensorSpec, soc: str) -> bool:
    return soc == ASCEND950 and not isinstance(self.dtype, Complex)


def _by_tiling_on_950(self: TensorSpec, soc: str) -> ErrorStatus:
    """561103 from tiling on ascend950, unless self is complex; otherwise unchecked."""
    return INNER_TILING if crops_in_published_kernel(self, soc) else UNCHECKED


lone_crop_within_axis = lone_crop_rule(_by_tiling_on_950)


@rule("out has the format of self", INVALID)
def same_format(self: TensorSpec, out: TensorSpec) -> bool:
    return self.format == out.format


def crops_only_in_a_published_kernel(self: TensorSpec, padding: Ints, soc: str) -> bool:
    return min(padding, default=0) >= 0 or crops_in_published_kernel(self, soc)


def infer(self: TensorSpec, padding: Ints) -> TensorSpec:
    return TensorSpec(self.dtype, resized(self.shape, padding, 1), format=self.format)


def build(dtype: DTypeName, shape: Shape, padding: Ints, rank: Rank | None = None) -> Arguments:
    return {"self": TensorSpec(dtype, with_rank(shape, rank)), "padding": padding}


def planes(self: TensorSpec, padding: Ints) -> int:
    return math.prod(self.shape[: -(len(padding) // 2)])


def plane_size(out: TensorSpec, padding: Ints) -> int:
    return math.prod(out.shape[-(len(padding) // 2) :])


def least_room_beside_a_pad(self: TensorSpec, padding: Ints) -> int:
    rooms = (self.shape[axis] - max(left, right) for axis, left, right in axis_pads(padding)[: self.rank])
    return min(rooms, default=0)


def torch_pad(x: "torch.Tensor", padding: Ints, mode: str) -> "torch.Tensor":
    from torch.nn.functional import pad

    shape = resized(tuple(x.shape), padding, 1)
    return x.flatten()[:0].reshape(shape) if 0 in shape else pad(x, list(padding), mode)


def apis(name: str, parameters: tuple[Parameter, ...], others: Sequence[int] = (1, 3)) -> tuple[Api, ...]:
    """`name` has a place for the number of axes. The 2d function gets any `padding` that fits no other."""

    def for_axes(axes: int) -> Api:
        return Api(name.format(axes), parameters, when=lambda padding: len(padding) == 2 * axes)

    return (*map(for_axes, others), Api(name.format(2), parameters))


def kernel_pads(padded_rank: int, padding: Ints) -> list[int]:
    """A kernel has a pair of pads for each axis, the first axis first."""
    flat = [0] * (2 * padded_rank - len(padding))
    return flat + [pad for _, left, right in reversed(axis_pads(padding)) for pad in (left, right)]


def kernel(
    name: str,
    data: str,
    attributes: Mapping[str, Any],
    *,
    default_mode: str | None = None,
    fewest_axes: int = 1,
    batched_axes: int | None = None,
    socs: Sequence[str] = SOCS,
    in_pairs: bool = False,
    has_constant: bool = False,
) -> Kernel:
    """
    `data` is the input that it gets as x. With `in_pairs`, its paddings are a matrix.

    With `batched_axes`, it takes only calls that pad so many axes and have a batch axis.
    """

    def read(
        x: TensorSpec,
        paddings: TensorSpec,
        constant_values: TensorSpec | None = None,  # only the constant mode reads it
        mode: str | None = default_mode,
        paddings_contiguous: bool = True,
    ) -> Arguments:
        if mode != attributes.get("mode"):
            raise NotCoveredError(f"it has no mode {mode!r}")
        flat = paddings.integers()
        if len(flat) != 2 * x.rank:
            raise NotCoveredError("it needs two pads for each axis")
        lefts, rights = (flat[::2], flat[1::2]) if paddings_contiguous else (flat[: x.rank], flat[x.rank :])
        pairs = list(zip(lefts, rights, strict=True))[::-1]
        axes = max([fewest_axes, x.rank - 2, *(at + 1 for at, pair in enumerate(pairs) if any(pair))])
        if axes > min(x.rank - 1, 3):
            raise NotCoveredError("it pads up to three last axes, after one or two others")
        return {"padding": [pad for pair in pairs[:axes] for pad in pair]}

    def write(self: TensorSpec, padding: Ints, soc: str) -> Arguments:
        if soc not in socs:
            raise NotCoveredError(f"{soc} has no {name}")
        if batched_axes and not (len(padding) == 2 * batched_axes and is_batched(self, padding)):
            raise NotCoveredError(f"{name} takes only {batched_axes}d calls with a batch axis")
        shape = (self.rank, 2) if in_pairs else (2 * self.rank,)
        return {"paddings": listed(INT64, shape, kernel_pads(self.rank, padding)), **attributes}

    inputs = {"x": data, "paddings": None} | ({"constant_values": None} if has_constant else {})
    return Kernel(name, inputs, read, write)


_PARAMETERS = (
    Parameter("self", CType.TENSOR, "self"),
    Parameter("padding", CType.INT_ARRAY, "padding"),
    Parameter("out", CType.TENSOR, "out"),
)


def forward(
    name: str,
    api: str,
    sources: Sources,
    torch_mode: str,
    *,
    dtypes: Mapping[str, tuple[DType, ...]],
    rules: Sequence[Rule],
    other_apis: Sequence[int] = (1, 3),
    wrong_shape: ErrorStatus | Callable[..., ErrorStatus] = INVALID,
    **rest: Any,
) -> Operator:
    """`rest` are further fields of the operator."""

    def reference(self: Tensor, padding: Ints, out: TensorSpec) -> Array:
        if not out.size:
            return np.empty(out.shape, self.data.dtype)
        padded = self.data
        for axis, left, right in shrinking_first(padding, 1):
            padded = padded.take(sources(self.shape[axis], left, right), axis)
        return padded

    def in_torch(self: "torch.Tensor", padding: Ints) -> "torch.Tensor":
        return torch_pad(self, padding, torch_mode)

    return Operator(
        name=name,
        inputs=(Input("self", copied=True),),
        attributes=(PADDING,),
        outputs=(Output("out", infer, "exact", needs=(crop_within_axis,), wrong_shape=wrong_shape),),
        dtypes=dtypes,
        rules=(same_format, *SHAPE_RULES, unbatched_not_empty, *rules),
        apis=apis(api, _PARAMETERS, other_apis),
        reference=reference,
        in_torch=in_torch,
        build=build,
        quantities=(planes, plane_size, least_room_beside_a_pad),
        **rest,
    )
