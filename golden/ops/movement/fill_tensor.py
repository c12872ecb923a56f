"""Fill by a tensor: set every element of `self` to the one element of `value`."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, MaskedResult, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _conversions as conversions
from . import _filling as family

DTYPES = declare.on_socs((*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16), without=[socs.ASCEND310B])


@declare.rule("value has the shape [] or [1]")
def value_shape(value: TensorSpec) -> bool:
    return value.shape in ((), (1,))


@declare.rule(
    "the operator cast can convert the dtype of value to the dtype of self", declare.UNCHECKED, needs=["dtype"]
)
def value_dtype(self: TensorSpec, value: TensorSpec) -> bool:
    return casts.has_cast(value.dtype, self.dtype)


def _read(dims: TensorSpec, value: TensorSpec) -> Arguments:
    return {"self": TensorSpec(value.dtype, tuple(dims.integers()))}


def _write(self: TensorSpec, value: TensorSpec) -> Arguments:
    if value.dtype != self.dtype or not self.rank:
        raise declare.NotCoveredError("the API casts value, and gives self an axis, before the kernel sees them")
    return {"dims": family.dims_of(self)}


@declare.operator(
    aclnn="aclnnInplaceFillTensor(aclTensor *selfRef, aclTensor *value)",
    graph=declare.Kernel(
        "fill", {"dims": None, "value": "value"}, _read, _write, node=declare.Node("y", family.ON_CORE)
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True, shape_only=True), "value": declare.tensor(copied=True)},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[declare.rank_at_most(["self"]), value_shape, value_dtype],
    factors=family.value_factors,
    quantities=family.QUANTITIES,
    well_defined=[family.converts_as_usual],
    notes=(conversions.NOTE, "The call is always in place."),
)
def fill_tensor(self: Tensor, value: Tensor, soc: str) -> MaskedResult:
    return conversions.moved(lambda new: np.full(self.shape, new.reshape(())), casts.cast(value, self.dtype, soc))


@fill_tensor.in_torch
def _in_torch(self: "torch.Tensor", value: "torch.Tensor", dtypes: Arguments) -> "torch.Tensor":
    return self.fill_(conversions.torch_converted(value, dtypes["value"], dtypes["self"]).reshape(()))
