"""The products of a mixture of experts: split the rows of x or the terms into groups, and multiply each group."""

from itertools import pairwise
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    FLOATS,
    Arguments,
    BoundedArray,
    BoundedResult,
    Count,
    Flag,
    Tensor,
    TensorSpec,
    dtypes,
    socs,
    torch,
)

from . import _arithmetic, _declaration, _scales
from ._grouped_functions import PROTOTYPES, Older
from ._grouped_kernel import KERNEL
from ._grouped_rules import ALONG_K, ALONG_M, COUNTS, CUMULATIVE, RULES, Specs, bias_dtype, counts_of

Tensors = tuple[Tensor, ...]


def _infer(
    x: Specs, weight: Specs, scale: Specs | None, group_list: TensorSpec | None, group_type: int
) -> tuple[TensorSpec]:
    dtype = x[0].dtype if not scale else dtypes.BFLOAT16 if scale[0].dtype == dtypes.BFLOAT16 else dtypes.FLOAT16
    groups = (group_list.size if group_list else 1,) if group_type == ALONG_K else ()
    return (TensorSpec(dtype, (*groups, x[0].shape[0], weight[0].shape[-1])),)


@declare.rule("group_list is not null")
def has_group_list(group_list: TensorSpec | None) -> bool:
    return group_list is not None


def _of_scale(x: Specs, scale: Specs) -> declare.fills.Fill:
    return _scales.suited_to(scale[0].dtype, _scales.size_of_sums(dtypes.INT8, dtypes.INT8, (1, *x[0].shape)[-1]))


def _work(x: Specs, weight: Specs, out: Specs) -> int:
    return sum(each.size for each in (*x, *weight, *out)) + x[0].size * weight[0].shape[-1] // 64 + 64 * len(weight)


def _by_group(members: Tensors | None, count: int) -> list[Any]:
    if members is None:
        return [None] * count
    exact = [declare.bounded(each.wide().astype(float, copy=False)) for each in members]
    return list(exact if len(members) > 1 else exact[0])


def _product(
    rows: BoundedArray, weight: BoundedArray, bias: BoundedArray | None, scale: BoundedArray | None
) -> BoundedArray:
    if scale is None:
        return declare.matmul(rows, weight, bias)
    return _scales.in_float32(_scales.integer_sums(rows, weight, bias)) * scale


@declare.operator(
    aclnn=PROTOTYPES,
    graph=KERNEL,
    inputs={
        "x": declare.tensor(dtypes=dict.fromkeys(socs.A2_A3, (*FLOATS, dtypes.INT8)), listed=True),
        "weight": declare.tensor(listed=True),
        "bias": declare.tensor(listed=True, optional=True),
        "scale": declare.tensor(listed=True, optional=True, fill=_of_scale),
        "per_token_scale": declare.tensor(
            listed=True, optional=True, fill=lambda per_token_scale: _scales.around(per_token_scale[0].dtype, 1)
        ),
        "group_list": declare.tensor(optional=True, read_by_contract=True),
        "reserved": declare.tensor(listed=True, optional=True),
    },
    outputs={"out": declare.tensor(_infer, listed=True, needs=["operands"], checks_dtype=False)},
    dtype_status=declare.unchecked_if("for int4, also in int32", lambda x: x[0].dtype in (dtypes.INT4, dtypes.INT32)),
    attributes=[declare.Attribute("v5", Flag, True), declare.Attribute("older_function", Older, "none")],
    rules=[has_group_list, *RULES],
    accuracy="sum",
    skips_empty=True,
    no_factors=["group_type", "group_list_type", "split_item", "act_type"],
    work=_work,
    notes=(
        "With `group_type` 0, group i is a range of rows of `x`, and is multiplied by weight i. With 2, group i is a "
        "range of terms along K, and gives matrix i of `out`. `group_list` has the ends of the ranges, or with "
        "`group_list_type` 1 their lengths.",
        "Floats are added in float32. int8 is added exactly with its bias, and then multiplied by the scales.",
        "The function is V5, or V4 if `v5` is false, unless `older_function` chooses another. Weights in FRACTAL_NZ "
        "go through WeightNz. The first function and V2 get `group_list` as an array of integers.",
        "The node follows grouped_matmul_def.cpp, as no proto is published.",
        "`reserved` fills every list that these modes leave null. These are not covered: several members in `x` or "
        "`out`, activations, int8 and int32 results, int4, a quantised weight with floats, a sparse `group_list`, "
        "`tuningConfig`, ascend310p and ascend950.",
    ),
)
def grouped_matmul(
    x: Tensors,
    weight: Tensors,
    bias: Tensors | None,
    scale: Tensors | None,
    per_token_scale: Tensors | None,
    group_list: Tensor,
    out: Specs,
    split_item: int = 2,
    group_type: int = ALONG_M,
    group_list_type: int = CUMULATIVE,
    act_type: int = 0,
) -> tuple[BoundedResult]:
    ends = np.cumsum(counts_of(group_list.data, group_list_type)).tolist()
    runs, rows = [slice(*each) for each in pairwise([0, *ends])], declare.bounded(x[0].wide().astype(float, copy=False))
    if group_type == ALONG_K:
        parts = [declare.matmul(rows[:, run], declare.bounded(weight[0])[run])[None] for run in runs]
    else:
        groups = zip(runs, *(_by_group(each, len(runs)) for each in (weight, bias, scale)), strict=True)
        parts = [_product(rows[run], *others) for run, *others in groups if run.stop > run.start]
    total = declare.bounded(np.concatenate(parts))
    total = total * declare.bounded(per_token_scale[0])[:, None] if per_token_scale else total
    return (_arithmetic.delivered(total, dtypes.FLOAT32, out[0]),)


@grouped_matmul.in_torch
def _(
    x: "tuple[torch.Tensor, ...]",
    weight: "tuple[torch.Tensor, ...]",
    bias: "tuple[torch.Tensor, ...] | None",
    scale: "tuple[torch.Tensor, ...] | None",
    per_token_scale: "tuple[torch.Tensor, ...] | None",
    group_list: "torch.Tensor",
    group_type: int,
    group_list_type: int,
) -> "tuple[torch.Tensor]":
    cuts = (group_list if group_list_type == CUMULATIVE else group_list.cumsum(0))[:-1].tolist()
    if group_type == ALONG_K:
        pairs = zip(x[0].float().tensor_split(cuts, 1), weight[0].float().tensor_split(cuts), strict=True)
        return (torch.stack([rows @ columns for rows, columns in pairs]),)

    def of_group(members: "tuple[torch.Tensor, ...]", group: int) -> "torch.Tensor":
        return members[group] if len(members) > 1 else members[0][group]

    parts = []
    for group, rows in enumerate(x[0].float().tensor_split(cuts)):
        columns = of_group(weight, group).float()
        total = _scales.torch_integer_sums(rows, columns) if scale else rows @ columns
        total = total + of_group(bias, group) if bias else total
        parts.append(total.float() * of_group(scale, group).float() if scale else total)
    return (torch.cat(parts) * per_token_scale[0].unsqueeze(1) if per_token_scale else torch.cat(parts),)


def _counts(length: int, groups: int, pattern: str) -> list[int]:
    shares = {"even": [1], "ragged": [3, 1, 7, 2, 5], "some_empty": [0, 5, 0, 0, 2, 1], "one_busy": [1] + [0] * groups}[
        pattern
    ]
    ends = np.cumsum(np.resize(shares, groups)) if groups else np.zeros(0, int)
    ends[-1:] = max(ends[-1:], default=0) or 1
    return [int(each) for each in np.diff(ends * length // ends[-1:], prepend=0)]


@grouped_matmul.factors
def _(
    dtype: declare.DTypeName,
    shape: declare.Shape,
    columns: Count = 4,
    groups: Count = 3,
    pattern: Literal["even", "ragged", "some_empty", "one_busy"] = "ragged",
    split: Literal["rows", "terms"] = "rows",
    weights: Literal["stacked", "listed"] = "stacked",
    weight_storage: Literal["plain", "transposed"] = "plain",
    as_counts: Flag = False,
    bias: Flag = False,
    per_token_scale: Flag = False,
    scale_dtype: declare.DTypeName = dtypes.FLOAT32,
    weight_format: Literal["ND", "FRACTAL_NZ"] = "ND",
) -> Arguments:
    """
    `shape` is M and K, and `columns` is N. `pattern` divides the rows or the terms among the groups. int8 gets a scale.
    """
    declare.check_readable(groups * 64)
    (rows, terms), is_along_k = (1, 1, *shape)[-2:], split == "terms"
    members, stack = (
        (1, ()) if is_along_k else (1, (groups,)) if weights == "stacked" or groups < 2 else (min(groups, 129), ())
    )
    counts = _counts(terms if is_along_k else rows, groups, pattern)
    addend = _scales.addend(bias_dtype(dtype), (*stack, columns), _scales.size_of_sums(dtype, dtype, terms))
    weight = _declaration.operand(dtype, (*stack, terms, columns), weight_storage, None).but(format=weight_format)
    return {
        "x": (_declaration.operand(dtype, shape, "transposed" if is_along_k else "plain", None),),
        "weight": (weight,) * members,
        "bias": (addend,) * members if bias else None,
        "scale": (TensorSpec(scale_dtype, (*stack, columns)),) * members if dtype == dtypes.INT8 else None,
        "per_token_scale": (TensorSpec(dtypes.FLOAT32, (rows,)),) if per_token_scale else None,
        "group_list": declare.listed(dtypes.INT64, (groups,), counts if as_counts else np.cumsum(counts).tolist()),
        "reserved": None,
        "group_type": ALONG_K if is_along_k else ALONG_M,
        "group_list_type": COUNTS if as_counts else CUMULATIVE,
    }
