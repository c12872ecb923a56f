"""ScatterNdUpdate: overwrite the slices of `var` at the coordinates in `indices`."""

from opgold import declare
from opgold.declare import Array, Tensor, TensorSpec, dtypes, socs, torch

from . import _by_coordinates as family
from ._writes import overwritten

_EVERYWHERE = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.INT64)
DTYPES = {
    **dict.fromkeys(socs.A2_A3, (*_EVERYWHERE, dtypes.INT16, dtypes.INT32)),
    socs.ASCEND950: (*_EVERYWHERE, dtypes.UINT8, *dtypes.FLOAT8S),
}
_BY_TILING = ("min_rank", "coordinate_count", "updates_shape")
_WRONG_SHAPE = declare.unchecked_if(
    "before ascend950, or if a tensor is empty",
    lambda var, indices, updates, soc: (
        soc != socs.ASCEND950 or not all(each and each.size for each in (var, indices, updates))
    ),
    declare.EARLY_OR_LATE,
)


@declare.operator(
    aclnn="aclnnScatterNdUpdate(aclTensor *varRef, aclTensor *indices, aclTensor *updates)",
    graph=declare.NameMap(
        "scatter_nd_update",
        ignored={"use_locking": None},
        node=declare.Node("var", constants=(), checks=dict.fromkeys(_BY_TILING, lambda soc: soc == socs.ASCEND950)),
    ),
    inputs={
        "var": declare.tensor(dtypes=DTYPES, copied=True),
        "indices": family.INDICES,
        "updates": declare.tensor(like="var", copied=True),
    },
    outputs={"out": declare.like("var", format_of="var")},
    rules=family.RULES,
    statuses=dict.fromkeys(_BY_TILING, _WRONG_SHAPE),
    factors=family.with_updates,
    quantities=family.QUANTITIES,
    notes=(
        "The call is always in place. If several indices name the same position, each element must be one of the "
        "values written to it. The stored golden has the last value.",
        "No coordinate is negative. A coordinate out of range is not rejected, so such a case never reaches a device.",
        "The dtypes follow the code. The document does not list int16, int32 and uint8.",
        "Upstream's golden.py calls TensorFlow, which does not support the 8-bit floats here.",
    ),
)
def scatter_nd_update(var: Tensor, indices: Tensor, updates: Tensor, actual_out: Tensor | None) -> Array:
    return overwritten(var.data, family.targets(var, indices), updates.data, actual_out)


@scatter_nd_update.in_torch
def _in_torch(var: "torch.Tensor", indices: "torch.Tensor", updates: "torch.Tensor") -> "torch.Tensor":
    return var.index_put(family.torch_key(indices), updates)


def _is_e8m0(var: TensorSpec) -> bool:
    """A var in float8_e8m0, which 9.0.0 accepted."""
    return var.dtype == dtypes.FLOAT8_E8M0


HISTORY = [
    declare.added_check("9.1.0", "dtype", socs=socs.ASCEND950, when=_is_e8m0),
    declare.added_dtypes("9.1.0", "var", [dtypes.UINT8, dtypes.HIFLOAT8]),
    declare.added_dtypes("9.0.0", "var", [dtypes.INT16, dtypes.INT32, dtypes.FLOAT8_E5M2, dtypes.FLOAT8_E4M3FN]),
]
