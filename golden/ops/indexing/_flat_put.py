"""aclnnInplacePut, which is two operators: one copies and the other adds. `index` counts in row-major order."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from opgold import declare
from opgold.declare import DType, Shape, TensorSpec, dtypes, fills, socs

_PROTOTYPE = "aclnnInplacePut(aclTensor *selfRef, aclTensor *index, aclTensor *source, bool accumulate)"


@declare.rule("source has as many elements as index")
def source_size(index: TensorSpec, source: TensorSpec) -> bool:
    return index.size == source.size


@declare.rule("self is empty only if index is empty")
def self_not_empty(self: TensorSpec, index: TensorSpec) -> bool:
    return self.size > 0 or index.size == 0


@declare.rule("each element of index is in [0, size - 1] of self", declare.UNCHECKED, needs=[self_not_empty])
def index_range(self: TensorSpec, index: TensorSpec) -> bool:
    return declare.indices.is_in_range(index, self.size)


def any_element(self: TensorSpec, index: TensorSpec) -> fills.Fill:
    return declare.indices.default_fill(index.dtype, self.size)


def _factors(
    dtype: DType,
    shape: Shape,
    index_shape: Shape = (2, 3),
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> declare.Arguments:
    """index and source have `index_shape`. `index` is the pattern."""
    positions = declare.indices.tensor(index_dtype, index_shape, math.prod(shape), index)
    return {"index": positions, "source": TensorSpec(dtype, index_shape)}


def _is_reshaped(self: TensorSpec, index: TensorSpec, source: TensorSpec) -> bool:
    return (self.rank, source.rank, index.shape[1:]) != (1, 1, (1,))


def operator(
    kernel: str, on_core: Sequence[DType], *, accumulates: bool, notes: Sequence[str]
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    def serves(accumulate: bool | None) -> bool:
        return bool(accumulate) == accumulates

    supported = (*dtypes.BASIC, *dtypes.WIDE, *(() if accumulates else [dtypes.BFLOAT16]))
    reshaped = {"the API makes rows of self and source, and a column of index": _is_reshaped}
    return declare.operator(
        aclnn=declare.aclnn(_PROTOTYPE, {"accumulate": lambda: accumulates}, serves=serves),
        graph=declare.NameMap(
            kernel,
            {"var": "self", "indices": "index", "updates": "source"},
            node=declare.Node("var", declare.on_950(*on_core), not_sent=reshaped, in_tables=False),
        ),
        inputs={
            "self": declare.tensor(
                dtypes=declare.on_socs(supported, without=[socs.ASCEND310B]), copied=not accumulates
            ),
            "index": declare.tensor(dtypes=declare.indices.DTYPES, fill=any_element),
            "source": declare.tensor(like="self", copied=not accumulates),
        },
        outputs={"out": declare.like("self", format_of="self")},
        rules=[declare.rank_at_most(["self", "index"]), source_size, self_not_empty, index_range],
        accuracy="sum" if accumulates else "exact",
        factors=_factors,
        quantities=[declare.size_of("element_count", "self"), declare.size_of("number_of_indices", "index")],
        notes=(
            *notes,
            "The call is always in place. Unlike in torch, no index is negative.",
            "The complex dtypes before Atlas A2 follow the code; the document omits them.",
        ),
    )
