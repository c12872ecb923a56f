"""The comparisons, each with a tensor and with a scalar."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, Complex, DType, Integer, Number, Operator, Status, dtypes, socs, torch

from . import _checks, _scalars
from ._values import KERNEL_INTEGERS, NUMBERS, WIDE_UNSIGNED

Table = Mapping[str, tuple[DType, ...]]
EVERY_OUT = (*NUMBERS, *WIDE_UNSIGNED)
_OF_NODE = (*dtypes.FLOATS, *KERNEL_INTEGERS, dtypes.INT64, dtypes.UINT64, dtypes.BOOL)
_RULES = ("dtype", "other_dtype", "max_rank", "broadcast", "in_place_shape", "promotion", "out_dtype", "out_shape")
AFTER_EMPTY = dict.fromkeys(_RULES, declare.unchecked_if_empty("self", "other"))
_DATA_NOTE = (
    "Without a `range`, the data has only a few distinct values, so that equal values and nearest neighbours are "
    "compared."
)


def with_ties(dtype: DType) -> Sequence[Number]:
    if isinstance(dtype, Integer):
        least, greatest = dtype.bounds
        return sorted({each for each in (least, -1, 0, 1, 2, greatest - 1, greatest) if least <= each <= greatest})
    if isinstance(dtype, Complex):
        return 0, 1, 1j, 1 + 1j, 0.3
    assert isinstance(dtype, declare.Ieee)
    step = 2.0**-dtype.fraction_bits
    return -2.5, -0.0, 0, 0.3, 1 - step / 2, 1, 1 + step, 3


def out_table(inputs: Table, *, before_950: Sequence[DType] = ()) -> Table:
    """ascend950 casts the result to any dtype, and the others to those of the inputs."""
    return {soc: EVERY_OUT if soc == socs.ASCEND950 else (*table, *before_950) for soc, table in inputs.items()}


def _in_torch(name: str) -> Callable[..., "torch.Tensor"]:
    return lambda self, other: getattr(torch, name)(declare.torch_ordered(self), declare.torch_ordered(other))


def of_tensors(
    name: str, compare: np.ufunc, kernel: str, table: Table, outs: Table, statuses: Mapping[str, Status] | None = None
) -> Operator:
    node = declare.Node("y", declare.on_950(*_OF_NODE), type=kernel, checks={"broadcast": True})
    return declare.binary(
        name,
        api=f"aclnn{name.capitalize()}Tensor",
        in_place=True,
        dtypes=table,
        out_dtypes=outs,
        promotion=_checks.promoted_by_rank,
        predicate=lambda self, other: compare(self, other),
        in_torch=_in_torch(name),
        among=with_ties,
        statuses=statuses,
        in_chunks=True,
        kernels=[node],
        well_defined=(_checks.rank_0_is_not_narrowed,),
        notes=(_checks.RANK_0_NOTE, _DATA_NOTE),
    )


def with_scalar(
    name: str, compare: np.ufunc, kernel: str, table: Table, outs: Table, *, widens: bool = False, **rest: Any
) -> Operator:
    """With `widens`, the SoCs before ascend950 may compare floats with the scalar in float64."""

    def depends_on_dtype(self: Array, other: Array, result: Array, soc: str) -> Array | bool:
        is_rounded = self.dtype.kind == "c" or (self.dtype.kind == "f" and other.dtype.kind != "c" and not widens)
        return soc != socs.ASCEND950 and not is_rounded and compare(self, other) != result

    short, widened = name.removesuffix("_scalar"), "any tensor" if widens else "integers"
    return declare.unary(
        name,
        api=f"aclnn{short.capitalize()}Scalar",
        in_place=True,
        attributes=[_scalars.scalar("other")],
        scalars=["other"],
        dtypes=table,
        out_dtypes=outs,
        predicate=lambda self, other: compare(self, other),
        in_torch=_in_torch(short),
        undefined=depends_on_dtype,
        among=with_ties,
        in_chunks=True,
        kernels=[_scalars.with_constants(kernel, _OF_NODE, "x1", x2="other")],
        notes=(
            f"Both inputs are rounded to their common dtype. Before ascend950, the function may compare {widened} in "
            "a wider dtype, and an element is not judged where that changes its result.",
            _DATA_NOTE,
        ),
        **rest,
    )
