"""IndexFill: along one axis, set the slices at `index` to one value."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, MaskedResult, Number, Tensor, TensorSpec, casts, dtypes, socs, torch

from ._by_slice import QUANTITIES, index_factors
from ._indices import RESHAPED, any_position, indexed, length_of_axis, positions_of

DTYPES = {
    **dict.fromkeys(socs.A2_A3, (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT32, dtypes.INT64)),
    socs.ASCEND950: (*dtypes.BASIC, dtypes.BFLOAT16, dtypes.FLOAT64),
}
_BY_TENSOR = "aclnnIndexFill(aclTensor *self, int64_t dim, aclTensor *index, aclScalar *value, aclTensor *out)"
_BY_LIST = "aclnnIndexFillTensor(aclTensor *self, int64_t dim, aclIntArray *index, aclScalar *value, aclTensor *out)"
_KERNEL_INPUTS = {"x": "self", "indices": "index", "value": "value"}
_NODE = declare.Node("y", renamed={"value": "val"}, constants=())
_UNLESS_EMPTY = declare.unchecked_if_empty("self")
_UNLESS_LIST = declare.unchecked_if("for a list, which has no dtype", lambda as_list: as_list)
_IF_COMPLEX = declare.unchecked_if(
    "except for a complex value if the indices are a list",
    lambda value, as_list: not (as_list and isinstance(value, complex)),
)


@declare.rule("each index of a list is in [-length, length - 1] of its axis", _UNLESS_EMPTY, needs=["dim_range"])
def list_range(self: TensorSpec, dim: int, index: TensorSpec, as_list: bool) -> bool:
    return not as_list or declare.indices.is_in_range(index, length_of_axis(self, dim), negatives=True)


def _read_list(index: declare.Ints | None) -> Arguments:
    return {"index": None if index is None else declare.listed(dtypes.INT64, (len(index),), index)}


@declare.operator(
    aclnn=[
        declare.aclnn(_BY_TENSOR, in_place=True, given={"as_list": False}),
        declare.aclnn(_BY_LIST, in_place=True, given={"as_list": True}, read=_read_list),
    ],
    graph=declare.NameMap(
        "index_fill", _KERNEL_INPUTS, {"dim": "dim"}, required=["dim"], not_exported=RESHAPED, node=_NODE
    ),
    inputs={
        "self": indexed(DTYPES, copied=True, wrong_shape=_UNLESS_EMPTY),
        "index": declare.tensor(
            None, declare.indices.DTYPES, wrong_dtype=_UNLESS_LIST, read_by_contract=True, fill=any_position
        ),
    },
    outputs={"out": declare.like("self", format_of="self", wrong_shape=_UNLESS_EMPTY)},
    attributes=[declare.Attribute("dim", declare.Int, default=0)],
    rules=[
        declare.rank_at_most(["self"], status=_UNLESS_EMPTY),
        declare.rank_in("index", (0, 1), declare.UNCHECKED),
        list_range,
        declare.scalars.fits("value", "self", DTYPES, _IF_COMPLEX),
    ],
    factors=index_factors,
    defaults={"value": 7.25, "count": 3, "index": "distinct"},
    quantities=QUANTITIES,
    notes=(
        "The result is compared bit for bit. `value` is converted as by the operator `cast`, and a NaN may come out "
        "as any NaN.",
        "aclnnIndexFill takes the indices as a tensor. With `as_list`, they go to aclnnIndexFillTensor, which takes "
        "an array on the host, despite its name.",
        "Negative indices count from the end. Unlike in torch, an index out of range is skipped if it is in a tensor, "
        "as the document promises. In a list, such an index is rejected.",
        "Before ascend950, aclnn_index_fill_tensor.cpp converts `value` to float32 internally, and reads the length "
        "of an axis that does not exist in a self of rank 0. Both are known failures.",
        "int8, uint8, int16 and float64 for aclnnIndexFillTensor on ascend950 follow the code; its document omits "
        "them.",
    ),
)
def index_fill(self: Tensor, dim: int, index: Tensor, value: Number, soc: str, as_list: bool = False) -> MaskedResult:
    folded = declare.shapes.around(self.shape, dim)
    hit = np.isin(np.arange(folded[1]), positions_of(index, folded[1]))
    filled = np.broadcast_to(hit[:, None], folded).reshape(self.shape)
    scalar = declare.scalars.as_passed(value)
    element = casts.cast(Tensor(scalar.dtype, scalar.elements()), self.dtype, soc)
    is_nan = bool(np.isnan(self.dtype.widen(element.elements)).all())
    other = None if element.alternative is None else np.where(filled, element.alternative[0], self.data)
    return MaskedResult(
        np.where(filled, element.elements[0], self.data), filled & element.undefined[0], filled & is_nan, other
    )


@index_fill.in_torch
def _in_torch(
    self: "torch.Tensor", dim: int, index: "torch.Tensor", value: Number, dtypes: Arguments
) -> "torch.Tensor":
    base = declare.torch_values(self, dtypes["self"]).view(self.shape or (1,))
    inside = index[(index >= -base.shape[dim]) & (index < base.shape[dim])].long()
    element = declare.torch_cast(declare.torch_from_numpy(np.array(value)), dtypes["self"])
    return base.index_fill(dim, inside, element).view(self.shape)


HISTORY = [
    declare.added_check("9.1.0", "index_dtype"),
    declare.added_dtypes(
        "9.1.0", "self", [dtypes.INT8, dtypes.UINT8, dtypes.INT16, dtypes.FLOAT64], socs=socs.ASCEND950
    ),
    declare.added_dtypes(
        "9.1.0",
        "self",
        [*dtypes.FLOATS, dtypes.BOOL, dtypes.INT32, dtypes.INT64],
        apis=["aclnnIndexFill", "aclnnInplaceIndexFill"],
        socs=socs.ASCEND950,
    ),
]
