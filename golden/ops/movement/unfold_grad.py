"""UnfoldGrad: add each window of `grad_out` back to the place along `dim` from which unfold took it."""

import math

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    BoundedArray,
    Count,
    DTypeName,
    Ints,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    shapes,
    socs,
    torch,
)

# By the axis from the end and the bits of the dtype: the greatest size and step that the AI Core takes.
_MOST_ON_CORE = {(1, 32): 49088, (1, 16): 32720, (2, 32): 88, (2, 16): 72}


def _is_on_ai_cpu(grad_out: TensorSpec, dim: int, size: int, step: int) -> bool:
    return max(size, step) > _MOST_ON_CORE.get((grad_out.rank - 1 - dim, grad_out.dtype.bits), 0)


def _windows(shape: Shape, dim: int, size: int, step: int) -> Shape:
    return *shapes.with_length(shape, dim, max((shape[dim] - size) // step + 1, 0)), size


@declare.rule("input_sizes has one item less than grad_out has axes, and none is negative")
def input_sizes_count(grad_out: TensorSpec, input_sizes: Ints) -> bool:
    return len(input_sizes) == grad_out.rank - 1 and min(input_sizes, default=0) >= 0


@declare.rule("dim is in [0, rank - 1] of grad_in", needs=[input_sizes_count])
def dim_range(input_sizes: Ints, dim: int) -> bool:
    return 0 <= dim < len(input_sizes)


@declare.rule(
    "a window fits the axis, and grad_out has the shape that unfold gives",
    declare.UNCHECKED,
    needs=[dim_range, "size_range", "step_range"],
)
def grad_out_shape(grad_out: TensorSpec, input_sizes: Ints, dim: int, size: int, step: int) -> bool:
    return size <= input_sizes[dim] and grad_out.shape == _windows(input_sizes, dim, size, step)


@declare.rule("grad_out is not in FRACTAL_NZ")
def format(grad_out: TensorSpec) -> bool:
    return grad_out.format != "FRACTAL_NZ"


_WRONG_DTYPE = declare.unchecked_if("for another supported float dtype", lambda grad_in: grad_in.dtype in dtypes.FLOATS)


def _build(
    dtype: DTypeName,
    shape: Shape,
    rank: declare.Rank | None = None,
    dim: declare.Int = 0,
    size: Count = 3,
    step: Count = 2,
    range: declare.Range | None = None,
) -> Arguments:
    """`shape` is the shape of grad_in. `rank` adds or drops axes before `dim`."""
    lengths = declare.with_rank(shape, rank)
    dim += len(lengths) - len(shape)
    unfolded = _windows(lengths, dim, size, max(step, 1)) if shapes.has_axis(len(lengths), dim) else (*lengths, size)
    grad_out = declare.random_tensor(dtype, unfolded, range, dtypes.FLOATS)
    return {"grad_out": grad_out, "input_sizes": lengths, "dim": dim, "size": size, "step": step}


def windows_on_an_element(size: int, step: int) -> int:
    return math.ceil(size / max(step, 1))


@declare.operator(
    aclnn="aclnnUnfoldGrad(aclTensor *gradOut, aclIntArray *inputSizes, int64_t dim, int64_t size, int64_t step, "
    "aclTensor *gradIn)",
    graph=declare.NameMap(
        "unfold_grad",
        {"grad_out": "grad_out", "input_sizes": "input_sizes"},
        required=["dim", "size", "step"],
        not_exported={"the API hands this call to the AI CPU": _is_on_ai_cpu},
        node=None,
    ),
    inputs={"grad_out": declare.tensor(dtypes=dict.fromkeys(socs.FROM_A2, dtypes.FLOATS))},
    outputs={"grad_in": declare.tensor("*input_sizes", like="grad_out", needs=[input_sizes_count])},
    rules=[
        declare.same_dtype("grad_in", "grad_out", _WRONG_DTYPE),
        declare.rank_at_most(["grad_out"]),
        input_sizes_count,
        dim_range,
        declare.at_least("size", 1),
        declare.at_least("step", 1),
        grad_out_shape,
        format,
    ],
    accuracy="sum",
    null_status=declare.ErrorStatus((161001, 561103)),
    skips_empty=True,
    build=_build,
    quantities=[*declare.around_axis("grad_in", "dim"), windows_on_an_element],
    notes=(
        "On the AI Core, the sums are checked against the error bound of a float32 accumulator. The AI Core supports "
        "the last axis with a size and a step of up to 49088 (32720 for 16-bit dtypes). It supports the axis before "
        "the last with up to 88 (72 for 16-bit dtypes).",
        "The document rejects all other calls, but the code passes them to the AI CPU. The AI CPU adds in the "
        "tensor's dtype, so those calls are allowed the error of a 16-bit accumulator.",
        "The API ignores the status of tiling, so no case expects a status for a wrong shape of grad_out. For a null "
        "pointer, the code gives 561103 and the document 161001. Both statuses pass.",
        "Unlike in torch, `dim` is not negative. Upstream publishes no proto, so there is no graph node.",
    ),
)
def unfold_grad(grad_out: Tensor, input_sizes: Ints, dim: int, size: int, step: int) -> BoundedArray:
    outer, length, inner = shapes.around(input_sizes, dim)
    line, window, column, place = np.ogrid[:outer, : grad_out.shape[dim], :inner, :size]
    targets = ((line * length + window * step + place) * inner + column).reshape(grad_out.shape)
    dtype = grad_out.dtype
    is_narrow = dtype.bits == 16 and _is_on_ai_cpu(grad_out.spec, dim, size, step)
    return declare.add_at(
        input_sizes, targets, grad_out, accumulator=dtype if is_narrow and isinstance(dtype, declare.Ieee) else None
    )


@unfold_grad.in_torch
def _in_torch(grad_out: "torch.Tensor", input_sizes: Ints, dim: int, size: int, step: int) -> "torch.Tensor":
    stride = min(step, input_sizes[dim])  # a longer one gives one window too, and overflows in torch
    return declare.torch_gradient(lambda x: x.unfold(dim, size, stride), input_sizes, grad_out)


HISTORY = [declare.added_check("9.1.0", "format"), declare.rewritten_checks("9.0.0")]
