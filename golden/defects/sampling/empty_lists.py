from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnResize reads the scales of the height and the width before it checks the length of scales.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["scales_count"],
    socs=[soc for soc in socs.SOCS if soc != socs.ASCEND310B],
    since="8.5.0",
    evidence=Evidence("ops-cv", "image/resize_bilinear_v2/op_api/aclnn_resize.cpp", "CheckInputElement", compiled=True),
    examples={
        "resize": """
            self: {dtype: float32, shape: [1, 1, 1, 1]}
            scales: []
            out: {format: NCHW}
            expect: reject
        """
    },
)
def resize_reads_empty_scales(self: TensorSpec, scales: tuple[float, ...], out: TensorSpec) -> bool:
    """scales is empty, and out has the format of self."""
    return not scales and out.format == self.format


@defect(
    "aclnnUpsampleNearest3d reads three values of outputSize before it checks its length.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["output_size_count"],
    socs=[soc for soc in socs.SOCS if soc != socs.ASCEND310B],
    since="8.5.0",
    evidence=Evidence(
        "ops-cv",
        "image/upsample_nearest3d/op_host/op_api/aclnn_upsample_nearest_3d.cpp",
        "CheckInputElement",
        compiled=True,
    ),
    examples={"upsample_nearest3d": "self: {dtype: float32, shape: [1, 1, 1, 1, 1]}\noutput_size: []\nexpect: reject"},
)
def upsample_nearest3d_reads_empty_size(output_size: Ints) -> bool:
    """output_size is empty."""
    return not output_size
