"""gelu of the product of quantised matrices, with a scale for each row and for each column or the tensor."""

import math
from typing import Literal

from opgold import declare
from opgold.declare import (
    EARLY_OR_LATE,
    NULL_POINTER,
    UNCHECKED,
    Arguments,
    BoundedResult,
    DTypeName,
    Tensor,
    TensorSpec,
    fills,
    socs,
    torch,
)
from opgold.declare import dtypes as types

from . import _quant_rules, _quantized, _scales
from ._declaration import output_fractals
from ._gelu import GELUS, gelu, torch_gelu
from ._quant_calls import Call, Combination, check, of_call, unchecked_if
from ._quantized import Batches, Bias, matrix

_F16, _BF16, _F32, _I32 = types.FLOAT16, types.BFLOAT16, types.FLOAT32, types.INT32
_RESERVED = ("y_scale", "x1_offset", "x2_offset", "y_offset", "x3")
_KERNEL_INPUTS = ("x1", "x2", "bias", "x1_scale", "x2_scale", *_RESERVED[:-1], "x2_table", "x3")
_COMBINATIONS = [
    Combination((each,), (each,), (_F32,), scales, (None, _I32, _F32, out), (out,))
    for each in (types.INT8, types.INT4)
    for out, scales in ((_F16, (_F32,)), (_BF16, (_F32, _BF16)))
]
_CURVED = 2  # the size of the arguments at which gelu is neither 0 nor the identity
_PARAMETERS = (
    "(aclTensor *x1, aclTensor *x2, aclTensor *x1Scale, aclTensor *x2Scale, aclTensor *yScaleOptional, aclTensor "
    "*x1OffsetOptional, aclTensor *x2OffsetOptional, aclTensor *yOffsetOptional, aclTensor *biasOptional, aclTensor "
    "*x3Optional, char *fusedOpType, int64_t groupSizeOptional, aclTensor *out)"
)


def _only_empty_extras(call: Call) -> bool:
    return not call.group_size and not any(each.size for name in _RESERVED if (each := getattr(call, name)))


@check(
    f"{', '.join(_RESERVED)} are null, and group_size is 0",
    unchecked_if("for an empty tensor", _only_empty_extras, NULL_POINTER),
    needs=(),
)
def reserved(call: Call) -> bool:
    return not (call.group_size or any(getattr(call, name) for name in _RESERVED))


@check("with WeightNz, x2 is in FRACTAL_NZ; with the other function, it is not", UNCHECKED, needs=())
def function_takes_format(call: Call) -> bool:
    return call.is_nz == (call.function == "weight_nz")


@check(
    "the innermost axes of x1 and x2 are 65535 or less in length",
    unchecked_if("for int8", lambda call: call.x1.dtype == types.INT8, EARLY_OR_LATE),
    needs=["lengths_fit"],
)
def innermost_length(call: Call) -> bool:
    return max(call.innermost) <= _quant_rules.LONGEST_INNERMOST


def _of_x2_scale(x1: TensorSpec, x2: TensorSpec, x2_scale: TensorSpec) -> fills.Fill:
    return _scales.around(x2_scale.dtype, 2.0 ** round(math.log2(_CURVED / _quantized.size_of_sums(x1, x2, False))))


def _read(x2_table: TensorSpec | None, fused_op_type: str = "", group_size: int = -1, dtype: int = 0) -> Arguments:
    if x2_table:
        raise declare.NotCoveredError("it has no table of weights")
    return {"fused_op_type": fused_op_type, "group_size": group_size}


def _write(x1: TensorSpec, x2: TensorSpec, out: TensorSpec, fused_op_type: str, group_size: int) -> Arguments:
    if x1.packed_in or x2.packed_in:
        raise declare.NotCoveredError("the API unpacks int32 to int4 before the kernel sees it")
    flags = {"transpose_x1": False, "transpose_x2": False}
    return {"dtype": out.dtype, **flags, "group_size": group_size, "fused_op_type": fused_op_type}


@declare.operator(
    aclnn=[
        declare.aclnn("aclnnFusedQuantMatmul" + _PARAMETERS, given={"function": "nd"}),
        declare.aclnn("aclnnFusedQuantMatmulWeightNz" + _PARAMETERS, given={"function": "weight_nz"}),
    ],
    graph=declare.Kernel(
        "fused_quant_mat_mul",
        {name: None if name == "x2_table" else name for name in _KERNEL_INPUTS},
        _read,
        _write,
        transposed_by={"x1": "transpose_x1", "x2": "transpose_x2"},
        node=declare.Node("y", attribute_types={"dtype": "Int"}, checks={"inner_lengths": True}),
    ),
    inputs={
        "x1": declare.tensor(dtypes=dict.fromkeys(socs.A2_A3, (types.INT8, types.INT4)), packs={_I32: types.INT4}),
        "x2": declare.tensor(packs={_I32: types.INT4}),
        "x1_scale": declare.tensor(fill=lambda x1_scale: _scales.around(x1_scale.dtype, 1)),
        "x2_scale": declare.tensor(fill=_of_x2_scale),
        **{name: declare.tensor(optional=True) for name in (*_RESERVED[:-1], "bias", "x3")},
    },
    outputs={
        "out": declare.tensor(
            lambda x1, x2, x2_scale: _quantized.infer(x1, x2, x2_scale, False, False),
            needs=["batches_broadcast"],
            checks_dtype=False,
        )
    },
    attributes=[
        declare.Attribute("group_size", declare.Int, 0),
        declare.Attribute(
            "function", Literal["nd", "weight_nz"], derive=lambda x2: "weight_nz" if x2.format == "FRACTAL_NZ" else "nd"
        ),
    ],
    rules=[
        declare.one_of("fused_op_type", GELUS),
        reserved,
        *(
            rule.but(needs=(*rule.needs, "not_null", reserved.name))
            for rule in _quant_rules.common_rules(
                _COMBINATIONS,
                EARLY_OR_LATE,
                lambda call: {"x1_scale": [(call.m,)], "x2_scale": [(call.n,), (1,)]},
                "x1_scale has the shape (M,), and x2_scale (N,) or (1,)",
                declare.INVALID,
            )
        ),
        *(_quant_rules.bias_shape, _quant_rules.int4_layout, innermost_length, function_takes_format),
        _quant_rules.nz_rule("", lambda _: True).but(text="x2 in FRACTAL_NZ has K and N above 1, and its usual blocks"),
    ],
    accuracy="sum",
    no_factors=["group_size", "range"],
    quantities=[declare.size_of("output_rows", "out", stop=-1), output_fractals],
    work=of_call(_quantized.work),
    well_defined=[_quant_rules.views_of_scales(None)],
    notes=(
        "The product is computed as in quant_matmul: an int32 bias is part of the exact sum, and any other bias is "
        "added after the scales. gelu follows in float32. The generated scales keep the arguments of gelu near 0, "
        "where gelu is not linear.",
        "To transpose an operand, pass a transposed view. `function` chooses the aclnn function, by default from the "
        "format of `x2`.",
        "The kernel's relu and swiglu have no aclnn function, and are not covered.",
    ),
)
def fused_quant_matmul(
    x1: Tensor,
    x2: Tensor,
    x1_scale: Tensor,
    x2_scale: Tensor,
    bias: Tensor | None,
    out: TensorSpec,
    fused_op_type: str = "gelu_erf",
) -> BoundedResult:
    in_sum, after = (matrix(bias, False), None) if bias and bias.dtype == _I32 else (None, bias)
    sums = _scales.in_float32(_scales.integer_sums(matrix(x1, False), matrix(x2, False), in_sum))
    scaled = sums * (declare.bounded(x2_scale) * declare.bounded(x1_scale)[:, None])
    return _quantized.delivered(gelu(scaled + after if after else scaled, fused_op_type), out)


@fused_quant_matmul.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    x1_scale: "torch.Tensor",
    x2_scale: "torch.Tensor",
    bias: "torch.Tensor | None",
    fused_op_type: str,
) -> "torch.Tensor":
    total = _scales.torch_integer_sums(x1.float(), x2.float())
    if bias is not None and not bias.is_floating_point():
        total, bias = total + bias, None
    total = total.float() * x2_scale.float() * x1_scale.unsqueeze(-1)
    return torch_gelu(total if bias is None else total + bias.float(), fused_op_type)


@fused_quant_matmul.factors
def _(
    dtype: DTypeName,
    shape: declare.Shape,
    columns: declare.Count = 4,
    batches: Batches = "alike",
    x1_storage: Literal["plain", "view"] = "plain",
    x2_storage: Literal["plain", "view"] = "plain",
    x2_format: declare.FormatName = declare.ND,
    out_dtype: DTypeName | None = None,
    x2_scale: Literal["tensor", "channel"] = "channel",
    scale_dtype: DTypeName | None = None,
    bias: Bias = "none",
    bias_dtype: DTypeName | None = None,
    packed: declare.Flag = False,
) -> Arguments:
    """
    `shape` is the batch, M and K, and `columns` is N. `batches` and a `view` are as in quant_matmul. `scale_dtype` is
    the dtype of x2_scale, by default float32. The bias is by default int32. `packed` puts int4 operands into int32.
    """
    given = _quantized.operands(
        dtype, shape, columns, None, batches, x1_storage, x2_storage, x2_format, None, out_dtype
    )
    call = Call(given)
    size = _CURVED if bias_dtype in types.FLOATS else _quantized.size_of_sums(call.x1, call.x2, False)
    x1, x2 = (each.but(packed_in=_I32) if packed and dtype == types.INT4 else each for each in (call.x1, call.x2))
    return {
        "x1": x1 if len(shape) > 1 else TensorSpec(dtype, shape),
        "x2": x2,
        "x1_scale": TensorSpec(_F32, (call.m,)),
        "x2_scale": TensorSpec(scale_dtype or _F32, (call.n if x2_scale == "channel" else 1,)),
        "bias": _quantized.bias_of(call, bias, bias_dtype or _I32, size),
        "out": given["out"],
    }


HISTORY = [declare.added_function("9.0.0")]
