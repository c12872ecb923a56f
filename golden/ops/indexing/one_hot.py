"""OneHot: for each element of `self`, a line of `off_value` that has `on_value` at that position."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

DTYPES = declare.on_socs(declare.indices.DTYPES, on_950=[dtypes.UINT8], without=[socs.ASCEND310B])
_VALUES = declare.on_socs((dtypes.FLOAT16, dtypes.FLOAT32, *declare.indices.DTYPES), on_950=[dtypes.INT8, dtypes.UINT8])


@declare.rule("num_classes is 0 or more; for an empty self, 1 or more")
def num_classes_range(self: TensorSpec, num_classes: int) -> bool:
    return num_classes >= (self.size == 0)


@declare.rule("axis is in [-1, rank] of self")
def axis_range(self: TensorSpec, axis: int) -> bool:
    return -1 <= axis <= self.rank


@declare.rule("on_value and off_value have an element each, and are not views", declare.UNCHECKED)
def values_readable(on_value: TensorSpec, off_value: TensorSpec) -> bool:
    return all(each.size > 0 and not each.is_view for each in (on_value, off_value))


def _shape(self: TensorSpec, num_classes: int, axis: int) -> Shape:
    at = axis % (self.rank + 1)
    return *self.shape[:at], num_classes, *self.shape[at:]


def _any_class(self: TensorSpec, num_classes: int) -> fills.Fill:
    """With a few that name no class, of which the last does if it is cut to 32 bits."""
    if self.dtype not in DTYPES[socs.ASCEND950]:
        return fills.AnyBits()
    assert isinstance(self.dtype, declare.Integer)
    least, greatest = self.dtype.bounds
    last = min(max(num_classes - 1, 0), greatest)
    planted = [each for each in (last, 0, last + 1, -1, 2**32) if least <= each <= greatest]
    return fills.uniform(self.dtype, 0, last, planted)


@declare.operator(
    aclnn="aclnnOneHot(aclTensor *self, int numClasses, aclTensor *onValue, aclTensor *offValue, "
    "int64_t axis, aclTensor *out)",
    graph=declare.NameMap(
        "one_hot",
        {"x": "self", "depth": "num_classes", "on_value": "on_value", "off_value": "off_value"},
        index_dtype=dtypes.INT32,
        node=declare.Node("y", {socs.ASCEND950: DTYPES[socs.ASCEND950]}),
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, fill=_any_class),
        "on_value": declare.tensor(dtypes=_VALUES, copied=True),
        "off_value": declare.tensor(like="on_value", copied=True),
    },
    outputs={"out": declare.tensor(_shape, like="on_value", needs=[num_classes_range, axis_range])},
    rules=[
        declare.rank_at_most(["self", "on_value", "off_value", "out"]),
        num_classes_range,
        axis_range,
        values_readable,
    ],
    accuracy="exact",
    defaults={"num_classes": 5},
    quantities=[declare.size_of("number_of_indices", "self")],
    notes=(
        "Unlike in torch, an element that names no class is valid. Its line is all `off_value`, "
        "as in upstream's golden.",
        "Only the first element of on_value and of off_value is used. Upstream's ATK cases give them more elements.",
        "Upstream's golden.py raises an error for an `on_value` of several elements.",
    ),
)
def one_hot(self: Tensor, on_value: Tensor, off_value: Tensor, num_classes: declare.Int32, axis: int = -1) -> Array:
    is_on = np.moveaxis(self.data[..., None].astype(np.int64) == np.arange(num_classes), -1, axis)
    return np.asarray(np.where(is_on, on_value.data.flat[0], off_value.data.flat[0]))


@one_hot.in_torch
def _in_torch(
    self: "torch.Tensor", on_value: "torch.Tensor", off_value: "torch.Tensor", num_classes: int, axis: int
) -> "torch.Tensor":
    classes = self.long().masked_fill((self.long() < 0) | (self.long() >= num_classes), num_classes)
    is_on = torch.nn.functional.one_hot(classes, num_classes + 1)[..., :-1].movedim(-1, axis)
    return torch.where(is_on.bool(), on_value.flatten()[0], off_value.flatten()[0])


@one_hot.factors
def _factors(value_dtype: declare.DTypeName = dtypes.FLOAT32) -> Arguments:
    """The two values have `value_dtype`."""

    def value(dtype: DType, number: float) -> TensorSpec:
        return declare.scalars.in_dtype(number, dtype) if dtype in _VALUES[socs.ASCEND950] else TensorSpec(dtype, (1,))

    return {"on_value": value(value_dtype, 101.3), "off_value": value(value_dtype, 6.7)}
