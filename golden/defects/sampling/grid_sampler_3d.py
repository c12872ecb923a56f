from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.sampling._grid_points import BILINEAR


@defect(
    "On some paths, aclnnGridSampler3D passes an NDHWC input to a kernel that reads it as NCDHW.",
    fails_as=["wrongly_rejected", "mismatch"],
    statuses=[561103],
    socs=[socs.ASCEND910, socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence(
        "ops-cv",
        "image/grid_sample/op_api/aclnn_grid_sampler3d.cpp",
        "its branches for regBase and the AI CPU",
        compiled=True,
    ),
    examples={
        "grid_sampler_3d": """
            input: {dtype: float32, shape: [1, 1, 1, 1, 4], format: NDHWC}
            grid: {dtype: float32, shape: [1, 1, 1, 1, 3]}
        """
    },
)
def grid_sampler_3d_channels_last(input: TensorSpec, grid: TensorSpec, interpolation_mode: int, soc: str) -> bool:
    """
    input is NDHWC, no tensor is empty, and on ascend950 the mode is bilinear. The call is rejected, or its result is
    wrong if the misread shapes agree by chance.
    """
    is_misread = soc != socs.ASCEND950 or interpolation_mode == BILINEAR
    return is_misread and input.format == "NDHWC" and bool(input.size and grid.size)
