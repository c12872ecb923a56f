"""The values of an elementwise call: inputs are cast to one dtype, and the result from that to the dtype of out."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, DType, Integer, Tensor, by_name, dtypes, results, socs, torch

from ._parts import Function, Parts

Result = BoundedArray | declare.BoundedResult | declare.MaskedResult
WHOLE = (dtypes.BOOL, dtypes.UINT8, *dtypes.INTEGERS[:4])
WIDE_UNSIGNED = (dtypes.UINT16, dtypes.UINT32, dtypes.UINT64)
ALL_FLOATS = (*dtypes.FLOATS, dtypes.FLOAT64)
COMPLEX = (dtypes.COMPLEX64, dtypes.COMPLEX128)
REALS = (*ALL_FLOATS, *WHOLE)
NUMBERS = (*REALS, *COMPLEX)
EVERY_BIT = (-(2**64), 2**64)  # a range, which each integer dtype cuts to its own
NOT_310 = (socs.ASCEND310B, socs.ASCEND310P)
_BYTES = (dtypes.INT8, dtypes.UINT8)
KERNEL_INTEGERS = (*_BYTES, dtypes.INT32)  # that the kernels with two inputs all have
FLOAT_NODE = declare.Node("y", declare.on_950(*dtypes.FLOATS))


def binary_node(type: str, *others: DType, **rest: Any) -> declare.Node:
    """For the floats and `others` on ascend950. Its shape inference refuses inputs that do not broadcast."""
    return declare.Node("y", declare.on_950(*dtypes.FLOATS, *others), type=type, checks={"broadcast": True}, **rest)


def float_node(type: str, *others: DType) -> declare.Node:
    return declare.Node("y", declare.on_950(*dtypes.FLOATS, *others), type=type)


def floating(promoted: DType) -> DType:
    return dtypes.FLOAT32 if isinstance(promoted, Integer) else promoted


def signed(tensor: "torch.Tensor") -> "torch.Tensor":
    """The same bits in a dtype that torch computes in, which it does not in the wide unsigned ones."""
    stays = tensor.is_floating_point() or tensor.is_complex() or tensor.element_size() == 1
    return tensor if stays else tensor.view(getattr(torch, f"int{8 * tensor.element_size()}"))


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


def promoted_dtype(parts: Parts, given: Arguments) -> DType | None:
    """It takes each input as a `TensorSpec`."""
    if parts.promotion:
        found: DType | None = by_name.call(parts.promotion, given)
        return found
    found = declare.common_dtype([given[name].dtype for name in parts.inputs_in(given)])
    if found and parts.scalars:
        found = declare.scalars.common_dtype(found, *(given[name] for name in parts.scalars))
    return None if parts.checks_promoted and found not in parts.supported else found


def result_dtype(parts: Parts, known: Arguments) -> DType:
    if parts.predicate:
        return dtypes.BOOL
    default = known["promoted"] if parts.integer else floating(known["promoted"])
    found: DType = by_name.call(parts.result_dtype, known) if parts.result_dtype else default
    return found


def expected(parts: Parts, given: Arguments, reference: Function | None) -> Result:
    tensors, out = {name: given[name] for name in parts.inputs_in(given)}, given["out"].dtype
    known = _known(parts, given, {name: each.dtype for name, each in tensors.items()})
    numbers = {name: _as_tensor(given[name]) for name in parts.scalars if given[name] is not None}
    if parts.predicate:
        return _of_predicate(parts, known, tensors | numbers, out)
    if isinstance(dtype := known["dtype"], Integer):
        return _of_integers(parts, known, tensors | numbers, out)
    rounded = tensors | numbers if parts.exact or parts.rounds_scalars else tensors
    operands = {name: held(given[name], dtype, given["soc"]) for name in numbers}
    operands |= {name: declare.rounded_input(each, dtype) for name, each in rounded.items()}
    plain = known | {name: each.value for name, each in operands.items()}
    result = by_name.call(reference, known | operands) if reference else _by_hand(parts, plain, operands.values())
    if parts.undefined:
        result = result.unspecified(by_name.call(parts.undefined, plain | {"result": result.value}))
    result = result.cast(dtype)
    if isinstance(out, Integer):
        return result.cast(out)
    return replace(result.result(out), exact=True) if parts.exact and dtype not in COMPLEX else result


def held(number: declare.Number, dtype: DType, soc: str) -> BoundedArray:
    """A scalar, which the API converts before the kernel gets it."""
    return declare.bounded(number, dtype=dtype).cast(intermediate(dtype, soc))


def _as_tensor(number: declare.Number) -> Tensor:
    spec = declare.scalars.as_passed(number)
    return Tensor(spec.dtype, np.array(number, spec.dtype.storage))


def _of_predicate(parts: Parts, known: Arguments, tensors: Mapping[str, Tensor], out: DType) -> Result:
    assert parts.predicate
    undefined = np.zeros((), np.bool_)
    if isinstance(dtype := known["dtype"], Integer):
        operands = {name: each.wide().astype(dtype.storage) for name, each in tensors.items()}
    else:
        rounded = {name: declare.rounded_input(each, dtype) for name, each in tensors.items()}
        operands = {name: each.value for name, each in rounded.items()}
        for each in rounded.values():
            undefined = undefined | (each.error > 0)  # a cast with two results
    holds = np.asarray(by_name.call(parts.predicate, {**known, **operands}))
    if parts.undefined:
        uncast = {name: each.wide() for name, each in tensors.items()}
        undefined = undefined | by_name.call(parts.undefined, {**known, **uncast, "result": holds})
    elements = out.round(holds.astype(np.float64)) if isinstance(out, declare.Float) else holds.astype(out.storage)
    return declare.MaskedResult(np.asarray(elements), np.asarray(undefined))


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
    known = _known(parts, given, given["dtypes"])
    dtype, out_dtype, to = known["dtype"], given["out"].dtype, declare.torch_to
    wide = dtypes.FLOAT32 if dtype in (dtypes.FLOAT16, dtypes.BFLOAT16) else dtype
    known |= {name: to(to(given[name], dtype), wide) for name in parts.inputs_in(given)}
    for name in (each for each in parts.scalars if given[each] is not None):
        number = declare.torch_from_numpy(_as_tensor(given[name]).data).to(given[parts.first].device)
        known[name] = to(to(number, dtype if parts.exact or parts.predicate or parts.rounds_scalars else wide), wide)
    result: torch.Tensor = by_name.call(parts.in_torch, known)
    if not (parts.predicate or (dtype in COMPLEX and out_dtype not in COMPLEX)):
        result = to(result, dtype)
    if given["soc"] in declare.ALWAYS_SATURATING and result.is_floating_point():  # before out could hold more
        result = result.nan_to_num()
    return to(result, out_dtype)


def _known(parts: Parts, given: Arguments, input_dtypes: Mapping[str, DType]) -> dict[str, Any]:
    specs = {name: declare.TensorSpec(input_dtypes[name], tuple(given[name].shape)) for name in parts.inputs_in(given)}
    known = {**given, "promoted": promoted_dtype(parts, {**given, **specs})}
    usual = known["promoted"] if parts.predicate else result_dtype(parts, known)
    dtype = by_name.call(parts.computed_in, known) if parts.computed_in else usual
    return known | {"dtype": dtype, "roundoff": results.unit_roundoff(results.arithmetic_of(dtype))}
