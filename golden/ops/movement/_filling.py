"""What fill and masked_fill share, each with a scalar or a tensor for the value."""

from opgold import declare
from opgold.declare import DType, TensorSpec, dtypes, socs

from . import _conversions, _masks

MASKED_DTYPES = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.INT32, dtypes.INT64)
MASK = declare.tensor(dtypes=dtypes.BOOL, fill=lambda mask: _masks.half_true(mask.dtype))
MASK_RULES = (declare.rank_at_most(["self", "mask"]), _masks.broadcasts_to_self("mask").but(needs=["max_rank"]))
ON_CORE = declare.on_950(*MASKED_DTYPES)  # the two kernels have the same
QUANTITIES = [declare.size_of("element_count", "self")]
SCALAR_NOTE = (
    "The API does not reject a value that the dtype cannot represent, and no document says what happens to it. So no "
    "case expects a status for such a value."
)


def converts_as_usual(self: TensorSpec, value: TensorSpec, soc: str) -> bool:
    """
    A value of a higher kind than self, a rare pair of dtypes, or a bfloat16 value before Atlas A2. The API leaves these
    calls to the kernel of aclnn_cast.cpp.
    """
    return _conversions.is_usual(value.dtype, self.dtype) and (soc in socs.FROM_A2 or value.dtype != dtypes.BFLOAT16)


def value_factors(dtype: DType, value_dtype: declare.DTypeName | None = None) -> declare.Arguments:
    """The value has a random bit pattern, in `value_dtype` or in the dtype of self."""
    return {"value": TensorSpec(value_dtype or dtype, ())}


def dims_of(self: TensorSpec) -> TensorSpec:
    return declare.constant(dtypes.INT64, self.shape or (1,))
