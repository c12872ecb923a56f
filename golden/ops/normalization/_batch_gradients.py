"""The declaration of BatchNormBackward, from which both of its operators follow."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    BoundedArray,
    DType,
    Flag,
    Range,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    shapes,
    socs,
    torch,
)

from . import _channels, _gradients, _statistics
from ._gradients import Mask

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P])
_RUNNING, _SAVED = ("running_mean", "running_var"), ("save_mean", "save_invstd")
_VECTORS = ("weight", *_RUNNING, *_SAVED)
_GRADIENTS = ("grad_input", "grad_weight", "grad_bias")
_ON_950 = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950)
_WRONG_MASK = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, declare.NULL_POINTER)


@declare.rule(
    "each vector has the dtype of grad_out or float32, and the two vectors of a pair have the same dtype; the sums "
    "have the dtype of weight or float32",
    needs=["dtype"],
    socs=[socs.ASCEND950],
)
def vector_dtypes(grad_out: TensorSpec, output_mask: Mask, **given: Any) -> bool:
    def found(*names: str) -> set[DType]:
        return {given[name].dtype for name in names if given[name] and given[name].dtype in dtypes.FLOATS}

    sums = [name for name, is_asked in zip(_GRADIENTS[1:], output_mask[1:], strict=False) if is_asked]
    are_pairs = all(len(found(*pair)) <= 1 for pair in (_RUNNING, _SAVED, _GRADIENTS[1:]))
    fit_weight = not found("weight") or found(*sums) <= {*found("weight"), dtypes.FLOAT32}
    return are_pairs and fit_weight and found(*_VECTORS) <= {grad_out.dtype, dtypes.FLOAT32}


def _vector_rules() -> Iterator[declare.Rule]:
    for name in _VECTORS:
        yield declare.dtype_supported(name, DTYPES)
    yield from (_channels.one_per_channel(name, declare.INVALID) for name in ("weight", *_RUNNING))
    yield from map(_saved_shape, _SAVED)


def _saved_shape(name: str) -> declare.Rule:
    rule = _channels.one_per_channel(name, _ON_950)
    return rule.unless("it is [0] in inference", lambda training, **given: not training and given[name].shape == (0,))


@declare.rule("channel_axis is the axis that the format of input names", declare.UNCHECKED, needs=["format"])
def axis_of_the_format(input: TensorSpec, channel_axis: int) -> bool:
    return channel_axis == _channels.axis_of(input)


def running_as_a_pair(running_mean: TensorSpec | None, running_var: TensorSpec | None) -> bool:
    """
    Only one 16-bit running statistic. aclnn_batch_norm_backward.cpp pairs it with a float32 statistic, and no kernel
    supports that pair.
    """
    return bool(running_mean) == bool(running_var) or all(x.dtype.bits == 32 for x in (running_mean, running_var) if x)


def _of_a_parameter(input: TensorSpec, weight: TensorSpec | None, soc: str) -> TensorSpec:
    dtype = weight.dtype if weight and weight.dtype in DTYPES[soc] else dtypes.FLOAT32
    return TensorSpec(dtype, _channels.per_channel(input))


def _read(is_training: bool = True, epsilon: float = 1e-5) -> Arguments:
    return {"training": is_training, "eps": epsilon}


def _write(input: TensorSpec, training: bool, eps: float, output_mask: Mask, **given: Any) -> Arguments:
    found = [given[name] and given[name].dtype for name in (*_GRADIENTS[1:], *_VECTORS)]
    wide, own = dtypes.FLOAT32, input.dtype
    combinations = (
        [weight] * 3 + [running] * 2 + [wide] * 2 for weight, running in ((wide, wide), (own, wide), (own, own))
    )
    if not (training and all(output_mask) and input.rank in (4, 5) and found in combinations):
        raise declare.NotCoveredError("the API does not get these gradients from batch_norm_grad_v3 as they are")
    return {"is_training": training, "epsilon": eps}


@declare.operator(
    aclnn="aclnnBatchNormBackward(aclTensor *gradOut, aclTensor *input, aclTensor *weight, aclTensor *runningMean, "
    "aclTensor *runningVar, aclTensor *saveMean, aclTensor *saveInvstd, bool training, double eps, "
    "aclBoolArray *outputMask, aclTensor *gradInput, aclTensor *gradWeight, aclTensor *gradBias)",
    graph=declare.Kernel(
        "batch_norm_grad_v3",
        {"dy": "grad_out", "x": "input", **{name: name for name in _VECTORS[:-1]}, "save_rstd": "save_invstd"},
        _read,
        _write,
        node=declare.Node(["dx", "dweight", "dbias"], declare.on_950(*dtypes.FLOATS)),
    ),
    inputs={
        "grad_out": declare.tensor(dtypes=DTYPES),
        "input": declare.like("grad_out"),
        **dict.fromkeys(_VECTORS, declare.tensor(optional=True)),
    },
    attributes=[_gradients.OUTPUT_MASK, declare.Attribute("channel_axis", declare.Int, derive=_channels.axis_of)],
    outputs=_gradients.outputs(_GRADIENTS, [_gradients.like("grad_out", DTYPES), _of_a_parameter, _of_a_parameter]),
    rules=[
        declare.not_empty("grad_out", declare.UNCHECKED),
        declare.rank_at_least(["grad_out"], 2),
        declare.rank_at_most(["grad_out"]),
        _channels.format_rule(backward=True).but(needs=["input_shape"]),
        declare.same_format(["grad_out", "input"]),
        _gradients.if_asked(declare.same_format(["grad_out", "grad_input"]).but(name="grad_input_format"), 0),
        axis_of_the_format,
        *_vector_rules(),
        vector_dtypes,
        _gradients.if_asked(declare.same_dtype("grad_input", "inferred_grad_input", _ON_950), 0).but(
            text="grad_input has the dtype of grad_out, unless it is not asked for", needs=["dtype"]
        ),
        *(_gradients.if_asked(declare.dtype_supported(_GRADIENTS[at], DTYPES), at) for at in (1, 2)),
        *_gradients.rules(_GRADIENTS, needs=["format"]),
    ],
    statuses={"output_mask_count": _WRONG_MASK, "grad_weight_shape": _ON_950, "grad_bias_shape": _ON_950},
    accuracy="sum",
    quantities=[_channels.channels, _channels.reduced_count, _channels.inner_size],
    well_defined=[running_as_a_pair, _gradients.asks_for_a_gradient],
    notes=(
        "Training reads `save_mean` and `save_invstd`, and inference reads the running statistics. A null mean is 0, "
        "and each other null vector is 1.",
        "Before ascend950, `save_invstd` is the variance, as aclnnBatchNorm saves it there. The document does not say "
        "so. The kernels of those SoCs are not published, and are checked against the error bound of float32 "
        "arithmetic.",
        "`channel_axis` is no parameter of the API. It follows from the format, and a case need not give it.",
        _statistics.GIVEN_NOTE,
        _statistics.MULTIPLIED_OUT_NOTE,
        "On ascend950 in training, the sums may be rounded to the dtype of `weight` before they are cast to their own "
        "dtype.",
        "With an empty input the API succeeds and writes nothing, not even the sums. Such a call counts as invalid.",
    ),
)
def batch_norm_backward(
    grad_out: Tensor,
    input: Tensor,
    output_mask: Mask,
    channel_axis: int,
    soc: str,
    training: bool = True,
    eps: float = 1e-5,
    **given: Any,
) -> tuple[BoundedArray, ...]:
    gradient, x = (
        declare.bounded(each).reshape(shapes.around(input.shape, channel_axis)) for each in (grad_out, input)
    )
    ones, count = np.ones(x.shape[1]), x.size // x.shape[1]
    of_mean, of_spread = _SAVED if training else _RUNNING
    weight, mean, spread = map(
        _channels.column, (given["weight"] or ones, given[of_mean] or 0 * ones, given[of_spread] or ones)
    )
    rstd = spread if training and soc == socs.ASCEND950 else _statistics.inverse_root(spread, eps)
    normalized, along_input, total = _statistics.projections(gradient, x, mean, rstd, (0, 2))
    rest = (
        _statistics.without_moments(gradient, normalized, total / count, along_input / count) if training else gradient
    )
    grad_input = _statistics.unless_overflowing(rest * weight * rstd, rest, weight, rstd)
    sums = [along_input, total]
    if training:
        grad_input = _statistics.unless_overflowing(grad_input, x, mean, rstd, rstd, along_input, weight)
    if training and soc == socs.ASCEND950 and given["weight"]:
        sums = [each.cast(given["weight"].dtype) for each in sums]
    return _gradients.masked(output_mask, grad_input.reshape(input.shape), *(each.reshape(-1) for each in sums))


@batch_norm_backward.in_torch
def _in_torch(
    grad_out: "torch.Tensor", input: "torch.Tensor", channel_axis: int, training: bool, soc: str, **given: Any
) -> tuple["torch.Tensor", ...]:
    gradient, x = (each.float().reshape(shapes.around(input.shape, channel_axis)) for each in (grad_out, input))
    ones = x.new_ones(x.shape[1])
    weight, mean, spread = (
        (absent * ones if given[name] is None else given[name].float()).unsqueeze(1)
        for name, absent in zip(("weight", *(_SAVED if training else _RUNNING)), (1, 0, 1), strict=True)
    )
    rstd = spread if training and soc == socs.ASCEND950 else (spread + given["eps"]).rsqrt()
    # On normalized channels, so that the cube of rstd, which torch's kernel for the CPU takes, cannot overflow.
    rest, *sums = torch.ops.aten.native_batch_norm_backward(
        gradient, (x - mean) * rstd, ones, 0 * ones, ones, 0 * ones, ones, training, 0.0, [True] * 3
    )
    if training and soc == socs.ASCEND950 and given["weight"] is not None:
        sums = [each.to(given["weight"].dtype).float() for each in sums]
    return (rest * rstd * weight).reshape(input.shape), *sums


@batch_norm_backward.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    training: bool,
    layout: _channels.Layout = "channels_first",
    weighted: Flag = True,
    statistics: Literal["used", "all", "none"] = "used",
    narrow: Flag = False,
    input_range: Range = (-1, 1),
) -> Arguments:
    """
    `weighted` and `statistics` say which vectors are passed. They are float32, unless `narrow` gives them the dtype of
    the input. `input_range` is also the range of the means.
    """
    usual, label = dtype if narrow else dtypes.FLOAT32, _channels.format_of(len(shape), layout)
    grad_out, input = (
        declare.random_tensor(dtype, shape, each, dtypes.FLOATS).but(format=label) for each in (range, input_range)
    )
    pairs = {"used": [_SAVED if training else _RUNNING], "all": [_SAVED, _RUNNING], "none": []}[statistics]
    ranges: dict[str, Range] = {"weight": (-2, 2)} if weighted else {}
    for mean, spread in pairs:
        ranges |= {mean: input_range, spread: (0.5, 2)}
    length = _channels.per_channel(input)
    vectors = {name: declare.random_tensor(usual, length, each, dtypes.FLOATS) for name, each in ranges.items()}
    return {"grad_out": grad_out, "input": input, **vectors}
