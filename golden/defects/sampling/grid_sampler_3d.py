from opgold.declare import FLOATS, TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.ops.sampling._grid_points import BILINEAR


@defect(
    "In bilinear mode, aclnnGridSampler3D hands an NDHWC input to a kernel that reads it as NCDHW.",
    fails_as=["wrongly_rejected", "mismatch"],
    statuses=[561103],
    socs=[socs.ASCEND950],
    since="9.0.0",
    evidence=Evidence(
        "ops-cv", "image/grid_sample/op_api/aclnn_grid_sampler3d.cpp", "its branch for regBase", compiled=True
    ),
    examples={
        "grid_sampler_3d": """
            input: {dtype: float32, shape: [1, 1, 1, 1, 4], format: NDHWC}
            grid: {dtype: float32, shape: [1, 1, 1, 1, 3]}
        """
    },
)
def grid_sampler_3d_channels_last(input: TensorSpec, grid: TensorSpec, interpolation_mode: int) -> bool:
    """
    input is NDHWC, the mode is bilinear, and no tensor is empty. The call is rejected unless the depth of input equals
    its number of channels, and then the result is wrong.
    """
    is_on_core = input.dtype in FLOATS and interpolation_mode == BILINEAR
    return is_on_core and input.format == "NDHWC" and bool(input.size and grid.size)
