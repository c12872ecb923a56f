"""Bernoulli with a tensor: each element is 1 with its own probability in `prob`, and otherwise 0."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, RandomResult, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from . import _bernoulli, _generators

_FLOATS = (*dtypes.FLOATS, dtypes.FLOAT64)
_PROB_DTYPES = declare.on_socs(_FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P])


@declare.rule("prob has at least as many elements as self", declare.UNCHECKED)
def prob_size(self: TensorSpec, prob: TensorSpec) -> bool:
    return prob.size >= self.size


@declare.rule("each element of prob is in [0, 1]", declare.UNCHECKED, needs=["prob_dtype"])
def prob_range(prob: TensorSpec) -> bool:
    values = prob.dtype.widen(prob.elements())
    return bool(((values >= 0) & (values <= 1)).all())


def dtype_is_documented(self: TensorSpec, soc: str) -> bool:
    """
    aclnn_bernoulli.cpp accepts integers and bool on each SoC, but aclnnInplaceBernoulliTensor.md allows them only on
    ascend950.
    """
    return soc == socs.ASCEND950 or isinstance(self.dtype, declare.Float)


def _chances(prob: TensorSpec) -> fills.Fill | None:
    return fills.uniform(prob.dtype, 0, 1, include=[0, 1]) if prob.dtype in _FLOATS else None


def _write(self: TensorSpec, prob: TensorSpec, seed: int, offset: int) -> Arguments:
    if prob.dtype == dtypes.FLOAT64:
        raise declare.NotCoveredError("the API casts prob before the kernel sees it")
    return _generators.node_inputs(self, seed, offset)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnBernoulliTensor(aclTensor *self, aclTensor *prob, int64_t seed, int64_t offset, aclTensor *out)",
        in_place=True,
    ),
    graph=declare.Kernel(
        "stateless_bernoulli",
        {"shape": None, "prob": "prob", "seed": None, "offset": None},
        write=_write,
        node=_bernoulli.NODE,
    ),
    inputs={"self": _bernoulli.SELF, "prob": declare.tensor(None, _PROB_DTYPES, fill=_chances, read_by_contract=True)},
    outputs=_bernoulli.OUTPUTS,
    rules=[
        *(declare.rank_at_most(["self", "prob"]), declare.no_private_format(["self", "prob"])),
        *(prob_size, prob_range, _bernoulli.offset_aligned),
    ],
    accuracy="pointwise",
    well_defined=[dtype_is_documented, _bernoulli.offset_is_documented],
    working_bytes=2 * _generators.WORKING_BYTES,
    notes=(
        "The elements of `prob` are read in row-major order, whatever its shape. A probability of 0 must give 0, and "
        "a probability of 1 must give 1.",
        "Before ascend950, a kernel may compare as many random bits as the fraction of `prob` has.",
        _generators.POISON_NOTE,
    ),
)
def bernoulli_tensor(self: Tensor, prob: Tensor, soc: str, seed: int = 0, offset: int = 0) -> RandomResult | Array:
    chances = np.asarray(prob.wide(), np.float64).ravel()[: self.data.size]
    if np.isin(chances, (0, 1)).all():
        flags = TensorSpec(self.dtype, (2,), fills.values(self.dtype, [0, 1])).elements()
        return np.asarray(flags[chances.astype(np.intp)].reshape(self.shape))
    arithmetic = dtypes.FLOAT32 if soc == socs.ASCEND950 else _generators.arithmetic_of(prob)
    return declare.distributions.flags(chances, 2.0 ** (1 - arithmetic.fraction_bits))


@bernoulli_tensor.in_torch
def _in_torch(self: "torch.Tensor", prob: "torch.Tensor", out: TensorSpec, seed: int, offset: int) -> "torch.Tensor":
    chances = prob.flatten()[: out.size].reshape(out.shape).float()
    return _bernoulli.torch_flags(
        torch.bernoulli(chances, generator=_generators.source_for(self, seed, offset)), out.dtype
    )


@bernoulli_tensor.factors
def _factors(shape: Shape, prob_dtype: declare.DTypeName = dtypes.FLOAT32) -> Arguments:
    return {"prob": TensorSpec(prob_dtype, shape)}
