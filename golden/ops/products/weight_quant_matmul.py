"""The product of a 16-bit matrix and a quantised weight, which gets an offset and a scale before it is multiplied."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    Attribute,
    BoundedResult,
    DTypeName,
    Flag,
    Tensor,
    TensorSpec,
    dtypes,
    fills,
    socs,
    torch,
)

from . import _arithmetic, _declaration, _dequantizing, _integer_split, _scales
from ._declaration import as_view
from ._weight_rules import C0_OF_4_BITS, MX_GROUP, NZ, RULES

Function = Literal["v2", "v3", "nz"]
Storage = Literal["plain", "transposed"]
_HALVES = (dtypes.FLOAT16, dtypes.BFLOAT16)
_INPUTS = ("x", "weight", "antiquant_scale", "antiquant_offset", "quant_scale", "quant_offset", "bias")
_PARAMETERS = (
    "aclTensor *x, aclTensor *weight, aclTensor *antiquantScale, aclTensor *antiquantOffsetOptional, "
    "aclTensor *quantScaleOptional, aclTensor *quantOffsetOptional, aclTensor *biasOptional, int antiquantGroupSize"
)


def _usual_function(weight: TensorSpec, soc: str) -> Function:
    return "nz" if weight.format == NZ and soc == socs.ASCEND950 else "v2"


def _of_scale(weight: TensorSpec, antiquant_scale: TensorSpec) -> fills.Fill:
    return _scales.around(antiquant_scale.dtype, 2.0**-6 if weight.dtype == dtypes.INT8 else 2.0**-2)


def _of_offset(weight: TensorSpec, antiquant_offset: TensorSpec) -> fills.Fill | None:
    return _scales.addend(antiquant_offset.dtype, (), 60 if weight.dtype == dtypes.INT8 else 4).fill


def more_than_one_word(weight: TensorSpec) -> bool:
    """A packed weight of one int32, which aclnn_weight_quant_batch_matmul_v2.cpp always treats as transposed."""
    return not weight.packed_in or weight.size > 8


def _read(
    weight: TensorSpec,
    antiquant_scale: TensorSpec,
    antiquant_group_size: int = 0,
    dtype: int = -1,
    inner_precise: int = 0,
) -> Arguments:
    if weight.is_transposed and antiquant_scale.rank == 2 and antiquant_scale.size > 1:
        raise declare.NotCoveredError("the row has its scales transposed with the weight")
    function = {"function": "v3"} if inner_precise else {}
    return {"antiquant_group_size": antiquant_group_size, "inner_precise": inner_precise, **function}


def _write(weight: TensorSpec, antiquant_group_size: int, inner_precise: int) -> Arguments:
    if weight.packed_in or weight.format == NZ:
        raise declare.NotCoveredError("the API describes a packed or blocked weight anew before the kernel sees it")
    flags = {"transpose_x": False, "transpose_weight": False}
    return {**flags, "antiquant_group_size": antiquant_group_size, "inner_precise": inner_precise}


@declare.operator(
    aclnn=[
        declare.aclnn(
            f"aclnnWeightQuantBatchMatmul{name}({_PARAMETERS}, {more}aclTensor *y)", given={"function": name.lower()}
        )
        for name, more in (("V2", ""), ("V3", "int innerPrecise, "), ("Nz", ""))
    ],
    graph=declare.Kernel(
        "weight_quant_batch_matmul_v2",
        {name: name for name in _INPUTS},
        _read,
        _write,
        transposed_by={"x": "transpose_x", "weight": "transpose_weight"},
    ),
    inputs={
        "x": declare.tensor("m k", dict.fromkeys(socs.FROM_A2, _HALVES)),
        "weight": declare.tensor("k n", packs={dtypes.INT32: dtypes.INT4, dtypes.FLOAT32: dtypes.FLOAT4_E2M1}),
        "antiquant_scale": declare.tensor(fill=_of_scale),
        "antiquant_offset": declare.tensor(optional=True, fill=_of_offset),
        **{name: declare.tensor(optional=True) for name in _INPUTS[4:]},
    },
    outputs={"y": declare.tensor("m n", like="x")},
    attributes=[Attribute("inner_precise", declare.Int32, 0), Attribute("function", Function, derive=_usual_function)],
    rules=RULES,
    accuracy="sum",
    no_factors=["antiquant_group_size"],
    work=_declaration.work_of("x", "weight", "y"),
    well_defined=[more_than_one_word],
    notes=(
        "The offset is added to the weight. That sum and its product with the scale may each be rounded to the dtype "
        "of `x`. The products and the bias are added in float32.",
        "Before ascend950, a kernel may split up to 64 rows of `x` into two int8 parts or three int4 parts, if K and "
        "N are aligned. Each element may then lose 1.6e-5 or 3e-4 of the largest element in its row or group, and the "
        "bound allows that. With `inner_precise`, the bound also allows each group's sum to be rounded to float16. A "
        "row with NaN or an infinity is unjudged in such a call.",
        "`function` chooses the aclnn function. By default it is V2, or on ascend950 Nz for a weight in FRACTAL_NZ.",
        "ascend310p is not covered. On ascend910b and ascend910_93, these are not covered: an int8 result, scales "
        "that are packed in 64 bits, and int4 in FRACTAL_NZ.",
        "Upstream's golden raises an error for MX scales if K has an odd number of groups, of which the last is short.",
    ),
)
def weight_quant_matmul(
    x: Tensor,
    weight: Tensor,
    antiquant_scale: Tensor,
    antiquant_offset: Tensor | None,
    bias: Tensor | None,
    y: TensorSpec,
    soc: str,
    antiquant_group_size: int = 0,
    inner_precise: int = 0,
) -> BoundedResult:
    def for_each_weight(values: Tensor) -> declare.BoundedArray:
        wide = values.wide()
        return declare.bounded(
            _scales.spread(wide, 0, antiquant_group_size, weight.shape[0]) if antiquant_group_size else wide
        )

    stored, scales = declare.bounded(weight.wide().astype(float)), for_each_weight(antiquant_scale)
    weights = stored + for_each_weight(antiquant_offset) if antiquant_offset else stored
    sums = _dequantizing.product(x, weights, scales, bias)
    if _integer_split.may_split(x.spec, weight.spec, antiquant_scale.spec, antiquant_group_size, soc):
        # The offset meets the sum of x, which one kernel takes before the split and another after it.
        losses = (
            _integer_split.loss(x.wide(), each.value * scales.value, weight.dtype, antiquant_group_size, inner_precise)
            for each in ((stored, weights) if antiquant_offset else (stored,))
        )
        lost = np.max(list(losses), 0)
        is_open = ~np.isfinite(lost) | _integer_split.is_out_of_range(x.wide(), antiquant_group_size)
        sums = sums.widened(np.where(is_open, 0, lost)).unspecified(is_open)
    return _arithmetic.delivered(sums, dtypes.FLOAT32, y)


@weight_quant_matmul.in_torch
def _(
    x: "torch.Tensor",
    weight: "torch.Tensor",
    antiquant_scale: "torch.Tensor",
    antiquant_offset: "torch.Tensor | None",
    bias: "torch.Tensor | None",
    antiquant_group_size: int,
) -> "torch.Tensor":
    def for_each_weight(values: "torch.Tensor") -> "torch.Tensor":
        return (
            _scales.torch_spread(values, 0, antiquant_group_size, len(weight)) if antiquant_group_size else values
        ).to(x.dtype)

    weights = weight.to(x.dtype) if antiquant_offset is None else weight.to(x.dtype) + for_each_weight(antiquant_offset)
    total = x.float() @ (weights * for_each_weight(antiquant_scale)).float()
    return total if bias is None else total + bias.float()


@weight_quant_matmul.factors
def _(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    columns: declare.Count = 4,
    weight_dtype: DTypeName = dtypes.INT8,
    scales: Literal["tensor", "channel", "row", "group", "mx"] = "channel",
    group: declare.Int32 = MX_GROUP,
    antiquant_offset: Flag = False,
    bias: Flag = False,
    bias_dtype: DTypeName | None = None,
    x_storage: Storage = "plain",
    weight_storage: Storage = "plain",
    weight_format: declare.FormatName = declare.ND,
    packed: Flag = False,
    through: Function | None = None,
) -> Arguments:
    """
    `shape` is M and K, and `columns` is N. `row` has the scales as (1, N). A group has `group` weights. The bias is by
    default float32 with bfloat16 and an integer weight. `packed` packs 4-bit elements into 32-bit words, and `through`
    sets `function`.
    """
    terms, size = (1, *shape)[-1], group if scales in ("group", "mx") else 0
    of_scales = (
        (-(-terms // size), columns) if size > 0 else {"tensor": (1,), "row": (1, columns)}.get(scales, (columns,))
    )
    weight = _scales.operand(weight_dtype, (terms, columns)).but(format=weight_format)
    is_integer = isinstance(weight_dtype, declare.Integer)
    if weight_dtype.bits == 4:
        holder = dtypes.INT32 if is_integer else dtypes.FLOAT32
        weight = weight.but(packed_in=holder if packed else None, c0=C0_OF_4_BITS if weight_format == NZ else None)
    tensors = {
        "weight": weight,
        "antiquant_scale": TensorSpec(dtypes.FLOAT8_E8M0 if scales == "mx" else dtype, of_scales),
        **({"antiquant_offset": TensorSpec(dtype, of_scales)} if antiquant_offset else {}),
    }
    usual = dtypes.FLOAT32 if dtype == dtypes.BFLOAT16 and is_integer else dtype
    return {
        **{name: as_view(each) if weight_storage == "transposed" else each for name, each in tensors.items()},
        "x": _declaration.operand(dtype, shape, x_storage, range),
        "bias": _scales.addend(bias_dtype or usual, (columns,), terms**0.5) if bias else None,
        "antiquant_group_size": size,
        **({"function": through} if through else {}),
    }


HISTORY = [declare.rewritten_checks("9.1.0")]
