"""DropoutGenMask: a random mask for a tensor of the shape `size`, whose bits are 0 with the probability `prob`."""

from opgold import declare
from opgold.declare import Arguments, Array, Ints, RandomResult, TensorSpec, dtypes, socs

from . import _gen_mask, _generators


def _write(mask: TensorSpec, size: Ints, prob: float, seed: int, offset: int) -> Arguments:
    if mask.rank != 1 or _gen_mask.is_constant(prob):
        raise declare.NotCoveredError("StatelessDropOutGenMask gives a flat mask, for a prob between 0 and 1")
    numbers = {"shape": size, "seed": [seed], "seed1": [0], "offset": [0, offset]}
    constants = {name: declare.constant(dtypes.INT64, each) for name, each in numbers.items()}
    return constants | {"prob": _generators.scalar(dtypes.FLOAT32, 1 - prob)}


@_gen_mask.operator(
    aclnn=declare.aclnn(
        "aclnnDropoutGenMask(aclIntArray *shape, double prob, int64_t seed, int64_t offset, aclTensor *out)",
        _gen_mask.NAMES,
        changed=["out"],
    ),
    graph=declare.Kernel(
        "stateless_drop_out_gen_mask",
        dict.fromkeys(("shape", "prob", "seed", "seed1", "offset")),
        write=_write,
        node=declare.Node("y", declare.on_950(dtypes.UINT8), in_tables=False),
    ),
    inputs=_gen_mask.mask_input(),
    outputs={"out": declare.like("mask", **_generators.SEEDED)},
    # On Atlas A2 and A3, the kernel writes to the storage of out, whatever its shape.
    rules=[*_gen_mask.RULES, _gen_mask.mask_rank.but(socs=[each for each in socs.SOCS if each not in socs.A2_A3])],
    build=declare.by_name.merged(_gen_mask.mask_factors, _gen_mask.seed_factors),
    in_torch=_gen_mask.in_torch,
    notes=(
        *_gen_mask.NOTES,
        "Upstream's golden.py gives a mask without its padding, so `crosscheck` finds that the shapes differ.",
    ),
)
def dropout_gen_mask(
    out: TensorSpec, size: Ints, prob: float = 0.5, seed: int = 0, offset: int = 0
) -> RandomResult | Array:
    return _gen_mask.result(out, size, prob)
