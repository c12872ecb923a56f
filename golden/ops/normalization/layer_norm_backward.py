"""LayerNormBackward: the gradients of LayerNorm for its input, weight and bias, from the given `mean` and `rstd`."""

import math
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Flag, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _gradients, _statistics, _tensors
from ._gradients import Mask

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])
_GRADIENTS = ("grad_input", "grad_weight", "grad_bias")


def _dtype_status(grad_out: TensorSpec) -> declare.ErrorStatus:
    """
    161002. The API accepts bfloat16 on every SoC, so the second phase gives 561000 on a SoC that has no bfloat16
    kernel.
    """
    return declare.ErrorStatus((161002, 561000)) if grad_out.dtype == dtypes.BFLOAT16 else declare.INVALID


def _is_overlooked(input: TensorSpec, normalized_shape: Ints) -> bool:
    first = input.rank - len(normalized_shape)
    return 0 <= first < input.rank and normalized_shape[first:] == input.shape[2 * first :]


_NORMALIZED_AXES = _tensors.normalized_axes.but(
    status=declare.unchecked_if("in as many of its first items as input has other axes", _is_overlooked)
)


@declare.rule("weight has the dtype of grad_out, or float32")
def weight_dtype(grad_out: TensorSpec, weight: TensorSpec) -> bool:
    return weight.dtype in (grad_out.dtype, dtypes.FLOAT32)


@declare.rule("mean has one element for each row", needs=[_NORMALIZED_AXES])
def mean_size(input: TensorSpec, normalized_shape: Ints, mean: TensorSpec) -> bool:
    return mean.size == _tensors.row_count(input, normalized_shape)


def mean_keeps_the_axes(input: TensorSpec, normalized_shape: Ints, mean: TensorSpec) -> bool:
    """A mean of the right size in another shape, which the API accepts and aclnnLayerNormBackward.md does not."""
    wanted = _tensors.one_per_row(input.shape, len(normalized_shape))
    return mean.shape == wanted or mean.size != math.prod(wanted)


def _of_a_parameter(grad_out: TensorSpec, normalized_shape: Ints, weight: TensorSpec | None) -> TensorSpec:
    dtype = (weight or grad_out).dtype
    return TensorSpec(dtype if dtype in dtypes.FLOATS else dtypes.FLOAT32, tuple(max(n, 0) for n in normalized_shape))


def _read(gamma: TensorSpec, output_mask: Mask = (True, True, True)) -> Arguments:
    return {"normalized_shape": gamma.shape, "output_mask": tuple(output_mask)}


def _write(input: TensorSpec, mean: TensorSpec, rstd: TensorSpec, output_mask: Mask, **given: Any) -> Arguments:
    like = zip(_GRADIENTS, (input, given["weight"], given["weight"]), strict=True)
    has_all = all(given[name] and each and given[name].dtype == each.dtype for name, each in like)
    if not (has_all and input.size and mean.dtype == rstd.dtype == dtypes.FLOAT32):
        raise declare.NotCoveredError("the API does not hand these tensors to layer_norm_grad_v3 as they are")
    return {"output_mask": output_mask}


@declare.operator(
    aclnn="aclnnLayerNormBackward(aclTensor *gradOut, aclTensor *input, aclIntArray *normalizedShape, aclTensor *mean, "
    "aclTensor *rstd, aclTensor *weightOptional, aclTensor *biasOptional, aclBoolArray *outputMask, "
    "aclTensor *gradInputOut, aclTensor *gradWeightOut, aclTensor *gradBiasOut)",
    graph=declare.Kernel(
        "layer_norm_grad_v3",
        {"dy": "grad_out", "x": "input", "rstd": "rstd", "mean": "mean", "gamma": "weight"},
        _read,
        _write,
        node=declare.Node(["pd_x", "pd_gamma", "pd_beta"], dict.fromkeys(socs.FROM_A2, dtypes.FLOATS)),
    ),
    inputs={
        "grad_out": declare.tensor(dtypes=DTYPES),
        "input": declare.like("grad_out"),
        "mean": declare.tensor(dtypes=dtypes.FLOATS),
        "rstd": declare.like("mean", dtypes.FLOATS),
        "weight": declare.tensor(optional=True),
        "bias": declare.tensor(dtypes=dtypes.FLOATS, optional=True, shape_only=True),
    },
    attributes=[_gradients.OUTPUT_MASK],
    outputs=_gradients.outputs(_GRADIENTS, [_gradients.like("grad_out", DTYPES), _of_a_parameter, _of_a_parameter]),
    rules=[
        weight_dtype,
        declare.rank_at_most(["grad_out", "mean"]),
        _NORMALIZED_AXES.but(needs=["input_shape"]),
        *(declare.shape_is(name, "normalized_shape").but(needs=["normalized_axes"]) for name in ("weight", "bias")),
        mean_size.but(needs=["normalized_axes"]),
        *(declare.dtype_in(name, dtypes.FLOATS) for name in _GRADIENTS),
        *_gradients.rules(_GRADIENTS, by_size=_GRADIENTS[1:], needs=["normalized_axes"]),
    ],
    dtype_status=_dtype_status,
    accuracy="sum",
    no_factors=["normalized_shape"],
    quantities=[_tensors.row_count, _tensors.row_length],
    well_defined=[mean_keeps_the_axes, _gradients.asks_for_a_gradient],
    notes=(
        _statistics.GIVEN_NOTE,
        "`mean` must be subtracted before any product, as in CANN's kernels. torch's kernel for the CPU expands the "
        "product with the difference, and fails where the mean is large compared with the standard deviation.",
        "The API casts each gradient to any float dtype. `grad_input` is rounded to the dtype of `input` first.",
        "The kernels of ascend310p and ascend910 are not published, and are checked against the error bound of "
        "float32 arithmetic too.",
        "Without rows, `grad_weight` and `grad_bias` are 0. The document allows no empty tensor, but the code does.",
    ),
)
def layer_norm_backward(
    grad_out: Tensor,
    input: Tensor,
    normalized_shape: Ints,
    mean: Tensor,
    rstd: Tensor,
    weight: Tensor | None,
    output_mask: Mask,
) -> tuple[BoundedArray, ...]:
    if not input.data.size:
        return _gradients.masked(
            output_mask, declare.bounded(input), *[declare.bounded(np.zeros(normalized_shape))] * 2
        )
    gradient = declare.bounded(grad_out).reshape(mean.data.size, -1)
    root = declare.bounded(rstd).reshape(-1, 1)
    normalized = (declare.bounded(input).reshape(gradient.shape) - declare.bounded(mean).reshape(-1, 1)) * root
    weights, products = declare.bounded(weight or np.ones(1)).reshape(-1), gradient * normalized
    scaled = gradient * weights
    moments = (
        each.mean(1, keepdims=True) for each in (scaled, declare.either(scaled * normalized, products * weights))
    )
    grad_input = _statistics.without_moments(scaled, normalized, *moments) * root
    sums = (each.sum(0).reshape(normalized_shape) for each in (products, gradient))
    return _gradients.masked(output_mask, grad_input.reshape(input.shape).cast(input.dtype), *sums)


@layer_norm_backward.in_torch
def _in_torch(
    grad_out: "torch.Tensor",
    input: "torch.Tensor",
    normalized_shape: Ints,
    mean: "torch.Tensor",
    rstd: "torch.Tensor",
    weight: "torch.Tensor | None",
    grad_input: TensorSpec | None,
    dtypes: Arguments,
    soc: str,
) -> tuple["torch.Tensor | None", ...]:
    # torch's kernel for the CPU multiplies out x - mean, which cancels. So it gets the normalized rows.
    shape = _tensors.one_per_row(tuple(input.shape), len(normalized_shape))
    root, ones = rstd.float().reshape(shape), input.new_ones(normalized_shape, dtype=torch.float32)
    normalized = (input.float() - mean.float().reshape(shape)) * root
    dx, dweight, dbias = torch.ops.aten.native_layer_norm_backward(
        *(grad_out.float(), normalized, normalized_shape, torch.zeros_like(root), torch.ones_like(root)),
        *(ones if weight is None else weight.float(), ones, [True] * 3),
    )
    sums = (each if input.numel() else torch.zeros_like(ones) for each in (dweight, dbias))
    return _tensors.torch_result(dx * root, dtypes["input"], grad_input, soc) if grad_input else None, *sums


@layer_norm_backward.factors
def _factors(
    dtype: DType,
    shape: Shape,
    axes: declare.Rank = 1,
    affine: Literal["both", "weight", "bias", "none"] = "both",
    wide_affine: Flag = False,
    narrow_statistics: Flag = False,
    input_range: declare.Range = (-1, 1),
) -> Arguments:
    """
    `axes` is the length of normalized_shape. `affine` says which optional tensors are passed, and `wide_affine` makes
    them float32. mean and rstd are float32 too, unless they are `narrow_statistics`. `input_range` is also the range of
    mean.
    """
    usual = dtype if dtype in dtypes.FLOATS else dtypes.FLOAT32
    parameter = TensorSpec(dtypes.FLOAT32 if wide_affine else usual, _tensors.last_axes(shape, axes))
    statistic = usual if narrow_statistics else dtypes.FLOAT32, _tensors.one_per_row(shape, axes)
    return {
        "input": declare.random_tensor(dtype, shape, input_range, dtypes.FLOATS),
        "normalized_shape": parameter.shape,
        "mean": declare.random_tensor(*statistic, input_range, dtypes.FLOATS),
        "rstd": declare.random_tensor(*statistic, (0.5, 2), dtypes.FLOATS),
        **{name: parameter if affine in (name, "both") else None for name in ("weight", "bias")},
    }
