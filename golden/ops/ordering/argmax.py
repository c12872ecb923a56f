"""ArgMax: along one axis, the index of the first largest element."""

from opgold import declare
from opgold.declare import dtypes, socs

from ._extremes import index_of_extreme

DTYPES = declare.with_bfloat16(dtypes.REALS, (socs.ASCEND310B, *socs.FROM_A2), on_950=[dtypes.UINT16])
_WRONG_SHAPE = declare.unchecked_if(
    "if self or out is empty, or self has rank 0", lambda self, out: not (self.size and out.size and self.rank)
)

OPERATOR = index_of_extreme(
    "aclnnArgMax",
    "arg_max_v2",
    largest=True,
    supported=DTYPES,
    status=declare.UNCHECKED,
    rules=[declare.loose_shape("out", _WRONG_SHAPE)],
    notes=["The API checks neither the dtype of `out` nor that the axis has an element; torch rejects an empty axis."],
)
