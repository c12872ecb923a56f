from opgold.declare import TensorSpec, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import Evidence, defect

_FOLDER = "index/inplace_scatter_add/op_host/op_api"
_API = Evidence("ops-nn", f"{_FOLDER}/aclnn_index_add.cpp", "aclnnIndexAddGetWorkspaceSize", compiled=True)
_ON_AI_CORE = (*dtypes.FLOATS, dtypes.INT16, dtypes.INT32)
_ALSO_ON_950 = (dtypes.INT8, dtypes.UINT8, dtypes.INT64, dtypes.BOOL)
_CHECKS_OF_V2 = ("alpha_kind", "fast_mode")
_MOST_SORTED_ROWS = 2139095040
_ONE_ROW = """
    self: {dtype: float32, values: [[1]]}
    index: {dtype: int64, values: [0]}
    source: {dtype: float32, values: [[2]]}
"""
_NO_ROW = """
    self: {dtype: float32, values: [1]}
    index: {dtype: int64, shape: [0]}
    source: {dtype: float32, shape: [0]}
"""


def _adds_in_place(self: TensorSpec, dim: int, soc: str) -> bool:
    if soc not in socs.A2_A3:
        return self.dtype in (*_ON_AI_CORE, *_ALSO_ON_950)
    is_sorted = dim == 0 and not (self.rank == 0 or self.shape[0] >= _MOST_SORTED_ROWS)
    return self.dtype in _ON_AI_CORE and (self.dtype != dtypes.BFLOAT16 or is_sorted)  # or a cast makes a copy


@defect(
    "aclnnIndexAdd adds into self, which its header declares const, and then copies self to out.",
    fails_as="input_modified",
    tensors=["self"],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=_API,
    examples={"index_add": _ONE_ROW},
)
def index_add_writes_to_self(self: TensorSpec, source: TensorSpec, dim: int, soc: str) -> bool:
    """self is contiguous, source has elements, and an AI Core kernel gets self without a cast."""
    return bool(self.size and source.size) and is_contiguous(self) and _adds_in_place(self, dim, soc)


@defect(
    "aclnnIndexAddV2 adds into self, which its header declares const, and then copies self to out.",
    fails_as="input_modified",
    tensors=["self"],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_index_add_v2.cpp", "UnDeterministicImpl", compiled=True),
    examples={"index_add_v2": f"{_ONE_ROW}    mode: 0"},
)
def index_add_v2_writes_to_self(
    self: TensorSpec, source: TensorSpec, dim: int, mode: int, soc: str, deterministic: bool
) -> bool:
    """
    self is contiguous and source has elements, in mode 0 with float32 or int32. A device that is set to be
    deterministic, as with --repeat, calls aclnnIndexAdd in any mode, and has the defect of that function.
    """
    is_uncast = mode == 0 and self.dtype in (dtypes.FLOAT32, dtypes.INT32)
    is_in_place = _adds_in_place(self, dim, soc) if deterministic else is_uncast
    return bool(self.size and source.size) and is_contiguous(self) and is_in_place


@defect(
    "With an empty source, aclnnIndexAdd and aclnnIndexAddV2 return before they copy self to out.",
    fails_as="unwritten",
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=_API,
    examples={"index_add": _NO_ROW, "index_add_v2": _NO_ROW},
)
def index_add_of_empty_source(self: TensorSpec, source: TensorSpec) -> bool:
    """source is empty, and self is not."""
    return bool(self.size) and not source.size


@defect(
    "aclnnIndexAdd allows a dim of -1 at rank 0, and then reads the length of the axis -1 of source.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_index_add.cpp", "CheckShape", compiled=True),
    examples={
        "index_add": """
            self: {dtype: float32, values: 1}
            index: {dtype: int64, values: [0]}
            source: {dtype: float32, values: 2}
            dim: -1
        """
    },
)
def index_add_negative_dim_at_rank_0(self: TensorSpec, dim: int) -> bool:
    """self has rank 0, and dim is -1."""
    return self.rank == 0 and dim == -1


@defect(
    "On a device that is set to be deterministic, aclnnIndexAddV2 calls aclnnIndexAdd and skips its own checks.",
    fails_as="wrongly_accepted",
    breaks=_CHECKS_OF_V2,
    socs=socs.FROM_A2,
    since="8.5.0",
    evidence=Evidence("ops-nn", f"{_FOLDER}/aclnn_index_add_v2.cpp", "aclnnIndexAddV2GetWorkspaceSize", compiled=True),
    examples={"index_add_v2": f"{_ONE_ROW}    dim: 1\n    mode: 0\n    expect: reject"},
)
def index_add_v2_skips_checks(broken: tuple[str, ...], deterministic: bool) -> bool:
    """
    The device is deterministic, as with --repeat. The call violates only the rule for the kind of alpha, or the limits
    of mode 0.
    """
    return deterministic and set(broken) <= set(_CHECKS_OF_V2)
