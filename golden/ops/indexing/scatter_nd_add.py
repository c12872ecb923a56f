"""ScatterNdAdd: add each slice of `updates` to the slice of `var` at its coordinates in `indices`."""

from opgold import declare
from opgold.declare import UNCHECKED, Array, BoundedArray, Tensor, dtypes, torch

from . import _by_coordinates as family
from ._writes import added


@declare.operator(
    graph=declare.NameMap(
        "scatter_nd_add",
        ignored={"use_locking": None},
        node=declare.Node("var", constants=(), takes_empty=False, checks={"dtype": False}),
    ),
    inputs={
        "var": declare.tensor(
            dtypes=declare.on_950(dtypes.FLOAT16, dtypes.FLOAT32, dtypes.BOOL, dtypes.INT32, dtypes.INT64)
        ),
        "indices": family.INDICES,
        "updates": declare.tensor(like="var"),
    },
    outputs={"out": declare.like("var", format_of="var")},
    rules=family.RULES,
    statuses={"min_rank": UNCHECKED, "coordinate_count": declare.TILING, "updates_shape": UNCHECKED},
    accuracy="sum",
    factors=family.with_updates,
    quantities=family.QUANTITIES,
    notes=(
        "The operator has no aclnn function of its own. put_accumulate reaches its kernel with single elements.",
        "Terms may be added in any order. The kernel adds atomically in the dtype, so float16 is allowed the error of "
        "a 16-bit accumulator. Integers wrap around, and bools are combined with a logical OR.",
        "The dtypes are the dtypes of the AI Core kernel. The proto lists more, for the AI CPU, so a graph need not "
        "reject another dtype.",
        "Upstream's golden.py calls TensorFlow, which does not support bool here.",
    ),
)
def scatter_nd_add(var: Tensor, indices: Tensor, updates: Tensor) -> BoundedArray | Array:
    narrow = dtypes.FLOAT16 if var.dtype == dtypes.FLOAT16 else None
    return added(var, family.targets(var, indices), updates.wide(), narrow)


@scatter_nd_add.in_torch
def _in_torch(var: "torch.Tensor", indices: "torch.Tensor", updates: "torch.Tensor") -> "torch.Tensor":
    return var.index_put(family.torch_key(indices), updates, accumulate=True)
