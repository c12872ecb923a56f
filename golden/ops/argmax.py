"""ArgMax: along one axis, the index of the first greatest element."""

from opgold.golden.dtypes import BFLOAT16, UINT16
from opgold.golden.ops._extremes import index_of_extreme
from opgold.golden.ops._reduction import NEWER_SOCS, REALS, loose_shape, table, unless_returned_early
from opgold.golden.rules import UNCHECKED, Refusal
from opgold.golden.socs import ASCEND310B, ASCEND950
from opgold.golden.tensor import TensorSpec


def _unless_empty(self: TensorSpec, out: TensorSpec) -> Refusal:
    """161002; unchecked where self or out is empty, or self has rank 0."""
    return unless_returned_early(self) if out.size else UNCHECKED


OPERATOR = index_of_extreme(
    "aclnnArgMax",
    "arg_max_v2",
    largest=True,
    dtypes=table(REALS, (ASCEND310B, *NEWER_SOCS)) | {ASCEND950: (*REALS, BFLOAT16, UINT16)},
    checked=UNCHECKED,
    rules=[loose_shape(_unless_empty)],
    summary=__doc__,
    notes=["The API checks neither the dtype of `out` nor that the axis has an element; torch refuses an empty axis."],
)
