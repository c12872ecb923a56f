from collections.abc import Mapping
from typing import Any

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import null_members
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnChunkCat reads the size of its list before it checks for a null list.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="9.0.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-math", "conversion/chunk_cat/op_api/aclnn_chunk_cat.cpp", "aclnnChunkCatGetWorkspaceSize", compiled=True
    ),
    examples={
        "chunk_cat": """
            tensors: null
            num_chunks: 1
            out: {dtype: float32, shape: [1, 1]}
            expect: reject
        """
    },
)
def chunk_cat_reads_null_list(tensors: tuple[TensorSpec, ...] | None, arguments: Mapping[str, Any]) -> bool:
    """tensors is null."""
    return tensors is None and not null_members("tensors", arguments)
