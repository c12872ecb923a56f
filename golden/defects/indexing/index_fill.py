from opgold.declare import Number, TensorSpec, dtypes, scalars, socs
from opgold.golden.defects.calls import changes_in_float32
from opgold.golden.defects.declaration import Evidence, defect

_BEFORE_950 = (*socs.BEFORE_A2, *socs.A2_A3)
_OF_LISTS = Evidence(
    "ops-nn", "index/index_fill_d/op_api/aclnn_index_fill_tensor.cpp", "aclnnIndexFillTensorGetWorkspaceSize"
)


@defect(
    "aclnnIndexFillTensor converts its value to float32 internally.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=_OF_LISTS,
    examples={
        "index_fill": """
            self: {dtype: int32, values: [0]}
            index: {dtype: int64, values: [0]}
            value: 16777217
            as_list: true
        """
    },
)
def index_fill_value_in_float32(self: TensorSpec, index: TensorSpec, value: Number, as_list: bool) -> bool:
    """
    The indices are a list, self is int32, int64 or float64, and float32 cannot represent the value that self gets.
    """
    is_wide = self.dtype in (dtypes.INT32, dtypes.INT64, dtypes.FLOAT64)
    is_filled = as_list and bool(self.size and index.size)
    return is_filled and is_wide and changes_in_float32(scalars.held(value, self.dtype).real)


@defect(
    "For a negative index, aclnnIndexFillTensor reads the length of an axis that does not exist in a tensor of rank 0.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=_OF_LISTS,
    examples={
        "index_fill": """
            self: {dtype: float32, values: 1}
            index: {dtype: int64, values: [-1]}
            value: 3
            as_list: true
        """
    },
)
def index_fill_negative_index_at_rank_0(self: TensorSpec, index: TensorSpec, as_list: bool) -> bool:
    """self has rank 0, and the list of indices has only -1."""
    return as_list and self.rank == 0 and set(index.integers()) == {-1}


@defect(
    "The range check of aclnnIndexFill and aclnnIndexFillTensor negates dim, which overflows for the smallest int64.",
    fails_as=["wrongly_accepted", "wrong_status"],
    statuses=[561002, 561103],  # of later checks
    breaks=["dim_range"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-nn", "index/index_fill_d/op_api/aclnn_index_fill.cpp", "CheckShape", compiled=True),
    examples={
        "index_fill": """
            self: {dtype: float32, shape: [1]}
            index: {dtype: int64, values: [0]}
            dim: -9223372036854775808
            value: 1
            expect: reject
        """
    },
)
def index_fill_least_dim(self: TensorSpec, index: TensorSpec, dim: int, as_list: bool, broken: tuple[str, ...]) -> bool:
    """
    dim is -2^63, and the call is otherwise valid. If the indices are a list, the list is empty or self has rank 0.
    """
    checks_indices = as_list and index.size and self.rank  # against an axis that does not exist, which rejects them
    return dim == -(2**63) and len(broken) == 1 and not checks_indices
