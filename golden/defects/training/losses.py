import math

from opgold.declare import TensorSpec, socs
from opgold.golden.defects.declaration import Evidence, defect

_FEWEST_CORES, _BUFFER_BYTES, _BYTES_OF_A_ROW = 40, 192 * 1024 - 4416, 12


@defect(
    "aclnnMseLossOut returns early for empty inputs, although a mean or a sum over no rows has elements.",
    fails_as="unwritten",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-nn", "loss/mse_loss/op_api/aclnn_mse_loss_out.cpp", "aclnnMseLossOutGetWorkspaceSize", compiled=True
    ),
    examples={
        "mse_loss_out": "self: {dtype: float32, shape: [0, 1]}\ntarget: {dtype: float32, shape: [0, 1]}\nreduction: 2"
    },
)
def mse_loss_out_without_rows(self: TensorSpec, target: TensorSpec, out: TensorSpec) -> bool:
    """An input is empty, and out is not."""
    return bool(out.size) and not (self.size and target.size)


@defect(
    "The tiling of CrossEntropyLoss reserves 12 bytes of the unified buffer for each row of a core, without a limit.",
    fails_as=["device_error", "mismatch", "unwritten", "nondeterministic"],
    socs=socs.A2_A3,
    since="8.5.0",
    kernel="CrossEntropyLoss",
    evidence=Evidence("ops-nn", "loss/cross_entropy_loss/op_host/cross_entropy_loss_tiling.cpp", "UbSplitTiling"),
    examples={"cross_entropy": "input: {dtype: float32, shape: [800003, 2]}\ntarget: {dtype: int64, shape: [800003]}"},
)
def cross_entropy_rows_beyond_buffer(input: TensorSpec) -> bool:
    """
    input has more than about 640,000 rows. On a chip with 48 vector cores instead of 40, the limit is a fifth higher.
    """
    return input.shape[0] * _BYTES_OF_A_ROW > _FEWEST_CORES * _BUFFER_BYTES


@defect(
    "aclnnNLLLoss2d requires that the storage of a scalar output has one element, and so rejects a view.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=socs.SOCS,
    since="8.5.0",
    fixed_in="9.1.0-beta.1",
    evidence=Evidence("ops-nn", "loss/nll_loss/op_api/aclnn_nll_loss2d.cpp", "CheckShape", compiled=True),
    examples={
        "nll_loss2d": """
            self: {dtype: float32, shape: [1, 1, 1, 1]}
            target: {dtype: int64, values: [[[0]]]}
            weight: {dtype: float32, shape: [1]}
            total_weight: {offset: 1}
        """
    },
)
def nll_loss2d_counts_storage(out: TensorSpec, total_weight: TensorSpec, reduction: int) -> bool:
    """total_weight, or out with a reduction, is a view of a storage with more than one element."""
    scalars = (total_weight, out) if reduction else (total_weight,)
    return any(math.prod(each.layout.storage_shape) != 1 for each in scalars)
