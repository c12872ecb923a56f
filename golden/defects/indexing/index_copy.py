from opgold.declare import TensorSpec, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import Evidence, defect


@defect(
    "With an empty index, aclnnIndexCopy returns before it copies self to out.",
    fails_as="unwritten",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "index/scatter_update/op_api/aclnn_index_copy.cpp", "ExecIndexCopyGetWorkspaceSize", compiled=True
    ),
    examples={
        "index_copy": """
            self: {dtype: float32, values: [1]}
            index: {dtype: int64, shape: [0]}
            source: {dtype: float32, shape: [0]}
        """
    },
)
def index_copy_of_empty_index(self: TensorSpec, index: TensorSpec, in_place: bool) -> bool:
    """The call is not in place, index is empty, and self is not."""
    return not in_place and bool(self.size) and not index.size


_ONE_ELEMENT = """
    self: {dtype: float32, values: [[1]]}
    index: {dtype: int64, values: [0]}
    source: {dtype: float32, values: [[2]]}
"""
_BEFORE_THE_FIX = "index/scatter_update/op_host/op_api/aclnn_index_copy.cpp"


def _is_given_to_the_kernel(self: TensorSpec, index: TensorSpec, in_place: bool) -> bool:
    return not in_place and bool(self.size and index.size) and is_contiguous(self)


@defect(
    "aclnnIndexCopy lets its kernel write to self, and then copies self to out.",
    fails_as="input_modified",
    tensors=["self"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence("ops-nn", _BEFORE_THE_FIX, "ExecIndexCopyGetWorkspaceSize", compiled=True),
    examples={"index_copy": _ONE_ELEMENT},
)
def index_copy_writes_to_self(self: TensorSpec, index: TensorSpec, dim: int, in_place: bool) -> bool:
    """The call is not in place, self is contiguous, self and index have elements, and dim is the first axis."""
    return _is_given_to_the_kernel(self, index, in_place) and dim in (0, -max(self.rank, 1))


@defect(
    "On ascend950, aclnnIndexCopy also writes to self along the other axes, for which it uses the kernel IndexPutV2.",
    fails_as="input_modified",
    tensors=["self"],
    socs=[socs.ASCEND950],
    since="9.1.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence("ops-nn", "index/scatter_update/op_api/aclnn_index_copy.cpp", "IsUseIndexPutV2"),
    examples={"index_copy": f"{_ONE_ELEMENT}    dim: 1"},
)
def index_copy_puts_into_self(self: TensorSpec, index: TensorSpec, dim: int, in_place: bool) -> bool:
    """
    The call is not in place, self is contiguous and not complex128, self and index have elements, and dim is not the
    first axis. A device that is set to be deterministic does not use that kernel.
    """
    is_put = dim not in (0, -max(self.rank, 1)) and self.dtype != dtypes.COMPLEX128
    return is_put and _is_given_to_the_kernel(self, index, in_place)
