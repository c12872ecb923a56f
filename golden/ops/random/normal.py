"""Normal: fill a tensor with random numbers from the normal distribution of `mean` and `std`."""

from opgold import declare
from opgold.declare import (
    FLOATS,
    RandomResult,
    Tensor,
    TensorSpec,
    dtypes,
)

from . import _generators, _normal


def _write(self: TensorSpec, mean: float, std: float, seed: int, offset: int) -> declare.Arguments:
    moments = {"mean": _generators.scalar(dtypes.FLOAT32, mean), "std": _generators.scalar(dtypes.FLOAT32, std)}
    return _generators.node_inputs(self, seed, offset) | moments


@declare.operator(
    aclnn="aclnnInplaceNormal(aclTensor *selfRef, float mean, float std, int64_t seed, int64_t offset)",
    graph=declare.Kernel(
        "stateless_normal",
        dict.fromkeys(("shape", "seed", "offset", "mean", "std")),
        write=_write,
        node=declare.Node("y", declare.on_950(*FLOATS), least_rank=1, in_tables=False),
    ),
    inputs={"self": _generators.overwritten(_normal.DTYPES)},
    outputs={"out": declare.like("self", **_generators.SEEDED)},
    rules=[declare.rank_at_most(["self"]), _normal.std_not_negative],
    well_defined=[_normal.values_fit, _normal.dtype_is_documented, _normal.offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    in_torch=_normal.in_torch,
    notes=_normal.NOTES,
)
def normal(self: Tensor, mean: float = 0, std: float = 1, seed: int = 0, offset: int = 0) -> RandomResult:
    return _normal.result(self, mean, std)


HISTORY = [declare.changed_status("9.2.0-beta.2", "std_not_negative", declare.NULL_POINTER)]
