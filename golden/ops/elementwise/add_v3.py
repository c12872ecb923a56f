"""AddV3: `self + alpha * other` for each element of `other`, where `self` is a scalar."""

from opgold import declare
from opgold.declare import FLOATS, Complex, Integer, Number, TensorSpec, dtypes, socs

from ._checks import ANY_OUT
from ._scalars import with_constants
from ._sums import scaled_sum

_DTYPES = (*FLOATS, dtypes.INT8, dtypes.INT32)
_TAIL = "aclTensor *other, aclScalar *alpha"
_APIS = [
    declare.aclnn(f"aclnnAddV3(aclScalar *self, {_TAIL}, aclTensor *out)", given={"in_place": False}),
    declare.aclnn(f"aclnnInplaceAddV3(aclScalar *selfRef, {_TAIL})", changed=["other"], given={"in_place": True}),
]
_IF_COMPLEX = declare.unchecked_if("for a complex out", lambda out: out and isinstance(out.dtype, Complex))


def sum_is_in_float32(self: Number, other: TensorSpec, out: TensorSpec) -> bool:
    """
    A float scalar with an integer tensor, unless out is float32. aclnn_add_v3.cpp then computes in float64, and torch
    does not.
    """
    return not (isinstance(self, float) and isinstance(other.dtype, Integer)) or out.dtype == dtypes.FLOAT32


OPERATOR = scaled_sum(
    "add_v3",
    first="other",
    scalars=["self"],
    api=_APIS,
    in_place=True,
    dtypes={socs.ASCEND950: _DTYPES},
    computed_in=lambda promoted: dtypes.FLOAT32 if promoted in FLOATS else promoted,
    statuses={**ANY_OUT, "promotion": _IF_COMPLEX},
    kernels=[(with_constants("Add", (dtypes.FLOAT32, *_DTYPES[3:]), "x2", "other", x1="self"), {"alpha": 1})],
    well_defined=(sum_is_in_float32,),
    notes=(
        "The in-place form overwrites `other`. Floats are computed in float32, and integers wrap around.",
        "aclnn_add_v3.cpp treats an alpha of NaN as 1, and converts the alpha of an int32 sum to a float. Both are "
        "known failures.",
    ),
)
