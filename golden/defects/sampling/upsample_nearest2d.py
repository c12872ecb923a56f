from opgold.declare import Ints, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect


@defect(
    "aclnnUpsampleNearest2d reads outputSize without a check for a null pointer.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["not_null"],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.2.0-beta.2",
    evidence=Evidence(
        "ops-cv", "image/resize_nearest_neighbor_v2/op_api/aclnn_upsample_nearest_2d.cpp", "CheckNotNull", compiled=True
    ),
    examples={
        "upsample_nearest2d": """
            self: {dtype: float32, shape: [1, 1, 1, 1]}
            output_size: null
            expect: reject
        """
    },
)
def upsample_nearest2d_reads_null_size(api: str, output_size: Ints | None) -> bool:
    """output_size is null, and the call has no scales."""
    return api == "aclnnUpsampleNearest2d" and output_size is None
