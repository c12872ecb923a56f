"""What both forms of the Bernoulli distribution share."""

from opgold import declare
from opgold.declare import DType, dtypes, socs, torch

from . import _generators

DTYPES = declare.on_socs(
    (*dtypes.FLOATS, dtypes.FLOAT64, *_generators.INTEGERS, dtypes.BOOL),
    on_950=dtypes.WIDE_UNSIGNED,
    without=[socs.ASCEND310B, socs.ASCEND310P],
)
SELF = _generators.overwritten(DTYPES, copied=True)
OUTPUTS = {"out": declare.like("self", **_generators.SEEDED)}
NODE = declare.Node(
    "y",
    declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each != dtypes.FLOAT64)),
    constants=["shape", "seed", "offset"],
    least_rank=1,
    in_tables=False,
)
_ON_CORE = declare.unchecked_if(
    "for float64, which the AI CPU takes", lambda self: self and self.dtype == dtypes.FLOAT64, declare.INNER_TILING
)


@declare.rule("offset is a multiple of 4", _ON_CORE, socs=[socs.ASCEND950])
def offset_aligned(offset: int) -> bool:
    return offset % 4 == 0


def offset_is_documented(offset: int, soc: str) -> bool:
    """
    aclnnInplaceBernoulli.md requires the offset to be a multiple of 4 on each SoC. Only ascend950 has a published
    check.
    """
    return offset % 4 == 0 or soc == socs.ASCEND950


def torch_flags(flags: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """As signed integers of the same width, where the dtype is an integer, since torch lacks some unsigned ones."""
    return flags.to(
        declare.torch_dtype(dtype) if isinstance(dtype, declare.Float) else getattr(torch, f"int{dtype.bits}")
    )
