"""BatchNorm: normalize each channel, in training by its own statistics and otherwise by the running statistics."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Flag, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _channels, _statistics

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])
_AFFINE, _RUNNING, _SAVED = ("weight", "bias"), ("running_mean", "running_var"), ("save_mean", "save_invstd")
_LEAST_CHANNELS_OF_V3 = 64  # on Atlas A2 and A3
_UNLESS_EMPTY = declare.unchecked_if_empty("input")
_IN_TRAINING = declare.unchecked_if(
    "in inference, or if input is empty", lambda input, training: not (training and input and input.size)
)
_IF_UNSUPPORTED = declare.unchecked_if(
    "if the SoC supports it, or input is empty",
    lambda input, output, soc: not input.size or output.dtype in DTYPES[soc],
)


@declare.rule("in training, save_mean and save_invstd are not null", declare.NULL_POINTER, needs=["not_null"])
def saved_not_null(training: bool, save_mean: TensorSpec | None, save_invstd: TensorSpec | None) -> bool:
    return not training or bool(save_mean and save_invstd)


@declare.rule("new_running_mean and new_running_var describe running_mean and running_var", declare.UNCHECKED)
def updated_in_place(**given: Any) -> bool:
    pairs = ([each and (each.dtype, each.shape) for each in (given[name], given[f"new_{name}"])] for name in _RUNNING)
    return all(old == new for old, new in pairs)


def _vector_rules() -> Iterator[declare.Rule]:
    for name in (*_AFFINE, *_RUNNING, *_SAVED):
        status = _IN_TRAINING if name in _SAVED else _UNLESS_EMPTY
        yield declare.dtype_supported(name, DTYPES, status)
        yield _channels.one_per_channel(name, status)


def checked_and_written(input: TensorSpec, soc: str) -> bool:
    """An empty input of an unsupported dtype, since aclnn_batch_norm.cpp returns before its checks."""
    return input.size > 0 or input.dtype in DTYPES[soc]


def _write(input: TensorSpec, eps: float, momentum: float, training: bool, soc: str, **given: Any) -> Arguments:
    found = [given[name] and given[name].dtype for name in (*_AFFINE, *_RUNNING, *_SAVED)]
    wide, own = dtypes.FLOAT32, input.dtype
    combinations = [(wide, wide), (own, wide), *[(own, own)] * (soc == socs.ASCEND950)]
    if not (input.size and any(found == [affine] * 2 + [running] * 2 + [wide] * 2 for affine, running in combinations)):
        raise declare.NotCoveredError("the API does not hand these tensors to batch_norm_v3 as they are")
    if soc != socs.ASCEND950 and not (training and input.rank in (4, 5)):
        raise declare.NotCoveredError("before ascend950, batch_norm_v3 only trains on images and volumes")
    return {"epsilon": eps, "momentum": momentum, "is_training": training}


def _read(epsilon: float = 1e-5, momentum: float = 0.1, is_training: bool = True) -> Arguments:
    return {"eps": epsilon, "momentum": momentum, "training": is_training}


def _updated(name: str) -> declare.Operand:
    return declare.like(
        name, optional=True, checks_dtype=False, checks_shape=False, is_copy=lambda training: not training
    )


_VECTOR = declare.tensor(optional=True)
_STATISTIC = declare.tensor(
    _channels.per_channel, dtypes.FLOAT32, optional=True, written=lambda input, training: training or not input.size
)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnBatchNorm(aclTensor *input, aclTensor *weight, aclTensor *bias, aclTensor *runningMean, "
        "aclTensor *runningVar, bool training, double momentum, double eps, aclTensor *output, aclTensor *saveMean, "
        "aclTensor *saveInvstd)",
        changed=["runningMean", "runningVar"],
    ),
    graph=declare.Kernel(
        "batch_norm_v3",
        {"x": "input", **{name: name for name in (*_AFFINE, *_RUNNING)}},
        _read,
        _write,
        node=declare.Node(["y", *_RUNNING, "save_mean", "save_rstd"], dict.fromkeys(socs.FROM_A2, dtypes.FLOATS)),
    ),
    inputs={"input": declare.tensor(dtypes=DTYPES), **dict.fromkeys((*_AFFINE, *_RUNNING), _VECTOR)},
    outputs={
        "output": declare.like("input", format_of="input", wrong_shape=_UNLESS_EMPTY),
        **{f"new_{name}": _updated(name) for name in _RUNNING},
        **dict.fromkeys(_SAVED, _STATISTIC),
    },
    rules=[
        saved_not_null,
        declare.rank_at_least(["input"], 2, _UNLESS_EMPTY),
        declare.rank_at_most(["input"], 8, _UNLESS_EMPTY),
        _channels.format_rule(backward=False),
        declare.same_format(["input", "output"], _UNLESS_EMPTY),
        declare.same_dtype("output", "input", _IF_UNSUPPORTED),
        *_vector_rules(),
        updated_in_place,
    ],
    accuracy="sum",
    quantities=[_channels.channels, _channels.reduced_count, _channels.inner_size],
    well_defined=[checked_and_written],
    notes=(
        "`save_invstd` is 1 / sqrt(variance + eps) on ascend950, and the variance itself on the other SoCs.",
        "`new_running_mean` and `new_running_var` are the contents of `running_mean` and `running_var` after the "
        "call. Inference must not change them, and need not write `save_mean` and `save_invstd`.",
        "The running variance is updated with the unbiased variance. With one element in a channel it is undefined: "
        "ascend950 gives NaN, Atlas A2 treats the variance as 0, and torch rejects the call.",
        "On ascend950, and on Atlas A2 and A3 with 64 channels or more, the variance must come from two passes or "
        "from Welford's method. Other calls go to kernels that add up squares, and may lose digits through "
        "cancellation. Those kernels are not published for these SoCs, and are checked against the error bound of "
        "float32 arithmetic.",
        _statistics.FOLDED_NOTE,
        "A null running mean is 0 and a null running variance is 1, also in inference, where torch rejects such a "
        "call.",
        "With an empty `input`, `save_mean` is 0, `save_invstd` is NaN, and the API checks only for nulls.",
        "CANN's own ATK cases let their executors set the format. So the cases of rank 5 are read as ND, and are "
        "skipped.",
    ),
)
def batch_norm(
    input: Tensor,
    weight: Tensor | None,
    bias: Tensor | None,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    output: TensorSpec,
    soc: str,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> tuple[BoundedArray, ...]:
    zeros, count = np.zeros((1, _channels.channels(output), 1)), _channels.reduced_count(output)
    mean, variance = _channels.column(running_mean or zeros), _channels.column(running_var or zeros + 1)
    running, saved = (
        [mean, variance],
        [declare.bounded(each).unspecified(count > 0) for each in (zeros, zeros * np.nan)],
    )
    x = result = _channels.by_channel(input, output)
    if count and training:
        is_v3 = soc == socs.ASCEND950 or (soc in socs.A2_A3 and zeros.size >= _LEAST_CHANNELS_OF_V3)
        mean, variance = _statistics.moments(x, (0, 2), one_pass=not is_v3)
        unbiased = variance * (count / (count - 1)) if count > 1 else variance.unspecified()
        share = declare.bounded(np.float32(momentum))
        running = [(1 - share) * old + share * new for old, new in zip(running, (mean, unbiased), strict=True)]
        saved = [mean, _statistics.inverse_root(variance, eps) if soc == socs.ASCEND950 else variance]
    if count:
        rstd = _statistics.inverse_root(variance, eps)
        result = _statistics.affine(
            x, mean, rstd, *(_channels.column(each) if each else None for each in (weight, bias))
        )
    return result.reshape(output.shape), *(each.reshape(-1) for each in (*running, *saved))


@batch_norm.in_torch
def _in_torch(
    input: "torch.Tensor", output: TensorSpec, training: bool, momentum: float, eps: float, soc: str, **given: Any
) -> tuple["torch.Tensor", ...]:
    x = input.float().movedim(_channels.axis_of(output), 1)
    weight, bias, mean, variance = (
        x.new_full(x.shape[1:2], absent) if given[name] is None else given[name].to(torch.float32, copy=True)
        for name, absent in zip((*_AFFINE, *_RUNNING), (1, 0, 0, 1), strict=True)
    )
    y, saved = x, [torch.zeros_like(mean), torch.full_like(mean, torch.nan)]
    if x.numel():
        y, *found = torch.native_batch_norm(x, weight, bias, mean, variance, training, momentum, eps)
        saved = found if training else saved
    if x.numel() and training and soc != socs.ASCEND950:
        saved[1] = x.transpose(0, 1).flatten(1).var(1, correction=0)
    return y.movedim(1, _channels.axis_of(output)), mean, variance, *saved


@batch_norm.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    layout: _channels.Layout = "channels_first",
    affine: Literal["both", "weight", "bias", "none"] = "both",
    running: Literal["both", "running_mean", "running_var", "none"] = "both",
    narrow: Literal["none", "affine", "affine_and_running", "all"] = "none",
    saved: Flag = True,
) -> Arguments:
    """
    `affine`, `running` and `saved` say which optional tensors are passed. They are float32, but the tensors that
    `narrow` names have the dtype of the input. `range` is also the range of running_mean.
    """
    input = declare.random_tensor(dtype, shape, range, dtypes.FLOATS).but(
        format=_channels.format_of(len(shape), layout)
    )
    narrowed = ("none", "affine", "affine_and_running", "all").index(narrow)
    of_affine, of_running, of_saved = (dtype if at < narrowed else dtypes.FLOAT32 for at in (0, 1, 2))
    vectors = {
        name: TensorSpec(of_affine, _channels.per_channel(input)) for name in _AFFINE if affine in (name, "both")
    }
    for name, bounds in zip(_RUNNING, (range, (0.25, 2)), strict=True):
        if running in (name, "both"):
            vectors[name] = declare.random_tensor(of_running, _channels.per_channel(input), bounds, dtypes.FLOATS)
    return {"input": input, **vectors, **dict.fromkeys(_SAVED, {"dtype": of_saved} if saved else None)}
