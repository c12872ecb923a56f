from opgold.declare import TensorSpec, socs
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
