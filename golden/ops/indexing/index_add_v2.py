"""IndexAdd with a `mode`: 0 uses a fast kernel for the rows of a matrix, and any other mode uses the AI CPU."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Number, Tensor, TensorSpec, dtypes, results, scalars, socs, torch

from ._by_slice import ADDED, INDEX, QUANTITIES, SOURCE_RULES, with_source, writes
from ._indices import indexed
from ._writes import added

DTYPES = dict.fromkeys(socs.FROM_A2, ADDED)
FAST = 0
_FAST_DTYPES = (*dtypes.FLOATS, dtypes.INT16, dtypes.INT32)
_LATE = declare.unchecked_if_empty("self", "source", otherwise=declare.ErrorStatus((161002, 561103)))


@declare.rule("dim is 0 at rank 0", needs=["dim_range"])
def scalar_dim(self: TensorSpec, dim: int) -> bool:
    return self.rank > 0 or dim == 0


@declare.rule("alpha is a float only if the tensors are floats, and is a bool if they are bools", needs=["dtype"])
def alpha_kind(self: TensorSpec, alpha: Number) -> bool:
    return declare.can_cast(scalars.as_passed(alpha).dtype, self.dtype)


@declare.rule(
    "mode 0 adds to the rows of a matrix, of float16, bfloat16, float32, int16 or int32",
    _LATE,
    needs=["dtype", "dim_range"],
)
def fast_mode(self: TensorSpec, dim: int, mode: int) -> bool:
    return mode != FAST or (self.rank == 2 and dim % 2 == 0 and self.dtype in _FAST_DTYPES)


def adds_something(self: TensorSpec, source: TensorSpec) -> bool:
    """An empty source, for which aclnn_index_add_v2.cpp returns before it copies self to out: a known failure."""
    return source.size > 0 or self.size == 0


def alpha_is_used(alpha: Number, mode: int) -> bool:
    """
    aclnnIndexAddV2.md says that mode 0 ignores alpha, but that is not true on a device that is set to be deterministic.
    """
    return mode != FAST or alpha == 1


def _is_not_for_the_kernel(self: TensorSpec, index: TensorSpec, mode: int) -> bool:
    return mode != FAST or self.dtype not in (dtypes.FLOAT32, dtypes.INT32) or index.rank != 1


@declare.operator(
    aclnn="aclnnIndexAddV2(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *source, aclScalar *alpha, "
    "int64_t mode, aclTensor *out)",
    graph=declare.NameMap(
        "inplace_scatter_add",
        {"var": "self", "indices": "index", "updates": "source"},
        {},
        implies={"dim": 0, "alpha": 1, "mode": FAST},
        not_exported={"the API does not hand this call to its fast kernel as it is": _is_not_for_the_kernel},
        node=None,
    ),
    inputs={"self": indexed(DTYPES), "index": INDEX, "source": declare.tensor(like="self")},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[
        *(*SOURCE_RULES, scalar_dim, alpha_kind, fast_mode),
        scalars.fits("alpha", "self", DTYPES, declare.UNCHECKED).but(needs=[alpha_kind]),
    ],
    accuracy="sum",
    factors=with_source,
    defaults={"count": 6},
    quantities=QUANTITIES,
    well_defined=[adds_something, alpha_is_used],
    notes=(
        "Mode 0 ignores `alpha`. Both modes add 16-bit floats in float32 or wider. Integers wrap around, and bools "
        "are combined with a logical OR.",
        "A device that is set to be deterministic runs [index_add](index_add.md) instead. Test that operator there.",
        "An index that is negative or too large is not rejected, and its result is undefined.",
        "In mode 0, upstream's kernel adds into a contiguous self of float32 or int32. The header declares self const, "
        "so a device run reports that as `input_modified`.",
        "The kernel InplaceScatterAdd has no proto, and so cannot be in a graph.",
    ),
)
def index_add_v2(
    self: Tensor, index: Tensor, source: Tensor, dim: int = 0, alpha: Number = 1, mode: int = 1
) -> declare.BoundedArray | Array:
    alpha = 1 if mode == FAST else alpha
    if isinstance(self.dtype, declare.Integer):
        return added(self, *writes(self, dim, index, source.data.astype(np.int64) * scalars.held(alpha, self.dtype)))
    targets, slices = writes(self, dim, index, source.wide())
    terms = declare.bounded(slices, dtype=self.dtype)
    return added(self, targets, terms if alpha == 1 else terms * float(alpha.real))


@index_add_v2.in_torch
def _in_torch(
    self: "torch.Tensor",
    dim: int,
    index: "torch.Tensor",
    source: "torch.Tensor",
    alpha: Number,
    mode: int,
    out: TensorSpec,
) -> "torch.Tensor":
    wide = declare.torch_dtype(results.arithmetic_of(out.dtype)) if self.is_floating_point() else torch.int64
    base, slices = (each.view(each.shape or (1,)).to(wide) for each in (self, source))
    terms = slices if mode == FAST else slices * alpha
    return base.index_add(dim, index.long().reshape(-1), terms).view(self.shape).to(self.dtype)
