"""The values of an elementwise call: inputs are cast to one dtype, and the result from that to the dtype of out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics.sums import (
    DOWN_TO_ZERO,
    UNDEFINED,
    BoundedResult,
    MaskedResult,
    arithmetic_of,
    smallest_normal,
    unit_roundoff,
    within,
)
from opgold.golden.spec import by_name
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, FLOAT64, INT8, UINT8
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Ieee, Integer, part_of
from opgold.golden.tensor.promotion import promoted
from opgold.golden.tensor.tensors import Tensor

if TYPE_CHECKING:
    import torch

Function = Callable[..., Any]
EXTRAS = ("soc", "promoted", "dtype", "roundoff", "result")  # what a function may take besides the call's arguments


def floating(promoted: DType) -> DType:
    return FLOAT32 if isinstance(promoted, Integer) else promoted


def common_dtype(dtypes: Sequence[DType]) -> DType | None:
    return dtypes[0] if len(dtypes) == 1 else promoted(*dtypes)


def intermediate(dtype: DType, soc: str) -> Ieee:
    """What holds a product or quotient that is used further. Only ascend950 is known to widen it."""
    return dtype if isinstance(dtype, Ieee) and soc != ASCEND950 else arithmetic_of(dtype)


def outside(values: Array, dtype: Integer) -> Array:
    """Also true for NaN."""
    low, high = dtype.bounds
    return np.asarray(~((values >= low) & (values <= high if values.dtype.kind in "iu" else values < high + 1.0)))


def may_not_wrap(result: Array, dtype: DType, soc: str) -> Array | bool:
    """Where 8-bit results overflow, except on ascend950, whose kernels are seen to wrap them."""
    return isinstance(dtype, Integer) and dtype in (INT8, UINT8) and soc != ASCEND950 and outside(result, dtype)


@dataclass(frozen=True)
class Formula:
    """The fields are explained at `unary`."""

    inputs: tuple[str, ...]
    value: Function
    in_torch: Function
    error: float | Function
    integer: Function | None
    undefined: Function | None
    may_flush: bool
    computed_in: Function

    def expected(self, given: Arguments) -> BoundedResult | MaskedResult:
        tensors, out = [given[name] for name in self.inputs], given["out"]
        known = self._known(given, [each.dtype for each in tensors])
        dtype = known["dtype"]
        operands, doubts = zip(*(_cast(each, dtype) for each in tensors), strict=True)
        named = dict(zip(self.inputs, operands, strict=True))
        if isinstance(dtype, Integer):
            assert self.integer, "a result that is computed in integers needs `integer`"
            elements = np.asarray(by_name.call(self.integer, known | named)).astype(dtype.storage)
            named = {name: operand.astype(np.float64) for name, operand in named.items()}
        known |= named
        value = known["result"] = np.asarray(by_name.call(self.value, known))
        undefined = reduce(np.logical_or, doubts, np.zeros(out.shape, np.bool_))
        undefined = np.asarray(undefined | (self.undefined is not None and by_name.call(self.undefined, known)))
        if isinstance(dtype, Integer):
            return _from_integers(elements, undefined, out.dtype)

        part, error = part_of(dtype), self._error(known)
        assert isinstance(part, Float)
        if isinstance(dtype, Complex):  # formulas differ over infinities, and a part can overflow on the way
            undefined = reduce(
                np.logical_or, (~(np.abs(each) < part.bounds[1]) for each in (*operands, value)), undefined
            )
        if isinstance(out.dtype, Integer):
            whole = np.trunc(value - error)
            undefined = np.asarray(undefined | (whole != np.trunc(value + error)) | outside(whole, out.dtype))
            return MaskedResult(np.where(undefined, 0, whole).astype(out.dtype.storage), undefined)
        via = None if part == part_of(out.dtype) else part
        return within(value, error, via=via).flagged(np.asarray(undefined), UNDEFINED)

    def computed(self, given: Arguments) -> "torch.Tensor":
        import torch

        known = self._known(given, [given["dtypes"][name] for name in self.inputs])
        dtype, out_dtype = (getattr(torch, each.name) for each in (known["dtype"], given["out"].dtype))
        wide = torch.float32 if known["dtype"] in (FLOAT16, BFLOAT16) else dtype
        known |= {name: given[name].to(dtype).to(wide) for name in self.inputs}
        result: torch.Tensor = by_name.call(self.in_torch, known).to(dtype)
        if given["soc"] in ALWAYS_SATURATING and result.is_floating_point():  # before out could hold more
            result = result.nan_to_num()
        return result.to(out_dtype)

    def _known(self, given: Arguments, dtypes: Sequence[DType]) -> dict[str, Any]:
        known = {**given, "promoted": common_dtype(dtypes)}
        dtype = by_name.call(self.computed_in, known)
        return known | {"dtype": dtype, "roundoff": unit_roundoff(arithmetic_of(dtype))}

    def _error(self, known: Arguments) -> Array:
        size, arithmetic = np.abs(known["result"]), arithmetic_of(known["dtype"])
        error = by_name.call(self.error, known) if callable(self.error) else self.error * known["roundoff"] * size
        # Among subnormals, a rounding is no longer relative.
        error = np.where(error > 0, error + arithmetic.ulp(np.zeros(())), error)
        flushed = self.may_flush & (size < smallest_normal(arithmetic))
        return np.asarray(np.where(flushed, error + DOWN_TO_ZERO * size, error))


def _cast(tensor: Tensor, dtype: DType) -> tuple[Array, Array | bool]:
    """With the elements that depend on whether the cast goes through float32."""
    values, part = tensor.wide(), part_of(dtype)
    if isinstance(dtype, Integer):
        return values.astype(dtype.storage), False
    if tensor.dtype == dtype:
        return values, False
    if part in (FLOAT32, FLOAT64):
        return dtype.widen(values.astype(dtype.storage)), False
    assert isinstance(part, Float)
    direct, stepwise = (part.nearest(each.widen(values.astype(each.storage))) for each in (FLOAT64, FLOAT32))
    return stepwise, np.abs(direct - stepwise) > 0


def _from_integers(elements: Array, undefined: Array, dtype: DType) -> BoundedResult | MaskedResult:
    if not isinstance(dtype, Integer):
        return within(elements.astype(np.float64)).flagged(undefined, UNDEFINED)
    return MaskedResult(elements.astype(dtype.storage), np.asarray(undefined | outside(elements, dtype)))
