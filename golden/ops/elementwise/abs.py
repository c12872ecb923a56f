"""Abs: the absolute value of each element."""

import numpy as np

from opgold import declare
from opgold.declare import dtypes, socs, torch

from ._values import REALS, float_node, may_not_wrap

_DTYPES = declare.on_socs(REALS, without=[socs.ASCEND310B])

OPERATOR = declare.unary(
    "abs",
    api="aclnnAbs",
    dtypes={soc: (*table, dtypes.COMPLEX64) if soc in socs.FROM_A2 else table for soc, table in _DTYPES.items()},
    casts_out=False,
    result_dtype=lambda promoted: declare.part_of(promoted),
    computed_in=lambda promoted: promoted,
    exact=True,
    reference=lambda self: np.abs(self),
    integer=lambda self: np.abs(self),
    in_torch=lambda self: self.abs() if self.dtype != torch.bool else self,
    undefined=lambda self, dtype, soc: may_not_wrap(np.abs(self), dtype, soc),
    rules=[declare.no_private_format(["self", "out"]), declare.same_format(["self", "out"])],
    in_chunks=True,
    kernels=[float_node("Abs", *dtypes.INTEGERS[:4])],
    notes=(
        "The smallest integer is unchanged. For int8 that is judged only on ascend950.",
        "complex64 gives float32, and may have an error of up to 3 roundoffs.",
    ),
)


HISTORY = [declare.added_dtypes("9.0.0", "self", dtypes.COMPLEX64, socs=socs.ASCEND950)]
