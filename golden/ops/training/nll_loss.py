"""NLLLoss: the negated element of each row that its target names, times the weight of that class."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, DTypeName, Shape, Tensor, TensorSpec, dtypes

from . import _likelihoods, _losses, _targets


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


@declare.operator(
    aclnn=f"aclnnNLLLoss({_likelihoods.PARAMETERS})",
    graph=_likelihoods.kernel(),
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
        "total_weight": _likelihoods.TOTAL_WEIGHT,
    },
    rules=[
        declare.rank_in("self", (1, 2)).but(needs=["self_shape"]),
        _losses.REDUCTION_RANGE,
        has_classes,
        target_range,
        out_shape,
        *_likelihoods.OUTPUT_RULES,
    ],
    accuracy="sum",
    defaults={"range": (-4, 0)},
    well_defined=[_likelihoods.has_a_result],
    in_torch=_likelihoods.in_torch,
    notes=(
        *_likelihoods.NOTES,
        "For an ignored input of one axis the mean may be 0 too, as in CANN's golden.",
        "For an input of one axis, upstream's golden.py always gives 0 for `total_weight`.",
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
    return _likelihoods.results(declare.bounded(self), target, weight, reduction, ignore_index, out, total_weight)


@nll_loss.factors
def _factors(
    dtype: DType,
    shape: Shape,
    ignore_index: int,
    ignored: _targets.Ignored = "none",
    target_dtype: DTypeName = dtypes.INT64,
) -> Arguments:
    """`ignored` says how many targets are ignore_index, besides the targets that equal it by chance."""
    return _likelihoods.beside(dtype, shape[-1:], shape[:-1], target_dtype, ignore_index, ignored)
