"""CrossEntropyLoss: the log-softmax of each row of logits. The loss is its negated value at each row's class."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _targets

DTYPES = declare.on_socs(dtypes.FLOATS, without=socs.BEFORE_A2)
_OUTPUTS = ("loss", "log_prob", "zloss", "lse_for_zloss")
_ON_950 = declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, declare.TILING)
_WRONG_TARGET = declare.unchecked_if(
    "before ascend950 if the first axis is right",
    lambda input, target, soc: soc != socs.ASCEND950 and target.shape[:1] in (input.shape[:1], ()),
    declare.TILING,
)
_WRONG_WEIGHT = declare.unchecked_if(
    "if the first axis is right", lambda input, weight: weight.shape[:1] in (input.shape[1:], ()), declare.TILING
)


@declare.rule("input has a class, unless it has no row", _ON_950, needs=["input_shape"])
def has_classes(input: TensorSpec) -> bool:
    return input.shape[1] > 0 or input.shape[0] == 0


@declare.rule("input has a row", declare.UNCHECKED, needs=["input_shape"], socs=socs.A2_A3)
def has_rows(input: TensorSpec) -> bool:
    return input.shape[0] > 0


@declare.rule("each target is a class, or ignore_index", declare.UNCHECKED, needs=[has_classes, "target_shape"])
def target_range(input: TensorSpec, target: TensorSpec, ignore_index: int) -> bool:
    return _targets.are_classes(target, input.shape[1], ignore_index)


def _of_loss(input: TensorSpec, reduction: str) -> Shape:
    return input.shape[:1] if reduction == "none" else (1,)


def _unused(shape: Any) -> declare.Operand:
    return declare.tensor(shape, like="input", checks_shape=False, written=lambda: False)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnCrossEntropyLoss(aclTensor *input, aclTensor *target, aclTensor *weightOptional, "
        "char *reductionOptional, int64_t ignoreIndex, double labelSmoothing, double lseSquareScaleForZloss, "
        "bool returnZloss, aclTensor *lossOut, aclTensor *logProbOut, aclTensor *zlossOut, "
        "aclTensor *lseForZlossOut)",
        generated=True,
    ),
    graph=declare.NameMap("cross_entropy_loss", node=declare.Node(constants=())),
    inputs={
        "input": declare.tensor("rows classes", DTYPES, wrong_shape=_ON_950),
        "target": declare.tensor(
            "rows",
            declare.on_socs([dtypes.INT64], without=socs.BEFORE_A2, on_950=[dtypes.INT32]),
            wrong_shape=_WRONG_TARGET,
            read_by_contract=True,
            fill=lambda input, target: _targets.default_fill(target.dtype, input.shape[1]),
            needs=["input_shape"],
        ),
        "weight": declare.tensor("classes", dtypes.FLOAT32, wrong_shape=_WRONG_WEIGHT, optional=True),
    },
    attributes=[
        declare.Attribute("lse_square_scale_for_zloss", declare.Real, 0.0),
        declare.Attribute("return_zloss", Flag, False),
    ],
    outputs={
        "loss": declare.tensor(_of_loss, like="input", needs=["input_shape"], wrong_shape=declare.UNCHECKED),
        "log_prob": declare.like("input", wrong_shape=declare.UNCHECKED),
        "zloss": _unused(_of_loss),
        "lse_for_zloss": _unused(lambda input: input.shape[:1]),
    },
    rules=[
        declare.format_in(["input", "target", "weight", *_OUTPUTS], declare.LIKE_ND),
        declare.one_of("reduction", ("mean", "sum", "none"), declare.TILING),
        declare.between("label_smoothing", 0, 1, declare.unchecked_if_nan("label_smoothing", declare.TILING)),
        has_classes,
        has_rows,
        target_range,
    ],
    accuracy="sum",
    defaults={"range": (-4, 4)},
    well_defined=[declare.contiguous_outputs(*_OUTPUTS)],
    notes=(
        "No kernel writes `zloss` and `lse_for_zloss`, whatever `return_zloss` says, but the API needs both tensors.",
        "The logarithm of the sum may be subtracted after the maximum, as on ascend950, or together with it, as on "
        "Atlas A2 and in the document. The loss comes from `log_prob` in float32, before that is rounded.",
        "The mean divides by the sum of the weights of the rows that are not ignored. The mean is NaN if all rows are "
        "ignored.",
        "`ignore_index` need not be a class. For long rows, the kernel of ascend950 then reads `weight` at that index.",
    ),
)
def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None,
    zloss: TensorSpec,
    lse_for_zloss: TensorSpec,
    reduction: str = "mean",
    ignore_index: int = -100,
    label_smoothing: float = 0.0,
) -> tuple[BoundedArray, ...]:
    unused = [declare.bounded(np.zeros(each.shape)).unspecified() for each in (zloss, lse_for_zloss)]
    x, (rows, classes) = declare.bounded(input), input.shape
    if not rows:
        return (
            declare.bounded(np.full(_of_loss(input.spec, reduction), np.nan if reduction == "mean" else 0)),
            x,
            *unused,
        )
    largest = x.max(1, keepdims=True)
    shifted = x - largest
    logarithm: Any = np.log(declare.exp(shifted).sum(1, keepdims=True))
    log_prob = declare.either(shifted - logarithm, x - (largest + logarithm))
    counts, chosen = _targets.counted(target, ignore_index)
    weights = declare.bounded(weight or np.ones(classes))

    def reduced(by_row: BoundedArray) -> BoundedArray:
        kept = declare.where(counts, by_row, 0)
        return kept if reduction == "none" else kept.sum(keepdims=True)

    total = reduced(weights[chosen]) if reduction == "mean" else 1
    of_targets = -reduced(log_prob[np.arange(rows), chosen] * weights[chosen])
    if not (smoothing := np.float32(label_smoothing)):
        return of_targets / total, log_prob, *unused
    of_all = -reduced((log_prob * weights if weight else log_prob).sum(1))
    kept, spread = 1 - declare.bounded(smoothing), declare.bounded(smoothing) / classes
    loss = declare.either(
        (kept * of_targets + spread * of_all) / total, kept * (of_targets / total) + spread * (of_all / total)
    )
    return loss, log_prob, *unused


@cross_entropy.in_torch
def _in_torch(
    input: "torch.Tensor", target: "torch.Tensor", weight: "torch.Tensor | None", reduction: str, **given: Any
) -> tuple["torch.Tensor", ...]:
    smoothing = float(np.float32(given["label_smoothing"])) if len(input) else 0.0
    loss = torch.nn.functional.cross_entropy(
        input.float(), target.long(), weight, None, given["ignore_index"], None, reduction, smoothing
    )
    return (
        loss.reshape(-1),
        input.float().log_softmax(1),
        *(input.new_zeros(given[name].shape) for name in _OUTPUTS[2:]),
    )


@cross_entropy.factors
def _factors(
    shape: Shape,
    ignore_index: int,
    weighted: Flag = False,
    ignored: _targets.Ignored = "none",
    target_dtype: DTypeName = dtypes.INT64,
) -> Arguments:
    """`ignored` says how many targets are ignore_index, besides the targets that equal it by chance."""
    target = _targets.random(target_dtype, shape[:1], shape[-1] if shape else 1, ignore_index, ignored)
    weight = declare.random_tensor(dtypes.FLOAT32, shape[1:2], (0.25, 2), dtypes.FLOATS)
    return {"target": target, "weight": weight if weighted else None}
