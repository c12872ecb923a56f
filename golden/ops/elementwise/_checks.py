"""Where the functions of the family promote or check otherwise than `binary` does."""

from collections.abc import Mapping
from typing import Any

from opgold import declare
from opgold.declare import DType, Integer, Status, TensorSpec, dtypes, socs

from ._scalars import common

RANK_0_NOTE = (
    "Inputs are rounded to their common dtype first. On ascend950, as in torch, an input of rank 0 widens the other "
    "input only if its dtype is of a higher kind. On the other SoCs, an input of rank 0 is promoted like any other "
    "tensor."
)
ANY_OUT = {"out_dtype": declare.UNCHECKED}


def promoted_by_rank(self: TensorSpec, other: TensorSpec, soc: str) -> DType | None:
    return declare.scalars.dtype_beside(self, other) if soc == socs.ASCEND950 else common(self, other)


def rank_0_is_not_narrowed(self: TensorSpec, other: TensorSpec, soc: str) -> bool:
    """
    An integer of rank 0 that data_type_utils.h casts to a narrower integer dtype. aclnnCast.md does not define that
    cast.
    """
    dtype = promoted_by_rank(self, other, soc)
    return not isinstance(dtype, Integer) or dtype == common(self, other)


def unless_promoted(table: Mapping[str, tuple[DType, ...]], first: str = "self", second: str = "other") -> Status:
    """For a function that checks the common dtype, and not each input's."""

    def is_supported(soc: str, **given: Any) -> bool:
        one, other = given[first], given[second]
        if other is None or one is None:
            return False
        has_rank_0 = isinstance(other, TensorSpec) and bool(one.rank) != bool(other.rank)
        return has_rank_0 or common(one, other) in table[soc]

    return declare.unchecked_if("if the common dtype is supported, or if one input has rank 0", is_supported)


def unless_bfloat16(name: str) -> Status:
    """For a function that has one list of dtypes for all SoCs."""
    return declare.unchecked_if("for bfloat16", lambda **given: given[name].dtype == dtypes.BFLOAT16)
