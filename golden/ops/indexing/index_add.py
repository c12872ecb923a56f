"""IndexAdd: along one axis, add `alpha` times slice `j` of `source` to position `index[j]` of `self`."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Ieee, Number, Tensor, TensorSpec, dtypes, results, scalars, socs, torch

from ._by_slice import ADDED, INDEX, QUANTITIES, SOURCE_RULES, with_source, writes
from ._indices import RESHAPED, indexed
from ._writes import added

DTYPES = dict.fromkeys(socs.FROM_A2, ADDED)


def _accumulator(self: TensorSpec, dim: int, soc: str) -> Ieee:
    """Atlas A2 and A3 widen bfloat16. They have a sorting kernel in float32, which a dim of -rank does not reach."""
    is_widened = soc != socs.ASCEND950 and (self.dtype == dtypes.BFLOAT16 or (dim == 0 and self.rank > 0))
    stays_narrow = self.dtype.bits == 16 and not is_widened
    return self.dtype if stays_narrow and isinstance(self.dtype, Ieee) else results.arithmetic_of(self.dtype)


def _rounds_alpha(self: TensorSpec, alpha: Number) -> bool:
    return bool(scalars.held(alpha, self.dtype) != alpha)


def adds_something(self: TensorSpec, source: TensorSpec) -> bool:
    """More calls like `empty_source`, which shows the known failure of aclnn_index_add.cpp."""
    return source.size > 0 or self.size == 0


@declare.operator(
    aclnn="aclnnIndexAdd(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *source, aclScalar *alpha, "
    "aclTensor *out)",
    graph=declare.NameMap(
        "inplace_index_add",
        {"var": "self", "indices": "index", "updates": "source", "alpha": "alpha"},
        {"axis": "dim"},
        defaults={"alpha": None},
        required=["axis"],
        not_exported={**RESHAPED, "the kernel takes alpha in {self.dtype}, which has no {alpha}": _rounds_alpha},
        node=declare.Node("var", declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16)),
    ),
    inputs={"self": indexed(DTYPES), "index": INDEX, "source": declare.tensor(like="self")},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[*SOURCE_RULES, scalars.fits("alpha", "self", DTYPES, declare.UNCHECKED)],
    accuracy="sum",
    factors=with_source,
    defaults={"count": 6},
    quantities=QUANTITIES,
    well_defined=[adds_something],
    notes=(
        "ascend950 adds float16 and bfloat16 atomically in that dtype, so the error scale assumes an accumulator of "
        "that dtype.",
        "Atlas A2 and A3 add bfloat16 in float32, and float16 too if dim is 0. For another dim, the kernel gets "
        "float16 and is not published, so it is allowed the error of a float16 accumulator.",
        "The rounding of alpha to the accumulator is allowed, and one rounding of each product.",
        "Integers wrap around, as upstream's own cases expect, and a fraction in alpha is truncated. Bools are "
        "combined with a logical OR.",
        "An index that is negative or too large is not rejected, and its result is undefined.",
        "Upstream's AI Core kernels add into a contiguous self before the API copies it to out. The header declares "
        "self const, so a device run reports that as `input_modified`.",
        "With an empty source, aclnn_index_add.cpp returns before it copies self to out. That is a known failure.",
    ),
)
def index_add(
    self: Tensor, index: Tensor, source: Tensor, soc: str, dim: int = 0, alpha: Number = 1
) -> declare.BoundedArray | Array:
    if isinstance(self.dtype, declare.Integer):
        terms = source.data.astype(np.int64) * scalars.held(alpha, self.dtype)
        return added(self, *writes(self, dim, index, terms))
    accumulator = _accumulator(self.spec, dim, soc)
    targets, slices = writes(self, dim, index, source.wide())
    scaled = declare.bounded(slices, dtype=self.dtype)
    if alpha != 1:
        scaled = (scaled * declare.bounded(alpha, dtype=self.dtype).cast(accumulator)).cast(accumulator)
    return added(self, targets, scaled, accumulator)


@index_add.in_torch
def _in_torch(
    self: "torch.Tensor",
    dim: int,
    index: "torch.Tensor",
    source: "torch.Tensor",
    alpha: Number,
    out: TensorSpec,
    soc: str,
) -> "torch.Tensor":
    is_float = self.is_floating_point()
    arithmetic = _accumulator(out, dim, soc) if is_float else dtypes.INT64
    base, slices = (each.view(each.shape or (1,)).to(declare.torch_dtype(arithmetic)) for each in (self, source))
    terms = slices * torch.tensor(scalars.held(alpha, arithmetic if is_float else out.dtype), dtype=slices.dtype)
    return base.index_add(dim, index.long().reshape(-1), terms).view(self.shape).to(self.dtype)
