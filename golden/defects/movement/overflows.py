"""ops-math is built with -ftrapv, so a signed overflow on the host aborts the process."""

from collections.abc import Collection

from opgold.declare import Ints, TensorSpec, socs
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect

_LARGEST = 2**63 - 1
_ROW = "{dtype: float32, shape: [3]}"


def _overflows(length: int, start: int, end: int, step: int) -> bool:
    return len(range(length)[start:end]) + step > _LARGEST


@defect(
    "aclnnSlice adds step to the length of the slice, and aborts when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["out_shape"],
    also_valid=True,
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/slice/op_api/aclnn_slice.cpp", "CheckShape", compiled=True),
    examples={"slice": f"self: {_ROW}\nstep: {_LARGEST}"},
)
def slice_step_overflows(self: TensorSpec, dim: int, start: int, end: int, step: int, broken: Collection[str]) -> bool:
    """The sum of step and the distance from start to end is 2^63 or more."""
    return set(broken) <= {"out_shape"} and _overflows(self.shape[dim], start, end, step)


@defect(
    "aclnnSliceV2 adds each step to the length of its slice, and aborts when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["out_shape"],
    also_valid=True,
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/strided_slice_v3/op_api/aclnn_slice_v2.cpp", "CheckShape", compiled=True),
    examples={"slice_v2": f"self: {_ROW}\nstarts: [0]\nends: [3]\naxes: [0]\nsteps: [{_LARGEST}]"},
)
def slice_v2_step_overflows(
    self: TensorSpec, starts: Ints, ends: Ints, axes: Ints, steps: Ints, broken: Collection[str]
) -> bool:
    """On one axis, the sum of the step and the distance from start to end is 2^63 or more."""
    cuts = zip(axes, starts, ends, steps, strict=True)
    return set(broken) <= {"out_shape"} and any(_overflows(self.shape[axis], *cut) for axis, *cut in cuts)


@defect(
    "aclnnSplitTensor adds splitSections to the length of the axis, and aborts when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["out_shape"],
    also_valid=True,
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence(
        "ops-math",
        "conversion/split_v/op_api/aclnn_split_tensor.cpp",
        "aclnnSplitTensorGetWorkspaceSize",
        compiled=True,
    ),
    examples={"split": f"self: {_ROW}\nsplit_sections: {_LARGEST}"},
)
def split_sections_overflow(self: TensorSpec, split_sections: int, dim: int, broken: Collection[str]) -> bool:
    """self has elements, and the sum of split_sections and the length of the axis is 2^63 or more."""
    return set(broken) <= {"out_shape"} and bool(self.size) and _LARGEST - self.shape[dim] < split_sections


@defect(
    "The shape inference of ChunkCat adds numChunks to the length of the first axis, and aborts when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    breaks=["out_shape"],
    socs=socs.FROM_A2,
    since="9.0.0",
    evidence=Evidence(
        "ops-math", "conversion/chunk_cat/op_host/chunk_cat_infershape.cpp", "InferShape4ChunkCat", compiled=True
    ),
    examples={"chunk_cat": f"tensors: [{_ROW}]\nnum_chunks: {_LARGEST}\nout: {{shape: [3, 1]}}\nexpect: reject"},
)
def chunk_cat_count_overflows(tensors: tuple[TensorSpec, ...], num_chunks: int, broken: Collection[str]) -> bool:
    """The sum of num_chunks and the first length of a tensor with elements is 2^63 or more."""
    return len(broken) == 1 and any(each.size and each.shape[0] + num_chunks > _LARGEST for each in tensors)
