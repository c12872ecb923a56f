"""LeakyRelu: each element, times `negative_slope` unless it is positive."""

from opgold import declare
from opgold.declare import BoundedArray, DType, dtypes

from ._checks import ANY_OUT
from ._scalars import real, scalar
from ._values import ALL_FLOATS, FLOAT_NODE, NOT_310, intermediate


def _reference(self: BoundedArray, negative_slope: float, dtype: DType, soc: str) -> BoundedArray:
    slope = declare.bounded(negative_slope, dtype=dtype).cast(dtypes.FLOAT32).cast(intermediate(dtype, soc))
    return declare.where(self > 0, self, self * slope)


OPERATOR = declare.unary(
    "leaky_relu",
    api="aclnnLeakyRelu",
    in_place=True,
    attributes=[scalar("negative_slope", 0.01)],
    dtypes=declare.on_socs(ALL_FLOATS, without=NOT_310),
    reference=_reference,
    in_torch=lambda self, negative_slope: self.where(self > 0, self * negative_slope),
    rules=[real("negative_slope")],
    statuses=ANY_OUT,
    in_chunks=True,
    kernels=[declare.NameMap("leaky_relu", {"x": "self"}, defaults={"negative_slope": 0.0}, node=FLOAT_NODE)],
    notes=(
        "The kernel takes the slope as a float32, also for float64. Before ascend950 the kernel may round the slope "
        "to the tensor's dtype.",
    ),
)


HISTORY = [declare.added_check("9.0.0", "can_cast")]
