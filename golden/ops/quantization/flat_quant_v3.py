"""FlatQuant of the first matrices of `x`, as many as `group_list` counts. The others become 0, as do their scales."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, Shape, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _flat

CUMULATIVE, COUNTS, PAIRS = range(3)
_MOST_GROUPS = 1024


def _counts(numbers: declare.Array, group_list_type: int) -> list[int]:
    if group_list_type == CUMULATIVE:
        return [end - start for start, end in zip([0, *numbers.tolist()], numbers.tolist(), strict=False)]
    return list(numbers.ravel()[1::2].tolist() if group_list_type == PAIRS else numbers.tolist())


@declare.rule("group_list is null", socs=[socs.ASCEND950])
def no_group_list(group_list: TensorSpec | None) -> bool:
    return group_list is None


@declare.rule("with a group_list, group_list_type is 0, 1 or 2", socs=socs.A2_A3)
def group_list_type_range(group_list: TensorSpec, group_list_type: int) -> bool:
    return CUMULATIVE <= group_list_type <= PAIRS


@declare.rule(
    "group_list has up to 1,024 numbers, or pairs for the type 2", needs=[group_list_type_range], socs=socs.A2_A3
)
def group_list_shape(group_list: TensorSpec, group_list_type: int) -> bool:
    rest = (2,) if group_list_type == PAIRS else ()
    return group_list.rank > 0 and group_list.shape[0] <= _MOST_GROUPS and group_list.shape[1:] == rest


@declare.rule(
    "no group has a negative size, and together they have at least one matrix and no more than x",
    declare.UNCHECKED,
    needs=[group_list_shape, "group_list_dtype", "x_shape"],
    socs=socs.A2_A3,
)
def groups_fit(x: TensorSpec, group_list: TensorSpec, group_list_type: int) -> bool:
    counts = _counts(np.ravel(group_list.elements()), group_list_type)
    return min(counts, default=0) >= 0 and (0 < sum(counts) <= x.shape[0] or not x.shape[0])


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnFlatQuantV3(aclTensor *x, aclTensor *kroneckerP1, aclTensor *kroneckerP2, aclTensor *groupListOptional, "
        "double clipRatio, double dstTypeMax, int64_t groupListType, aclTensor *out, aclTensor *quantScale)",
        read=_flat.read_dst_type,
    ),
    graph=declare.Kernel(
        "flat_quant",
        {name: name for name in (*_flat.INPUTS, "group_list")},
        write=declare.by_name.merged(_flat.write_row, lambda group_list_type: {"group_list_type": group_list_type}),
        node=declare.Node(attribute_types={"dst_dtype": "Int"}, constants=(), in_tables=False),
    ),
    inputs={**_flat.INPUTS, "group_list": declare.tensor(optional=True, read_by_contract=True)},
    outputs=_flat.OUTPUTS,
    rules=[
        *(*_flat.RULES, no_group_list, declare.dtype_in("group_list", [dtypes.INT64]).but(socs=socs.A2_A3)),
        *(group_list_type_range, group_list_shape, groups_fit),
    ],
    accuracy="sum",
    defaults={"clip_ratio": 0.8},
    work=_flat.work,
    well_defined=[_flat.limits_fit_a_float],
    notes=(
        "Each matrix is judged as in [flat_quant](flat_quant.md).",
        "`group_list` has the ends of the groups for the type 0, their sizes for 1, and pairs of a number and a size "
        "for 2. Only their total is used.",
        "The document allows a total of 0, for which the kernel processes all matrices. Such a call counts as invalid.",
    ),
)
def flat_quant_v3(
    x: Tensor,
    kronecker_p1: Tensor,
    kronecker_p2: Tensor,
    group_list: Tensor | None,
    out: TensorSpec,
    quant_scale: TensorSpec,
    actual_quant_scale: Tensor | None,
    clip_ratio: float = 1.0,
    dst_type_max: float = 0.0,
    dst_type: DType = dtypes.INT4,
    group_list_type: int = CUMULATIVE,
) -> tuple[Any, ...]:
    rows = _flat.transformed(x, kronecker_p1, kronecker_p2)
    if dst_type == _flat.MX:
        return _flat.in_blocks(rows, quant_scale, actual_quant_scale, dst_type_max)
    count = sum(_counts(group_list.data.ravel(), group_list_type)) if group_list else len(rows)
    is_used = np.arange(len(rows))[:, None] < count
    values, step = (declare.where(is_used, each, 0.0) for each in _flat.by_matrix(rows, x.dtype, out, clip_ratio))
    return casts.quantized(values.reshape(out.shape), out.dtype), step.reshape(-1)


@flat_quant_v3.in_torch
def _in_torch(group_list: "torch.Tensor | None", group_list_type: int, **given: Any) -> tuple["torch.Tensor", ...]:
    results = declare.by_name.call(_flat.in_torch, given)
    if group_list is not None:
        sizes = (group_list[-1], group_list, group_list[..., -1])[group_list_type]
        for each in results:
            each[int(sizes.sum()) :] = 0
    return tuple(results)


@flat_quant_v3.factors
def _factors(
    dtype: DType, shape: Shape, group_list_type: int, groups: declare.Count = 0, unused: declare.Count = 1
) -> Arguments:
    """Without `groups`, there is no list. The groups cover the matrices of x, except for the last `unused`."""
    if not groups:
        return _flat.matrices(dtype, shape)
    declare.check_readable(groups)
    total = max((*shape, 0)[0] - unused, 0)
    ends = [total * (at + 1) ** 2 // groups**2 for at in range(groups)]
    sizes = [end - start for start, end in zip([0, *ends], ends, strict=False)]
    numbers = {CUMULATIVE: ends, PAIRS: [each for at, size in enumerate(sizes) for each in (groups - 1 - at, size)]}
    layout = (groups, 2) if group_list_type == PAIRS else (groups,)
    group_list = declare.listed(dtypes.INT64, layout, numbers.get(group_list_type, sizes))
    return {**_flat.matrices(dtype, shape), "group_list": group_list}


HISTORY = [declare.added_function("9.2.0-beta.2")]
