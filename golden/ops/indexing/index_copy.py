"""IndexCopy: along one axis, put slice `j` of `source` at position `index[j]` of `self`."""

from opgold import declare
from opgold.declare import Array, Tensor, dtypes, socs, torch

from ._by_slice import INDEX, QUANTITIES, SOURCE_RULES, with_source, writes
from ._indices import RESHAPED, indexed
from ._writes import overwritten

_EVERYWHERE = (*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE)
DTYPES = {**dict.fromkeys(socs.A2_A3, _EVERYWHERE), socs.ASCEND950: (*_EVERYWHERE, dtypes.UINT32, dtypes.UINT64)}
_KERNEL_INTEGERS = (dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.UINT32, dtypes.INT64, dtypes.UINT64)
_SAME_FORMAT = declare.same_format(["self", "out"]).but(name="format")
_PROTOTYPE = "aclnnIndexCopy(aclTensor *selfRef, int64_t dim, aclTensor *index, aclTensor *source, aclTensor *outRef)"


@declare.operator(
    aclnn=declare.aclnn(_PROTOTYPE, in_place=True),
    graph=declare.NameMap(
        "scatter_update",
        {"var": "self", "indices": "index", "updates": "source"},
        ignored={"use_locking": False},
        implies={"dim": 0, "in_place": True},
        not_exported={**RESHAPED, "the API transposes the tensors first": lambda self, dim: dim % self.rank},
        node=declare.Node("var", declare.on_950(*dtypes.FLOATS, *_KERNEL_INTEGERS)),
    ),
    inputs={"self": indexed(DTYPES, copied=True), "index": INDEX, "source": declare.tensor(like="self", copied=True)},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[*SOURCE_RULES, _SAME_FORMAT.unless("the call is in place", lambda in_place: in_place)],
    factors=with_source,
    defaults={"index": "distinct"},
    quantities=QUANTITIES,
    notes=(
        "If an index repeats, each element must come from one of the slices that are written to that position. "
        "Upstream promises no order, and its kernels use one thread for each element, so a result slice may mix "
        "elements of several source slices. The stored golden has the last slice.",
        "An index that is negative or too large is not rejected, and its result is undefined.",
        "Unlike torch, the operator accepts int32 indices, and a source of rank 1 with a self of rank 0.",
        "With an empty index, aclnn_index_copy.cpp returns before it copies self to out. That is a known failure.",
    ),
)
def index_copy(self: Tensor, index: Tensor, source: Tensor, actual_out: Tensor | None, dim: int = 0) -> Array:
    return overwritten(self.data, *writes(self, dim, index, source.data), actual_out)


@index_copy.in_torch
def _in_torch(self: "torch.Tensor", dim: int, index: "torch.Tensor", source: "torch.Tensor") -> "torch.Tensor":
    base, slices = (each.view(each.shape or (1,)) for each in (self, source))
    return base.index_copy(dim, index.long().reshape(-1), slices).view(self.shape)
