"""The parts of a declaration that reductions along a list of axes share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Arguments, Attribute, DType, DTypeName, Flag, Ints, Rule, Shape, TensorSpec, dtypes, shapes

from ._totals import addends

DIM = Attribute("dim", Ints, default=(), pointer=True)
KEEPDIM = Attribute("keepdim", Flag, default=False)
REDUCED = declare.reduced("self", "dim")
QUANTITIES = declare.around_reduced("self", "dim")
DIM_RULES = (
    declare.axis_in_range("dim", "self", scalar_ok=True).but(uses=("self",)),  # it holds for a null dim too
    declare.axes_distinct("dim", "self"),
)


def _factors(
    dtype: DType,
    shape: Shape,
    dim: Ints,
    range: declare.Range | None,
    to: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
) -> Arguments:
    """`to` is the attribute `dtype`. Without a `range`, integers are small enough for most sums to fit."""
    return {**addends(dtype, shape, dim, to, range), "out": {"dtype": out_dtype} if out_dtype else {}}


def read_axes(axes: TensorSpec, keep_dims: bool = False, noop_with_empty_axes: bool = True) -> Arguments:
    if axes.size == 0 and noop_with_empty_axes:
        raise declare.NotCoveredError("without axes, the kernel copies and the API reduces every axis")
    return {"dim": axes.integers() if axes.size else (), "keepdim": keep_dims}


def kernel(name: str, supported: Sequence[DType]) -> declare.Kernel:
    def read(
        axes: TensorSpec, out: TensorSpec, keep_dims: bool = False, noop_with_empty_axes: bool = True
    ) -> Arguments:
        return {**read_axes(axes, keep_dims, noop_with_empty_axes), "dtype": out.dtype}

    def write(self: TensorSpec, dim: Ints, keepdim: bool, dtype: DType, out: TensorSpec) -> Arguments:
        if not (self.dtype == dtype == out.dtype and dtype in supported and self.rank):
            raise declare.NotCoveredError(f"the API does not hand {self} to {name} as it is")
        return {"axes": declare.constant(dtypes.INT64, dim or shapes.axes_of(self.shape, dim)), "keep_dims": keepdim}

    return declare.Kernel(
        name, {"x": "self", "axes": None}, read, write, node=declare.Node("y", declare.on_950(*supported))
    )


def dtype_attribute(table: Mapping[str, Sequence[DType]]) -> Attribute:
    def that_of_self(self: TensorSpec, soc: str) -> DType:
        """Where self is refused, a second wrong dtype would hide the loss of that check."""
        return self.dtype if self.dtype in table[soc] else dtypes.FLOAT32

    return Attribute("dtype", DTypeName, derive=that_of_self)


@declare.rule("out is not complex if self is empty")
def empty_not_complex(self: TensorSpec, out: TensorSpec) -> bool:
    return self.size > 0 or not isinstance(out.dtype, declare.Complex)


def casting_operator(
    table: Mapping[str, Sequence[DType]], *, rules: Sequence[Rule], **more: Any
) -> Callable[..., declare.Declaration]:
    """As `declare.operator`, for a reduction that first casts to the attribute `dtype`."""
    target_dtype = Rule("target_dtype", "the SoC supports the attribute dtype", lambda dtype, soc: dtype in table[soc])
    wrong_shape = declare.unchecked_if("if self is empty or has rank 0", lambda self: not (self.size and self.rank))
    return declare.operator(
        inputs={"self": declare.tensor(dtypes=table)},
        attributes=[DIM, KEEPDIM, dtype_attribute(table)],
        outputs={"out": declare.tensor(REDUCED, like="dtype", needs=["dim_range"])},
        rules=[target_dtype, *rules, *DIM_RULES, empty_not_complex, declare.loose_shape("out", wrong_shape)],
        accuracy="sum",
        factors=_factors,
        axis="dim",
        quantities=QUANTITIES,
        **more,
    )
