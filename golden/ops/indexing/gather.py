"""Gather: each element of `index` picks one element of `self` from its own line along `dim`."""

from opgold import declare
from opgold.declare import Array, Count, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _by_element as family
from ._indices import RESHAPED, index_range, indexed, length_of_axis, torch_index

_EVERYWHERE = (*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED, dtypes.FLOAT64)
_FLOAT8S = (dtypes.FLOAT8_E5M2, dtypes.FLOAT8_E4M3FN, dtypes.FLOAT8_E8M0)
DTYPES = {**dict.fromkeys(socs.A2_A3, _EVERYWHERE), socs.ASCEND950: (*_EVERYWHERE, *_FLOAT8S)}
_NODE = declare.Node(
    "y", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED, *_FLOAT8S), not_sent=RESHAPED
)


@declare.rule("the axis dim of self is empty only if index is empty", needs=["dim_range"])
def axis_not_empty(self: TensorSpec, index: TensorSpec, dim: int) -> bool:
    return index.size == 0 or length_of_axis(self, dim) > 0


@declare.operator(
    aclnn="aclnnGather(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *out)",
    graph=[
        declare.NameMap(name, {"x": "self", "index": "index"}, defaults={"dim": 0}, node=node)
        for name, node in (("gather_elements", _NODE), ("gather_elements_v2", None))
    ],
    inputs={"self": indexed(DTYPES, copied=True), "index": family.INDEX},
    outputs={"out": declare.tensor(lambda index: index.shape, like="self")},
    rules=[
        family.index_dtype,
        declare.same_rank("index", "self", scalar_ok=True),
        declare.rank_at_most(["self"]),
        family.index_fits,
        axis_not_empty,
        index_range("axis_not_empty", wraps=True),
    ],
    defaults={"dim": 0},
    quantities=family.QUANTITIES,
    notes=(
        family.RANGE_NOTE,
        "ascend950 and its 8-bit floats follow the code; the docs list only ascend910b and ascend910_93.",
    ),
)
def gather(self: Tensor, index: Tensor, dim: int) -> Array:
    return self.data.reshape(-1)[family.flat_by_element(self.shape, dim, index).reshape(-1)].reshape(index.shape)


@gather.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor", dim: int) -> "torch.Tensor":
    return self.gather(dim, torch_index(index, self, dim)) if index.numel() else self.new_empty(index.shape)


@gather.factors
def _factors(
    shape: Shape,
    dim: int,
    count: Count = 4,
    index: declare.indices.Pattern = "random",
    index_dtype: DTypeName = dtypes.INT64,
    narrower: Flag = False,
) -> declare.Arguments:
    """
    `count` is the length of index along `dim`. `narrower` makes index one element shorter than self on the other axes.
    """
    return {"index": family.index_for(shape, dim, count, index, index_dtype, narrower=narrower)}


HISTORY = [declare.added_dtypes("9.0.0", "self", [dtypes.FLOAT8_E5M2, dtypes.FLOAT8_E4M3FN, dtypes.FLOAT8_E8M0])]
