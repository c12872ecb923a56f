"""ArgMax: along one axis, the index of the first greatest element."""

from opgold.golden.ops.ordering._extremes import index_of_extreme
from opgold.golden.ops.reduction._reduction import loose_shape, unless_returned_early
from opgold.golden.spec.rules import UNCHECKED, ErrorStatus
from opgold.golden.spec.socs import ASCEND310B, ASCEND950, FROM_A2, with_bfloat16
from opgold.golden.tensor.dtypes import BFLOAT16, REALS, UINT16
from opgold.golden.tensor.tensors import TensorSpec


def _unless_empty(self: TensorSpec, out: TensorSpec) -> ErrorStatus:
    """161002; unchecked where self or out is empty, or self has rank 0."""
    return unless_returned_early(self) if out.size else UNCHECKED


OPERATOR = index_of_extreme(
    "aclnnArgMax",
    "arg_max_v2",
    largest=True,
    dtypes=with_bfloat16(REALS, (ASCEND310B, *FROM_A2)) | {ASCEND950: (*REALS, BFLOAT16, UINT16)},
    checked=UNCHECKED,
    rules=[loose_shape(_unless_empty)],
    summary=__doc__,
    notes=["The API checks neither the dtype of `out` nor that the axis has an element; torch refuses an empty axis."],
)
