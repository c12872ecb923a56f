"""MaxUnpool and its gradient. Each index is a row-major position in one large image of `output_size`."""

import math
from collections.abc import Iterator

import numpy as np

from opgold import declare
from opgold.declare import (
    UNCHECKED,
    Arguments,
    Array,
    DType,
    Ints,
    Rule,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    socs,
    torch,
)

from ._by_element import flat_by_element
from ._writes import overwritten

_NUMBERS = (dtypes.FLOAT16, dtypes.FLOAT32, dtypes.INT8, dtypes.UINT8, dtypes.INT16, dtypes.INT32, dtypes.INT64)
_STEPS = "aclIntArray *stride, aclIntArray *padding, "
_NOTES = (
    "The result is a copy, compared bit for bit. No API rejects an index out of range, so such a case never reaches a "
    "device.",
)
_NOTES_OF_3D = ("`stride` and `padding` are checked, and change nothing.",)
_BY_RESHAPING = declare.unchecked_if(
    "if self is empty, or out has the right number of elements",
    lambda self, out, inferred_out: not self.size or out.size == inferred_out.size,
    declare.ErrorStatus((161002, 561103)),
)
_UNLESS_CAST = declare.unchecked_if(
    "for a supported dtype that grad_output can be cast to, which is not covered",
    lambda grad_output, out: out.dtype in (*_NUMBERS, dtypes.BOOL) and declare.can_cast(grad_output.dtype, out.dtype),
)


def _large(small: Shape, output_size: Ints) -> Shape:
    return *small[: max(len(small) - len(output_size), 0)], *(max(length, 0) for length in output_size)


def _pixels(output_size: Ints | None) -> int:
    return math.prod(output_size or ())


def _any_pixel(indices: TensorSpec, output_size: Ints | None) -> declare.fills.Fill:
    return declare.indices.default_fill(indices.dtype, _pixels(output_size))


@declare.rule("only the first axis of self may be empty", needs=["self_rank"])
def only_first_axis_empty(self: TensorSpec) -> bool:
    return 0 not in self.shape[1:]


@declare.rule(
    "the image of output_size has no fewer pixels than the image of self", needs=["self_rank", "output_size_positive"]
)
def image_grows(self: TensorSpec, output_size: Ints) -> bool:
    return _pixels(output_size) >= math.prod(self.shape[-len(output_size) :])


@declare.rule(
    "each element of indices is a pixel of output_size", UNCHECKED, needs=["indices_dtype", "output_size_positive"]
)
def index_range(indices: TensorSpec, output_size: Ints) -> bool:
    return declare.indices.is_in_range(indices, _pixels(output_size), negatives=False)


@declare.rule("out is contiguous")
def out_contiguous(out: TensorSpec) -> bool:
    steps = zip(out.shape, out.layout.strides, declare.row_major_strides(out.shape), strict=True)
    return not out.size or all(length == 1 or stride == dense for length, stride, dense in steps)


@declare.rule(
    "grad_output has the leading axes of self, and then output_size", needs=["self_rank", "output_size_positive"]
)
def grad_output_shape(grad_output: TensorSpec, self: TensorSpec, output_size: Ints) -> bool:
    return grad_output.shape == _large(self.shape, output_size)


def _rules(dims: int, *, checks_sizes: bool = True) -> Iterator[Rule]:
    yield from (declare.rank_in("self", (dims + 1, dims + 2)), declare.count_in("output_size", [dims]), index_range)
    yield declare.each_positive("output_size", declare.INVALID if checks_sizes else declare.unchecked_if_empty("self"))
    yield from (only_first_axis_empty, image_grows) if checks_sizes else ()
    if dims == 3:
        yield from (*(declare.count_in(name, [3]) for name in ("stride", "padding")), declare.each_positive("stride"))
        yield out_contiguous


def _attributes(dims: int) -> list[declare.Attribute]:
    steps = {"stride": (2, 2, 2), "padding": (0, 0, 0)} if dims == 3 else {}
    return [declare.Attribute(name, Ints, each, pointer=True) for name, each in {"output_size": None, **steps}.items()]


def _factors(
    shape: Shape,
    output_size: Ints,
    index: declare.indices.Pattern = "distinct",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> Arguments:
    """`shape` is the shape of self and of indices. `index` is their pattern in each image."""
    lines = (math.prod(shape[: -len(output_size) or None]), math.prod(shape[-len(output_size) :]) if output_size else 1)
    spec = declare.indices.tensor(index_dtype, lines, _pixels(output_size), index, 1)
    return {"indices": spec.but(shape=shape)}


def _gradient_factors(dtype: DType, shape: Shape, output_size: Ints) -> Arguments:
    return {"self": TensorSpec(dtype, shape), "grad_output": TensorSpec(dtype, _large(shape, output_size))}


def _targets(indices: Tensor, output_size: Ints) -> Array:
    planes = math.prod(indices.shape[: -len(output_size)])
    return flat_by_element((planes, _pixels(output_size)), 1, Tensor(indices.dtype, indices.data.reshape(planes, -1)))


def _unpooled(self: Tensor, indices: Tensor, output_size: Ints, out: TensorSpec, actual_out: Tensor | None) -> Array:
    targets = _targets(indices, output_size)
    return overwritten(np.zeros(out.shape, self.dtype.storage), targets, self.data.reshape(targets.shape), actual_out)


def _unpooled_in_torch(
    self: "torch.Tensor", indices: "torch.Tensor", output_size: Ints, out: TensorSpec
) -> "torch.Tensor":
    """torch's own operator takes only floats."""
    values, places = (each.flatten(-len(output_size)) for each in (self, indices.long()))
    return self.new_zeros(out.shape).flatten(-len(output_size)).scatter(-1, places, values).view(out.shape)


def _gathered(grad_output: Tensor, indices: Tensor, output_size: Ints) -> Array:
    return np.asarray(grad_output.data.ravel()[_targets(indices, output_size)].reshape(indices.shape))


def _gathered_in_torch(grad_output: "torch.Tensor", indices: "torch.Tensor", output_size: Ints) -> "torch.Tensor":
    values, places = (each.flatten(-len(output_size)) for each in (grad_output, indices.long()))
    return values.gather(-1, places).view(indices.shape)


def forward(dims: int) -> declare.Declaration:
    return declare.operator(
        name=f"max_unpool{dims}d",
        aclnn=f"aclnnMaxUnpool{dims}d(aclTensor *self, aclTensor *indices, aclIntArray *outputSize, "
        f"{_STEPS * (dims == 3)}aclTensor *outRef)",
        inputs={
            "self": declare.tensor(dtypes=dict.fromkeys(socs.FROM_A2, (*_NUMBERS, dtypes.FLOAT64)), copied=True),
            "indices": declare.like("self", declare.indices.DTYPES, fill=_any_pixel),
        },
        outputs={
            "out": declare.tensor(
                lambda self, output_size: _large(self.shape, output_size),
                like="self",
                needs=["self_rank", "output_size_positive"],
                wrong_shape=declare.INVALID if dims == 3 else _BY_RESHAPING,
            )
        },
        attributes=_attributes(dims),
        rules=list(_rules(dims)),
        in_torch=_unpooled_in_torch,
        factors=_factors,
        skips_empty=True,
        notes=(
            *_NOTES,
            "A pixel that no index names is 0. If several indices name the same pixel, any one of the writes passes.",
            *_NOTES_OF_3D * (dims == 3),
            "For its kernel in a graph, see [scatter](scatter.md).",
        ),
    )(_unpooled)


def backward(dims: int) -> declare.Declaration:
    supported = (*_NUMBERS, dtypes.FLOAT64 if dims == 3 else dtypes.BOOL)
    return declare.operator(
        name=f"max_unpool{dims}d_backward",
        aclnn=f"aclnnMaxUnpool{dims}dBackward(aclTensor *gradOutput, aclTensor *self, aclTensor *indices, "
        f"aclIntArray *outputSize, {_STEPS * (dims == 3)}aclTensor *out)",
        inputs={
            "grad_output": declare.tensor(
                dtypes=declare.on_socs(supported, without=[socs.ASCEND310B, socs.ASCEND310P]), copied=True
            ),
            "self": declare.tensor(like="grad_output", copied=True, shape_only=True),
            "indices": declare.like("self", (dtypes.INT64,) if dims == 3 else declare.indices.DTYPES, fill=_any_pixel),
        },
        outputs={"out": declare.tensor(lambda self: self.shape, like="grad_output")},
        attributes=_attributes(dims),
        rules=[
            *_rules(dims, checks_sizes=dims == 3),
            grad_output_shape,
            declare.same_dtype("out", "grad_output", declare.INVALID if dims == 3 else _UNLESS_CAST),
        ],
        in_torch=_gathered_in_torch,
        factors=declare.by_name.merged(_gradient_factors, _factors),
        skips_empty=True,
        notes=(*_NOTES, *_NOTES_OF_3D * (dims == 3), "For its kernel in a graph, see [gather](gather.md)."),
    )(_gathered)
