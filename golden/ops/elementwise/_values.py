"""The values of an elementwise call: inputs are cast to one dtype, and the result from that to the dtype of out."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Integer, Tensor, by_name, dtypes, socs, sums, torch

from ._parts import Parts

Result = sums.BoundedResult | sums.MaskedResult
WHOLE = (dtypes.BOOL, dtypes.UINT8, *dtypes.INTEGERS[:4])
NUMBERS = (*dtypes.FLOATS, dtypes.FLOAT64, *WHOLE, dtypes.COMPLEX64, dtypes.COMPLEX128)
_BYTES, _WIDE_FLOATS = (dtypes.INT8, dtypes.UINT8), (dtypes.FLOAT64, dtypes.FLOAT32)


def floating(promoted: DType) -> DType:
    return dtypes.FLOAT32 if isinstance(promoted, Integer) else promoted


def intermediate(dtype: DType, soc: str) -> declare.Ieee:
    """What holds a product or quotient that is used further. Only ascend950 is known to widen it."""
    return dtype if isinstance(dtype, declare.Ieee) and soc != socs.ASCEND950 else sums.arithmetic_of(dtype)


def outside(values: Array, dtype: Integer) -> Array:
    """Also true for NaN."""
    low, high = dtype.bounds
    return np.asarray(~((values >= low) & (values <= high if values.dtype.kind in "iu" else values < high + 1.0)))


def may_not_wrap(result: Array, dtype: DType, soc: str) -> Array | bool:
    """Where 8-bit results overflow, except on ascend950, whose kernels are seen to wrap them."""
    return isinstance(dtype, Integer) and dtype in _BYTES and soc != socs.ASCEND950 and outside(result, dtype)


def result_dtype(parts: Parts, known: Arguments) -> DType:
    default = known["promoted"] if parts.integer else floating(known["promoted"])
    found: DType = by_name.call(parts.result_dtype, known) if parts.result_dtype else default
    return found


def expected(parts: Parts, given: Arguments) -> Result:
    tensors, out = [given[name] for name in parts.inputs], given["out"]
    known = _known(parts, given, [each.dtype for each in tensors])
    dtype = known["dtype"]
    operands, doubts = zip(*(_cast(each, dtype) for each in tensors), strict=True)
    named = dict(zip(parts.inputs, operands, strict=True))
    if isinstance(dtype, Integer):
        assert parts.integer, "a result that is computed in integers needs `integer`"
        elements = np.asarray(by_name.call(parts.integer, known | named)).astype(dtype.storage)
        named = {name: operand.astype(np.float64) for name, operand in named.items()}
    known |= named
    value = known["result"] = np.asarray(by_name.call(parts.value, known))
    undefined = reduce(np.logical_or, doubts, np.zeros(out.shape, np.bool_))
    undefined = np.asarray(undefined | (parts.undefined is not None and by_name.call(parts.undefined, known)))
    if isinstance(dtype, Integer):
        return _from_integers(elements, undefined, out.dtype)

    part, error = declare.float_of(dtype), _error(parts, known)
    if isinstance(dtype, declare.Complex):  # formulas differ over infinities, and a part can overflow on the way
        undefined = reduce(np.logical_or, (~(np.abs(each) < part.bounds[1]) for each in (*operands, value)), undefined)
    if isinstance(out.dtype, Integer):
        whole = np.trunc(value - error)
        undefined = np.asarray(undefined | (whole != np.trunc(value + error)) | outside(whole, out.dtype))
        return sums.MaskedResult(np.where(undefined, 0, whole).astype(out.dtype.storage), undefined)
    via = None if part == declare.part_of(out.dtype) else part
    return sums.within(value, error, via=via).flagged(np.asarray(undefined), sums.UNDEFINED)


def computed(parts: Parts, given: Arguments) -> "torch.Tensor":
    known = _known(parts, given, [given["dtypes"][name] for name in parts.inputs])
    dtype, out_dtype = declare.torch_dtype(known["dtype"]), declare.torch_dtype(given["out"].dtype)
    wide = torch.float32 if known["dtype"] in (dtypes.FLOAT16, dtypes.BFLOAT16) else dtype
    known |= {name: given[name].to(dtype).to(wide) for name in parts.inputs}
    result: torch.Tensor = by_name.call(parts.in_torch, known).to(dtype)
    if given["soc"] in declare.ALWAYS_SATURATING and result.is_floating_point():  # before out could hold more
        result = result.nan_to_num()
    return result.to(out_dtype)


def _known(parts: Parts, given: Arguments, input_dtypes: Sequence[DType]) -> dict[str, Any]:
    known = {**given, "promoted": declare.common_dtype(input_dtypes)}
    dtype = by_name.call(parts.computed_in, known) if parts.computed_in else result_dtype(parts, known)
    return known | {"dtype": dtype, "roundoff": sums.unit_roundoff(sums.arithmetic_of(dtype))}


def _error(parts: Parts, known: Arguments) -> Array:
    size, arithmetic = np.abs(known["result"]), sums.arithmetic_of(known["dtype"])
    error = by_name.call(parts.error, known) if callable(parts.error) else parts.error * known["roundoff"] * size
    # Among subnormals, a rounding is no longer relative.
    error = np.where(error > 0, error + arithmetic.ulp(np.zeros(())), error)
    flushed = parts.may_flush & (size < sums.smallest_normal(arithmetic))
    return np.asarray(np.where(flushed, error + sums.DOWN_TO_ZERO * size, error))


def _cast(tensor: Tensor, dtype: DType) -> tuple[Array, Array | bool]:
    """With the elements that depend on whether the cast goes through float32."""
    values, part = tensor.wide(), declare.part_of(dtype)
    if isinstance(dtype, Integer):
        return values.astype(dtype.storage), False
    if tensor.dtype == dtype:
        return values, False
    if part in _WIDE_FLOATS:
        return dtype.widen(values.astype(dtype.storage)), False
    direct, stepwise = (
        declare.float_of(part).nearest(each.widen(values.astype(each.storage))) for each in _WIDE_FLOATS
    )
    return stepwise, np.abs(direct - stepwise) > 0


def _from_integers(elements: Array, undefined: Array, dtype: DType) -> Result:
    if not isinstance(dtype, Integer):
        return sums.within(elements.astype(np.float64)).flagged(undefined, sums.UNDEFINED)
    return sums.MaskedResult(elements.astype(dtype.storage), np.asarray(undefined | outside(elements, dtype)))
