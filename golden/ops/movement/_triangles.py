"""What tril and triu share."""

from collections.abc import Callable
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, Rule, Tensor, dtypes, socs

from ._movement import diagonal_numbers


def operator(
    name: str, *rules: Rule, without: tuple[str, ...] = ()
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    supported = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, dtypes.FLOAT64, dtypes.BFLOAT16)
    return declare.operator(
        aclnn=declare.aclnn(f"aclnn{name.title()}(aclTensor *self, int64_t diagonal, aclTensor *out)", in_place=True),
        graph=declare.NameMap(
            name, {"x": "self"}, {"diagonal": "diagonal"}, node=declare.Node("y", declare.on_950(*supported))
        ),
        inputs={
            "self": declare.tensor(
                dtypes=declare.on_socs(supported, on_950=[dtypes.COMPLEX64], without=[socs.ASCEND310B, *without]),
                copied=True,
            )
        },
        outputs={"out": declare.like("self", format_of="self")},
        rules=[_SAME_FORMAT, declare.rank_at_most(["self"]), *rules],
        skips_empty=True,
        quantities=[declare.size_of("batch_size", "self", stop=-2), declare.size_of("matrix_size", "self", -2)],
    )


_SAME_FORMAT = declare.same_format(["self", "out"], declare.unchecked_if("in place", lambda in_place: in_place))


def kept(self: Tensor, is_kept: Callable[[Array], Array]) -> Array:
    """`is_kept` gets the number of each element's diagonal. The other elements become zero."""
    return np.where(is_kept(diagonal_numbers(self.shape)), self.data, np.zeros((), self.data.dtype))


def within(diagonal: int, shape: tuple[int, ...]) -> int:
    """torch overflows on a diagonal far outside the matrix."""
    return max(-shape[-2], min(diagonal, shape[-1]))
