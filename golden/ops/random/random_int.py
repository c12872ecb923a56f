"""Random: fill a tensor with whole numbers from `low` up to `high`, each as likely as the others."""

from opgold import declare
from opgold.declare import Arguments, RandomResult, Tensor, TensorSpec, dtypes, socs

from . import _generators, _integers

_ON_CORE = declare.on_950(*(each for each in _integers.DTYPES[socs.ASCEND950] if each != dtypes.FLOAT64))


def _write(self: TensorSpec, low: int, high: int, whole_range: bool, seed: int, offset: int) -> Arguments:
    ends = {"from": _generators.scalar(dtypes.INT64, low), "to": _generators.scalar(dtypes.INT64, high)}
    return _generators.node_inputs(self, seed, offset) | (dict.fromkeys(ends) if whole_range else ends)


@declare.operator(
    aclnn=list(_integers.functions("", "int64_t seed")),
    graph=declare.Kernel(
        "stateless_random",
        dict.fromkeys(("shape", "seed", "offset", "from", "to")),
        write=_write,
        node=declare.Node("y", _ON_CORE, least_rank=1, in_tables=False),
    ),
    inputs={"self": _generators.overwritten(_integers.DTYPES)},
    outputs={"out": declare.like("self", **_generators.SEEDED)},
    rules=_integers.RULES,
    dtype_status=_integers.DTYPE_STATUS,
    well_defined=[_integers.conversion_is_right, _integers.offset_is_aligned],
    working_bytes=_generators.WORKING_BYTES,
    in_torch=_integers.in_torch,
    notes=_integers.NOTES,
)
def random_int(
    self: Tensor, low: int = 0, high: int = 2, whole_range: bool = False, seed: int = 0, offset: int = 0
) -> RandomResult:
    return _integers.result(self, low, high, whole_range)


HISTORY = [
    declare.added_check("9.2.0-beta.2", "dtype", when=_integers.is_complex),
    declare.changed_status("9.2.0-beta.2", "not_null", declare.INNER_ERROR),
    declare.added_function("9.1.0", "aclnnInplaceRandomWithoutFromTo"),
]
