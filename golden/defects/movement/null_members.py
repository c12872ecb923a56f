from collections.abc import Mapping
from typing import Any

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.calls import null_members
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnCat reads the shape of each member of its list before it checks for a null member.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/concat_d/op_api/aclnn_cat.cpp", "EraseDim1EmptyTensor", compiled=True),
    examples={
        "cat": "tensors: [{dtype: float32, shape: [1]}, null]\nout: {dtype: float32, shape: [1]}\nexpect: reject"
    },
)
def cat_reads_null_member(arguments: Mapping[str, Any]) -> bool:
    """A member of tensors is null."""
    return bool(null_members("tensors", arguments))


@defect(
    "aclnnSplitTensor reads the dtype of each member of out, and does not check for a null member.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/split_v/op_api/aclnn_split_tensor.cpp", "CheckDtypeValid", compiled=True),
    examples={
        "split": """
            self: {dtype: float32, shape: [2]}
            split_sections: 1
            out: [{dtype: float32, shape: [1]}, null]
            expect: reject
        """
    },
)
def split_reads_null_member(self: TensorSpec, api: str, arguments: Mapping[str, Any]) -> bool:
    """aclnnSplitTensor gets a self, and a member of out that is null."""
    return api == "aclnnSplitTensor" and bool(null_members("out", arguments))


@defect(
    "aclnnStack reads the dtype of each member of its list, and does not check for a null member.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/pack/op_api/aclnn_stack.cpp", "CheckDtypeValid", compiled=True),
    examples={
        "stack": "tensors: [{dtype: float32, shape: [1]}, null]\nout: {dtype: float32, shape: [2, 1]}\nexpect: reject"
    },
)
def stack_reads_null_member(out: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """A member of tensors is null, and out is not."""
    return bool(null_members("tensors", arguments))
