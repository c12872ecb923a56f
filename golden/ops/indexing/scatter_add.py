"""ScatterAdd: add each element of `src` to the element of `self` that `index` names on its line along `dim`."""

from dataclasses import replace

from opgold import declare
from opgold.declare import Array, BoundedArray, Tensor, torch

from . import _scatter as family
from ._by_element import INDEX, QUANTITIES, RANGE_NOTE
from ._writes import added


@declare.operator(
    aclnn="aclnnScatterAdd(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *src, aclTensor *out)",
    graph=declare.Kernel(
        "scatter_elements_v2",
        {"var": "self", "indices": "index", "updates": "src"},
        write=lambda dim: {"axis": dim, "reduction": "add"},
        node=replace(family.NODE, in_tables=False),
    ),
    inputs={"self": family.self_tensor(), "index": INDEX, "src": declare.tensor(like="self")},
    outputs={"out": family.out_tensor()},
    rules=family.RULES,
    accuracy="sum",
    factors=family.factors,
    defaults={"dim": 0},
    quantities=QUANTITIES,
    notes=(
        *family.SUM_NOTES,
        RANGE_NOTE,
        "The kernel of this operator is scatter_elements, whose TTK rows are read as `scatter`. CANN's kernel "
        "scatter_add adds whole slices.",
    ),
)
def scatter_add(self: Tensor, index: Tensor, src: Tensor, dim: int, soc: str) -> BoundedArray | Array:
    targets, terms = family.writes(self, index, src, dim)
    accumulator = family.narrow_accumulator(self.dtype, (self.shape, index.shape, src.shape), dim, soc)
    return added(self, targets, terms.wide(), accumulator)


@scatter_add.in_torch
def _in_torch(
    self: "torch.Tensor", index: "torch.Tensor", src: "torch.Tensor", dim: int, dtypes: declare.Arguments, soc: str
) -> "torch.Tensor":
    return family.torch_reduced(self, index, src, dim, "sum", dtypes["self"], soc)
