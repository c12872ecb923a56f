"""NLLLoss2d: for each pixel, the negated element of the channel that its target names, times that class's weight."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, DTypeName, Shape, Tensor, TensorSpec, dtypes

from . import _likelihoods, _losses, _targets


def _pixels(shape: Shape) -> Shape:
    return (*shape[:1], *shape[2:])


@declare.rule("self has a class, unless it has no pixel", declare.UNCHECKED, needs=["self_shape"])
def has_classes(self: TensorSpec) -> bool:
    return self.shape[1] > 0 or 0 in _pixels(self.shape)


@declare.rule("each target is a class, or ignore_index", declare.UNCHECKED, needs=[has_classes, "target_shape"])
def target_range(self: TensorSpec, target: TensorSpec, ignore_index: int) -> bool:
    return _targets.are_classes(target, self.shape[1], ignore_index)


@declare.rule("out has an element for each pixel if there is no reduction, and otherwise one", needs=["self_shape"])
def out_shape(self: TensorSpec, out: TensorSpec, reduction: int) -> bool:
    return out.shape == _pixels(self.shape) if reduction == _losses.NONE else out.size == 1


_BY_FIRST_AXIS = declare.unchecked_if(
    "unless its first axis is wrong", lambda self, weight: weight.shape[:1] in ((), self.shape[1:2])
)


@declare.operator(
    aclnn=f"aclnnNLLLoss2d({_likelihoods.PARAMETERS})",
    graph=_likelihoods.kernel(in_tables=False),
    inputs={
        "self": declare.tensor("batch classes height width", _losses.DTYPES),
        "target": declare.tensor(
            "batch height width",
            _targets.DTYPES,
            read_by_contract=True,
            fill=lambda self, target: _targets.default_fill(target.dtype, self.shape[1]),
            needs=["self_shape"],
        ),
        "weight": declare.tensor("classes", like="self", wrong_shape=_BY_FIRST_AXIS),
    },
    outputs={
        "out": declare.tensor(lambda self, reduction: () if reduction else _pixels(self.shape), like="self"),
        "total_weight": _likelihoods.TOTAL_WEIGHT,
    },
    rules=[_losses.REDUCTION_RANGE, has_classes, target_range, out_shape, *_likelihoods.OUTPUT_RULES],
    accuracy="sum",
    defaults={"range": (-4, 0)},
    well_defined=[_likelihoods.has_a_result],
    in_torch=_likelihoods.in_torch,
    notes=(
        *_likelihoods.NOTES,
        "Upstream's golden.py for NLLLoss raises an error for 4 axes, which the kernel accepts.",
    ),
)
def nll_loss2d(
    self: Tensor,
    target: Tensor,
    weight: Tensor,
    out: TensorSpec,
    total_weight: TensorSpec,
    reduction: int = _losses.MEAN,
    ignore_index: int = -100,
) -> tuple[BoundedArray, ...]:
    rows = declare.bounded(self).transpose(0, 2, 3, 1)
    return _likelihoods.results(rows, target, weight, reduction, ignore_index, out, total_weight)


@nll_loss2d.factors
def _factors(
    dtype: DType,
    shape: Shape,
    ignore_index: int,
    ignored: _targets.Ignored = "none",
    target_dtype: DTypeName = dtypes.INT64,
) -> Arguments:
    """`ignored` says how many targets are ignore_index, besides the targets that equal it by chance."""
    return _likelihoods.beside(dtype, shape[1:2], _pixels(shape), target_dtype, ignore_index, ignored)
