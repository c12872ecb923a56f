"""The values of an elementwise call: inputs are cast to one dtype, and the result from that to the dtype of out."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, DType, Integer, Tensor, by_name, dtypes, results, socs, torch

from ._parts import Function, Parts

Result = BoundedArray | declare.MaskedResult
WHOLE = (dtypes.BOOL, dtypes.UINT8, *dtypes.INTEGERS[:4])
NUMBERS = (*dtypes.FLOATS, dtypes.FLOAT64, *WHOLE, dtypes.COMPLEX64, dtypes.COMPLEX128)
_BYTES = (dtypes.INT8, dtypes.UINT8)
KERNEL_INTEGERS = (*_BYTES, dtypes.INT32)  # that the kernels with two inputs all have
FLOAT_NODE = declare.Node("y", declare.on_950(*dtypes.FLOATS))


def binary_node(type: str, *others: DType, **rest: Any) -> declare.Node:
    """For the floats and `others` on ascend950. Its shape inference refuses inputs that do not broadcast."""
    return declare.Node("y", declare.on_950(*dtypes.FLOATS, *others), type=type, checks={"broadcast": True}, **rest)


def floating(promoted: DType) -> DType:
    return dtypes.FLOAT32 if isinstance(promoted, Integer) else promoted


def intermediate(dtype: DType, soc: str) -> declare.Ieee:
    """What holds a product or quotient that is used further. Only ascend950 is known to widen it."""
    return dtype if isinstance(dtype, declare.Ieee) and soc != socs.ASCEND950 else results.arithmetic_of(dtype)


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


def expected(parts: Parts, given: Arguments, reference: Function | None) -> Result:
    tensors, out = {name: given[name] for name in parts.inputs}, given["out"].dtype
    known = _known(parts, given, [each.dtype for each in tensors.values()])
    if isinstance(dtype := known["dtype"], Integer):
        return _of_integers(parts, known, tensors, out)
    operands = {name: declare.rounded_input(each, dtype) for name, each in tensors.items()}
    plain = known | {name: each.value for name, each in operands.items()}
    result = by_name.call(reference, known | operands) if reference else _by_hand(parts, plain, operands.values())
    if parts.undefined:
        result = result.unspecified(by_name.call(parts.undefined, plain | {"result": result.value}))
    result = result.cast(dtype)
    return result.cast(out) if isinstance(out, Integer) else result


def _of_integers(parts: Parts, known: Arguments, tensors: Mapping[str, Tensor], out: DType) -> Result:
    assert parts.integer, "a result that is computed in integers needs `integer`"
    operands = {name: each.wide().astype(known["dtype"].storage) for name, each in tensors.items()}
    elements = np.asarray(by_name.call(parts.integer, {**known, **operands})).astype(known["dtype"].storage)
    undefined = np.zeros(elements.shape, np.bool_)
    if parts.undefined:
        floats = {**known, **{name: each.astype(np.float64) for name, each in operands.items()}}
        result = {"result": np.asarray(by_name.call(parts.value, floats))} if parts.value else {}
        undefined = undefined | by_name.call(parts.undefined, floats | result)
    if isinstance(out, Integer):
        return declare.MaskedResult(elements.astype(out.storage), np.asarray(undefined | outside(elements, out)))
    return declare.bounded(elements, dtype=out).unspecified(undefined)


def _by_hand(parts: Parts, known: Arguments, operands: Collection[BoundedArray]) -> BoundedArray:
    """From `value` and `error`."""
    assert parts.value
    value, dtype = np.asarray(by_name.call(parts.value, known)), known["dtype"]
    size, arithmetic = np.abs(value), results.arithmetic_of(dtype)
    error = parts.error
    error = by_name.call(error, {**known, "result": value}) if callable(error) else error * known["roundoff"] * size
    # Among subnormals, a rounding is no longer relative.
    found = declare.bounded(value, np.where(error > 0, error + results.least_subnormal(arithmetic), 0), dtype=dtype)
    for each in operands:
        found = found.unspecified(each.error > 0)  # a cast with two results
    if isinstance(dtype, declare.Complex):  # formulas differ over infinities, and a part can overflow on the way
        for each in (found, *operands):
            found = found.unspecified(~(np.abs(each.value) < arithmetic.bounds[1]))
    return found.flushed() if parts.may_flush else found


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
    return known | {"dtype": dtype, "roundoff": results.unit_roundoff(results.arithmetic_of(dtype))}
