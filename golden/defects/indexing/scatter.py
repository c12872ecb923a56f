from collections.abc import Mapping
from typing import Any

from opgold.declare import TensorSpec, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.indexing._scatter import no_racing_factors

NONE, ADD, MUL, MAX, MIN, MEAN = range(6)
_FOLDER = "index/scatter_elements_v2"
_API = Evidence("ops-nn", f"{_FOLDER}/op_api/aclnn_scatter.cpp", "ExecScatterBase", compiled=True)
_KERNEL = f"{_FOLDER}/op_kernel/arch35/scatter_elements.h"
_ON_AI_CORE = (*dtypes.FLOATS, dtypes.INT32, dtypes.INT8, dtypes.UINT8)
_MOST_ROWS = 2**24
_EXPANDED = """
    self: {dtype: float32, values: [[1, 2], [3, 4]]}
    index: {dtype: int64, values: [[0, 0], [1, 1]], strides: [1, 0]}
    src: {dtype: float32, values: [[5, 6], [7, 8]]}
    dim: 0
"""
_TWO_FOR_ONE = """
    self: {dtype: float32, values: [9]}
    index: {dtype: int64, values: [0, 0]}
    src: {dtype: float32, values: [2, 3]}
    dim: 0
"""
_MANY_FACTORS = """
    self: {dtype: float32, values: [1]}
    index: {dtype: int64, shape: [64], range: [0, 0]}
    src: {dtype: float32, shape: [64], range: [1, 1.1]}
    dim: 0
    reduce: 2
"""


def _reads_self(self: TensorSpec, index: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """Whether a kernel may get the caller's own self."""
    return not arguments.get("in_place") and bool(index.size) and self.dtype in _ON_AI_CORE and is_contiguous(self)


def _repeats_last_axis(index: TensorSpec) -> bool:
    return index.layout.strides[-2:] == (1, 0) and len(index.layout.storage_shape) == 1


def _moves_whole_rows(self: TensorSpec, index: TensorSpec, src: TensorSpec | None) -> bool:
    return self.shape[1:] == index.shape[1:] and (src is None or src.shape == index.shape)


@defect(
    "With an expanded index, the out-of-place scatter functions give self to a kernel that works in place.",
    fails_as="input_modified",
    tensors=["self"],
    socs=socs.A2_A3,
    since="8.5.0",
    evidence=_API,
    examples=dict.fromkeys(["scatter", "scatter_add", "scatter_reduce"], _EXPANDED),
)
def scatter_sorted_writes_to_self(self: TensorSpec, index: TensorSpec, dim: int, arguments: Mapping[str, Any]) -> bool:
    """
    self is contiguous, of rank 2 or 3, and of float16, bfloat16, float32, int32 or int8. index is expanded along its
    last axis, which is not dim.
    """
    if not (_reads_self(self, index, arguments) and self.rank in (2, 3) and self.dtype != dtypes.UINT8):
        return False
    has_rows = index.size // index.shape[-1] < _MOST_ROWS and index.layout.strides[0] != 0
    return _repeats_last_axis(index) and has_rows and dim % self.rank != self.rank - 1


@defect(
    "With an expanded index, the out-of-place scatter functions give self to ScatterUpdate, which works in place.",
    fails_as="input_modified",
    tensors=["self"],
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=_API,
    examples={"scatter": _EXPANDED, "scatter_reduce": f"{_EXPANDED}    reduce: 0"},
)
def scatter_rows_write_to_self(
    self: TensorSpec, index: TensorSpec, src: TensorSpec | None, dim: int, reduce: int, arguments: Mapping[str, Any]
) -> bool:
    """self is contiguous, dim and reduce are 0, and index is expanded along all other axes, to whole rows of self."""
    if not (_reads_self(self, index, arguments) and (dim, reduce) == (0, NONE) and not is_contiguous(index)):
        return False
    return index.layout.strides == (1, *[0] * (index.rank - 1)) and _moves_whole_rows(self, index, src)


@defect(
    "With an expanded index, the out-of-place scatter functions give self to ScatterAdd, which works in place.",
    fails_as="input_modified",
    tensors=["self"],
    socs=[socs.ASCEND950],
    since="9.0.0-beta.1",
    evidence=_API,
    examples={"scatter": f"{_EXPANDED}    reduce: 1", "scatter_add": _EXPANDED, "scatter_reduce": _EXPANDED},
)
def scatter_added_rows_write_to_self(
    self: TensorSpec, index: TensorSpec, src: TensorSpec | None, dim: int, arguments: Mapping[str, Any]
) -> bool:
    """self is a contiguous matrix, whole rows are added to it, and index is expanded along its last axis."""
    is_a_sum = arguments.get("reduce", ADD) == ADD and self.rank == 2 and dim % 2 == 0
    is_expanded = is_a_sum and _repeats_last_axis(index) and _moves_whole_rows(self, index, src)
    return is_expanded and _reads_self(self, index, arguments)


@defect(
    "The kernel of ascend950 multiplies without atomics, and so loses factors if several go to the same element.",
    fails_as=["mismatch", "nondeterministic"],
    socs=[socs.ASCEND950],
    since="8.5.0",
    kernel="ScatterElementsV2",
    evidence=Evidence("ops-nn", _KERNEL, "the branch for REDU_MUL"),
    examples={"scatter": _MANY_FACTORS, "scatter_reduce": _MANY_FACTORS},
)
def scatter_factors_race(self: TensorSpec, index: TensorSpec, dim: int, reduce: int, soc: str) -> bool:
    """reduce is mul, and two indices name one element."""
    return not no_racing_factors(self, index, dim, reduce, soc)


@defect(
    "The kernels of ascend950 ignore includeSelf of aclnnScatterReduce.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="9.2.0-beta.1",
    kernel="ScatterElementsV2",
    evidence=Evidence("ops-nn", _KERNEL, "which never reads include_self"),
    examples={"scatter_reduce": f"{_TWO_FOR_ONE}    include_self: false"},
)
def scatter_reduce_always_includes_self(index: TensorSpec, reduce: int, include_self: bool) -> bool:
    """reduce is add or mul, and include_self is false."""
    return bool(index.size) and reduce in (ADD, MUL) and not include_self


@defect(
    "On ascend950, aclnnScatterReduce gives max, min and mean to the AI CPU, which treats them as plain writes.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="9.2.0-beta.1",
    kernel="ScatterElements",
    evidence=Evidence(
        "ops-nn", "index/scatter_elements/op_kernel_aicpu/scatter_elements_aicpu.cpp", "GetReductionFlag"
    ),
    examples={"scatter_reduce": f"{_TWO_FOR_ONE}    reduce: 3"},
)
def scatter_reduce_lacks_modes(index: TensorSpec, reduce: int) -> bool:
    """reduce is max, min or mean."""
    return bool(index.size) and reduce in (MAX, MIN, MEAN)
