"""What the negative log likelihoods share, of rows and of images."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Shape, Tensor, TensorSpec, dtypes, torch

from . import _losses, _targets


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
    """No rows and no reduction, for which aclnn_nll_loss.cpp and its 2d form write nothing."""
    return self.size > 0 or reduction != _losses.NONE


def _is_converted(self: TensorSpec, out: TensorSpec, total_weight: TensorSpec) -> bool:
    return not (self.size and self.dtype == out.dtype == total_weight.dtype)


PARAMETERS = """aclTensor *self, aclTensor *target, aclTensor *weight, int64_t reduction, int64_t ignoreIndex,
    aclTensor *out, aclTensor *totalWeightOut"""
TOTAL_WEIGHT = declare.tensor(lambda: (), like="self", written=lambda reduction: reduction != _losses.NONE)
OUTPUT_RULES = (total_weight_shape, *map(_float_rule, ("out", "total_weight")))
NOTES = (
    _losses.NOTE,
    "The mean divides by `total_weight`, the sum of the weights of the targets that are not ignored. The mean is NaN "
    "if all targets are ignored.",
    "Without a reduction, `total_weight` is not written.",
    "The results may be rounded to the dtype of `self` before they are cast to their own dtype.",
    "`ignore_index` need not be a class, though the document allows only classes as targets.",
)


def kernel(**of_node: Any) -> declare.NameMap:
    return declare.NameMap(
        "nll_loss",
        {"x": "self", "target": "target", "weight": "weight"},
        codes={"reduction": _losses.REDUCTIONS},
        not_exported={"the API does not get these outputs from nll_loss as they are": _is_converted},
        node=declare.Node(
            ["y", "total_weight"], declare.on_950(*dtypes.FLOATS), type="NLLLoss", constants=(), **of_node
        ),
    )


def results(
    rows: BoundedArray, target: Tensor, weight: Tensor, reduction: int, ignore_index: int, *specs: TensorSpec
) -> tuple[BoundedArray, ...]:
    """`rows` has the classes on its last axis, and `specs` are those of the outputs."""
    out, total_weight = specs
    if rows.size:
        counts, chosen = _targets.counted(target, ignore_index)
        weights = declare.bounded(weight)[chosen]
        terms = declare.where(counts, -rows.reshape(len(chosen), -1)[np.arange(len(chosen)), chosen] * weights, 0)
        total = declare.where(counts, weights, 0).sum()
        loss = terms if reduction == _losses.NONE else terms.sum() / total if reduction == _losses.MEAN else terms.sum()
        loss = loss.allowing(0.0) if rows.ndim == 1 and not counts.any() else loss
    else:
        loss, total = _losses.of_nothing(reduction, out.shape), declare.bounded(0.0)
    total = total.reshape(total_weight.shape).cast(weight.dtype).unspecified(reduction == _losses.NONE)
    return loss.reshape(out.shape).cast(weight.dtype), total


def in_torch(
    self: "torch.Tensor",
    target: "torch.Tensor",
    weight: "torch.Tensor",
    reduction: int,
    ignore_index: int,
    soc: str,
    **specs: TensorSpec,
) -> tuple["torch.Tensor", ...]:
    forward = torch.ops.aten.nll_loss2d_forward if self.dim() == 4 else torch.ops.aten.nll_loss_forward
    found = forward(self.float(), target.long(), weight.float(), reduction, ignore_index)
    return tuple(
        _losses.rounded_in_torch(each, self.dtype, soc).reshape(specs[name].shape)
        for name, each in zip(("out", "total_weight"), found, strict=True)
    )


def beside(
    dtype: DType, classes: Shape, rows: Shape, target_dtype: DType, ignore_index: int, ignored: _targets.Ignored
) -> Arguments:
    """The other two inputs. `classes` is the shape of the weights."""
    target = _targets.random(target_dtype, rows, classes[0] if classes else 1, ignore_index, ignored)
    return {"target": target, "weight": declare.random_tensor(dtype, classes, (0.25, 2), dtypes.FLOATS)}
