"""Bernoulli: a tensor like `self`, whose elements are 1 with the probability `prob`, and otherwise 0."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Number, RandomResult, Tensor, TensorSpec, dtypes, torch

from . import _bernoulli, _generators


@declare.rule("prob is a float, such as 1.0 and not 1")
def prob_dtype(prob: Number) -> bool:
    return isinstance(prob, float)


@declare.rule("prob is in [0, 1]", needs=[prob_dtype])
def prob_range(prob: Number) -> bool:
    return not (prob.real < 0 or prob.real > 1)


def prob_is_a_number(prob: Number) -> bool:
    """aclnn_bernoulli.cpp does not reject NaN."""
    return not np.isnan(prob)


def _write(self: TensorSpec, prob: Number, seed: int, offset: int) -> Arguments:
    return _generators.node_inputs(self, seed, offset) | {"prob": _generators.scalar(dtypes.FLOAT32, prob.real)}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnBernoulli(aclTensor *self, aclScalar *prob, int64_t seed, int64_t offset, aclTensor *out)", in_place=True
    ),
    graph=declare.Kernel(
        "stateless_bernoulli", dict.fromkeys(("shape", "prob", "seed", "offset")), write=_write, node=_bernoulli.NODE
    ),
    inputs={"self": _bernoulli.SELF},
    outputs=_bernoulli.OUTPUTS,
    rules=[
        declare.rank_at_most(["self"]),
        declare.no_private_format(["self"]),
        prob_dtype,
        prob_range,
        _bernoulli.offset_aligned,
    ],
    accuracy="pointwise",
    well_defined=[prob_is_a_number, _bernoulli.offset_is_documented],
    working_bytes=_generators.WORKING_BYTES,
    notes=("With a `prob` of 0 or 1, the result is compared exactly.", _generators.POISON_NOTE),
)
def bernoulli(self: Tensor, prob: Number = 0.5, seed: int = 0, offset: int = 0) -> RandomResult | Array:
    if prob in (0, 1):
        return np.full(self.shape, declare.scalars.in_dtype(prob, self.dtype).elements()[0])
    return RandomResult(declare.distributions.bernoulli(prob.real))


@bernoulli.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec, prob: Number, seed: int, offset: int) -> "torch.Tensor":
    flags = _generators.blank(self).bernoulli_(prob.real, generator=_generators.source_for(self, seed, offset))
    return _bernoulli.torch_flags(flags, out.dtype)
