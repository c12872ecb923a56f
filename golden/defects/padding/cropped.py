from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_CROPPED = """
    grad_output: {dtype: float32, shape: [1, 1, 1, 1, 0]}
    self: {dtype: float32, shape: [1, 1, 1, 1, 2]}
    padding: [-1, -1, 0, 0, 0, 0]
"""


@defect(
    "With an empty gradOutput, the backward functions of the pad operators return before they write gradInput.",
    fails_as="unwritten",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-math",
        "conversion/pad_v3_grad_replication/op_api/aclnn_pad3d_backward.cpp",
        "its branch for empty tensors, and the same in similar files",
        compiled=True,
    ),
    examples=dict.fromkeys(("circular_pad_grad", "reflection_pad_grad", "replication_pad_grad"), _CROPPED),
)
def pad_grad_cropped_to_nothing(grad_output: TensorSpec, self: TensorSpec) -> bool:
    """Negative pads leave grad_output empty, and self is not."""
    return bool(self.size) and not grad_output.size
