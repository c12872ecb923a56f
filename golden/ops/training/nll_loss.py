"""NLLLoss: the negated element of each row that its target names, times the weight of that class."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, DTypeName, Shape, Tensor, TensorSpec, dtypes, torch

from . import _losses, _targets


@declare.rule("self has a class, unless it has no row", needs=["self_rank"])
def has_classes(self: TensorSpec) -> bool:
    return self.shape[-1] > 0 or 0 in self.shape[:-1]


@declare.rule("each target is a class, or ignore_index", declare.UNCHECKED, needs=[has_classes, "target_shape"])
def target_range(self: TensorSpec, target: TensorSpec, ignore_index: int) -> bool:
    return _targets.are_classes(target, self.shape[-1], ignore_index)


@declare.rule(
    "out has an element for each row if there is no reduction, and otherwise the shape [] or [1]", needs=["self_rank"]
)
def out_shape(self: TensorSpec, out: TensorSpec, reduction: int) -> bool:
    return out.shape == self.shape[:1] if reduction == _losses.NONE and self.rank == 2 else out.shape in ((), (1,))


@declare.rule("total_weight has one element")
def total_weight_shape(total_weight: TensorSpec) -> bool:
    return total_weight.size == 1


def _float_rule(name: str) -> declare.Rule:
    """The API would cast to float64 and to a complex dtype too."""
    status = declare.unchecked_if(
        "for any other float or complex dtype", lambda **given: not isinstance(given[name].dtype, declare.Integer)
    )
    return declare.dtype_supported(name, _losses.DTYPES, status, or_like="self")


def has_a_result(self: TensorSpec, reduction: int) -> bool:
    """No rows and no reduction, for which aclnn_nll_loss.cpp writes nothing."""
    return self.size > 0 or reduction != _losses.NONE


def _is_converted(self: TensorSpec, out: TensorSpec, total_weight: TensorSpec) -> bool:
    return not (self.size and self.dtype == out.dtype == total_weight.dtype)


@declare.operator(
    aclnn="aclnnNLLLoss(aclTensor *self, aclTensor *target, aclTensor *weight, int64_t reduction, int64_t ignoreIndex, "
    "aclTensor *out, aclTensor *totalWeightOut)",
    graph=declare.NameMap(
        "nll_loss",
        {"x": "self", "target": "target", "weight": "weight"},
        codes={"reduction": _losses.REDUCTIONS},
        not_exported={"the API does not get these outputs from nll_loss as they are": _is_converted},
        node=declare.Node(["y", "total_weight"], declare.on_950(*dtypes.FLOATS), type="NLLLoss", constants=()),
    ),
    inputs={
        "self": declare.tensor("*rows classes", _losses.DTYPES),
        "target": declare.tensor(
            "*rows",
            _targets.DTYPES,
            read_by_contract=True,
            fill=lambda self, target: _targets.default_fill(target.dtype, self.shape[-1]),
            needs=["self_rank"],
        ),
        "weight": declare.tensor("classes", like="self"),
    },
    outputs={
        "out": declare.tensor(lambda self, reduction: () if reduction else self.shape[:-1], like="self"),
        "total_weight": declare.tensor(lambda: (), like="self", written=lambda reduction: reduction != _losses.NONE),
    },
    rules=[
        declare.rank_in("self", (1, 2)).but(needs=["self_shape"]),
        _losses.REDUCTION_RANGE,
        has_classes,
        target_range,
        out_shape,
        total_weight_shape,
        *map(_float_rule, ("out", "total_weight")),
    ],
    accuracy="sum",
    defaults={"range": (-4, 0)},
    well_defined=[has_a_result],
    notes=(
        _losses.NOTE,
        "The mean is over the weights of the rows that count, which is `total_weight`. It is NaN if no row counts; for "
        "an input of one axis it may then be 0 too, as in CANN's golden.",
        "Without a reduction, `total_weight` is not written.",
        "The results may be rounded to the dtype of `self` before they take their own.",
        "`ignore_index` need not be a class, though the document allows only classes as targets.",
        "aclnnNLLLoss2d is not covered.",
    ),
)
def nll_loss(
    self: Tensor,
    target: Tensor,
    weight: Tensor,
    out: TensorSpec,
    total_weight: TensorSpec,
    reduction: int = _losses.MEAN,
    ignore_index: int = -100,
) -> tuple[BoundedArray, ...]:
    if self.data.size:
        counts, chosen = _targets.counted(target, ignore_index)
        weights = declare.bounded(weight)[chosen]
        terms = declare.where(
            counts, -declare.bounded(self).reshape(len(chosen), -1)[np.arange(len(chosen)), chosen] * weights, 0
        )
        total = declare.where(counts, weights, 0).sum()
        loss = terms if reduction == _losses.NONE else terms.sum() / total if reduction == _losses.MEAN else terms.sum()
        loss = loss.allowing(0.0) if len(self.shape) == 1 and not counts.any() else loss
    else:
        loss, total = _losses.of_nothing(reduction, out.shape), declare.bounded(0.0)
    total = total.reshape(total_weight.shape).cast(self.dtype).unspecified(reduction == _losses.NONE)
    return loss.reshape(out.shape).cast(self.dtype), total


@nll_loss.in_torch
def _in_torch(
    self: "torch.Tensor",
    target: "torch.Tensor",
    weight: "torch.Tensor",
    reduction: int,
    ignore_index: int,
    soc: str,
    **specs: TensorSpec,
) -> tuple["torch.Tensor", ...]:
    results = torch.ops.aten.nll_loss_forward(self.float(), target.long(), weight.float(), reduction, ignore_index)
    return tuple(
        _losses.rounded_in_torch(each, self.dtype, soc).reshape(specs[name].shape)
        for name, each in zip(("out", "total_weight"), results, strict=True)
    )


@nll_loss.factors
def _factors(
    dtype: DType,
    shape: Shape,
    ignore_index: int,
    ignored: _targets.Ignored = "none",
    target_dtype: DTypeName = dtypes.INT64,
) -> Arguments:
    """`ignored` says how many targets are ignore_index, besides those that meet it by chance."""
    target = _targets.random(target_dtype, shape[:-1], shape[-1] if shape else 1, ignore_index, ignored)
    return {"target": target, "weight": declare.random_tensor(dtype, shape[-1:], (0.25, 2), dtypes.FLOATS)}
