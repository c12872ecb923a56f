"""The contract of aclnnGroupedMatmul and its versions, for one x and one result."""

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Array, TensorSpec, dtypes

from ._declaration import lies_transposed
from ._grouped_functions import WITH_INTEGERS, Older, is_nz
from ._nz_weight import NZ, has_usual_blocks

Specs = tuple[TensorSpec, ...]
ALONG_M, ALONG_K = 0, 2  # of group_type
CUMULATIVE, COUNTS = 0, 1  # of group_list_type
_SCALES: dict[declare.DType, declare.DType] = {
    dtypes.FLOAT16: dtypes.FLOAT32,
    dtypes.BFLOAT16: dtypes.BFLOAT16,
}  # by the dtype of the result
_LONGEST_INNERMOST, _MOST_GROUPS, _MOST_MEMBERS = 65535, 1024, 128


def bias_dtype(dtype: declare.DType) -> declare.DType:
    return {dtypes.INT8: dtypes.INT32, dtypes.BFLOAT16: dtypes.FLOAT32}.get(dtype, dtype)


def counts_of(group_list: Array, group_list_type: int) -> Array:
    return np.diff(group_list, prepend=0) if group_list_type == CUMULATIVE else group_list


@declare.rule("the lists of the other modes and of activations are null")
def unused(reserved: Specs | None) -> bool:
    return reserved is None


@declare.rule("x and out have one member each", UNCHECKED)
def one_member(x: Specs, out: Specs) -> bool:
    return len(x) == len(out) == 1


@declare.rule(
    "split_item is 2 or 3, group_type 0 or 2, group_list_type 0 or 1, and act_type 0",
    declare.unchecked_if("unless group_type is 1, which splits N", lambda group_type: group_type != 1),
)
def modes(split_item: int, group_type: int, group_list_type: int, act_type: int) -> bool:
    is_split = split_item in (2, 3) and group_type in (ALONG_M, ALONG_K)
    return is_split and group_list_type in (CUMULATIVE, COUNTS) and act_type == 0


@declare.rule(
    "weight has the dtype of x; out has that dtype too, unless int8 has a scale; the scale is float32 for a float16 "
    "out, and bfloat16 for a bfloat16 out; only int8 has scales, and per_token_scale is float32; bias is int32 for "
    "int8, float32 for bfloat16, and otherwise has the dtype of x",
    UNCHECKED,
    needs=["dtype", one_member],
)
def dtype_combination(
    x: Specs, weight: Specs, bias: Specs | None, scale: Specs | None, per_token_scale: Specs | None, out: Specs
) -> bool:
    dtype, result = x[0].dtype, out[0].dtype
    wanted = [
        (weight, dtype),
        (bias, bias_dtype(dtype)),
        (scale, _SCALES.get(result)),
        (per_token_scale, dtypes.FLOAT32),
    ]
    has_result = bool(scale) if dtype == dtypes.INT8 else result == dtype and not (scale or per_token_scale)
    return has_result and all(each.dtype == kind for members, kind in wanted for each in members or ())


@declare.rule(
    "x is a matrix; for groups along M, weight is one tensor of rank 3 or several matrices; for groups along K, "
    "weight is one matrix; all weights have the same shape, with as many rows as x has columns",
    declare.unchecked_if(
        "for several weights along K", lambda weight, group_type: len(weight) > 1 and group_type == ALONG_K
    ),
    needs=[one_member, modes],
)
def operands(x: Specs, weight: Specs, group_type: int) -> bool:
    rank = 3 if len(weight) == 1 and group_type == ALONG_M else 2
    is_alike = {each.shape for each in weight} == {weight[0].shape} and (len(weight) == 1 or group_type == ALONG_M)
    return is_alike and x[0].rank == 2 and weight[0].rank == rank and weight[0].shape[-2] == x[0].shape[1]


@declare.rule(
    "for groups along M, x is not transposed, and either all weights are transposed or none is; for groups along K, "
    "only x is transposed, and there is no bias and no int8",
    declare.unchecked_if("for an x with an axis of 1", lambda x: 1 in x[0].shape),
    needs=[operands],
)
def layout(x: Specs, weight: Specs, bias: Specs | None, group_type: int) -> bool:
    transposes = set(map(lies_transposed, weight))
    if group_type == ALONG_M:
        return not lies_transposed(x[0]) and len(transposes) == 1
    return lies_transposed(x[0]) and transposes == {False} and not bias and x[0].dtype != dtypes.INT8


@declare.rule(
    "weight is not empty; for groups along K, x is not empty; a float32 call has one weight",
    UNCHECKED,
    needs=[operands],
)
def weight_is_usual(x: Specs, weight: Specs, group_type: int) -> bool:
    is_empty = not weight[0].size or (group_type == ALONG_K and not x[0].size)
    return not is_empty and (len(weight) == 1 or x[0].dtype != dtypes.FLOAT32)


@declare.rule("the innermost axes of x and weight are 65535 or less in length", needs=[layout])
def innermost_length(x: Specs, weight: Specs) -> bool:
    return all(each.shape[-2 if lies_transposed(each) else -1] <= _LONGEST_INNERMOST for each in (x[0], weight[0]))


@declare.rule(
    "group_list is an int64 vector with an element for each weight; there are 1 to 1024 groups, and 128 members at "
    "most",
    declare.unchecked_if(
        "with one weight of one group, or in the first function and V2",
        lambda weight, older_function: weight[0].shape[:-2] == (1,) or older_function in WITH_INTEGERS,
    ),
    needs=[operands, weight_is_usual],
)
def group_count(weight: Specs, group_list: TensorSpec, group_type: int) -> bool:
    count = group_list.size if group_type == ALONG_K else len(weight) if len(weight) > 1 else weight[0].shape[0]
    is_few = 0 < count <= _MOST_GROUPS and len(weight) <= _MOST_MEMBERS
    return is_few and (group_list.dtype, group_list.shape) == (dtypes.INT64, (count,))


@declare.rule(
    "the groups cover the axis that is split, and none is negative; along K, none is empty",
    declare.unchecked_if(
        "except along M in the first function and V2",
        lambda older_function, group_type: older_function not in WITH_INTEGERS or group_type != ALONG_M,
    ),
    needs=[group_count],
)
def groups_cover(x: Specs, group_list: TensorSpec, group_type: int, group_list_type: int) -> bool:
    counts = counts_of(group_list.elements(), group_list_type)
    return bool(counts.min() >= (group_type == ALONG_K) and counts.sum() == x[0].shape[group_type == ALONG_K])


@declare.rule(
    "bias and scale have a row of N for each group, in as many members as weight; per_token_scale is one vector of M",
    declare.unchecked_if(
        "if one is empty",
        lambda bias, scale, per_token_scale: any(
            not each.size for members in (bias, scale, per_token_scale) for each in members or ()
        ),
    ),
    needs=[group_count, layout],
)
def row_shapes(x: Specs, weight: Specs, bias: Specs | None, scale: Specs | None, per_token_scale: Specs | None) -> bool:
    rows = [(*each.shape[:-2], each.shape[-1]) for each in weight]
    wanted = ((bias, rows), (scale, rows), (per_token_scale, [x[0].shape[:1]]))
    return all(not members or [each.shape for each in members] == shapes for members, shapes in wanted)


@declare.rule(
    "an older function has v5 true, no per_token_scale, and group_list_type 0; the first function has several weights",
    UNCHECKED,
)
def function_takes_arguments(
    weight: Specs, per_token_scale: Specs | None, group_list_type: int, older_function: Older, v5: bool
) -> bool:
    is_plain = v5 and not per_token_scale and group_list_type == CUMULATIVE
    return older_function == "none" or (is_plain and (older_function != "v1" or len(weight) > 1))


@declare.rule("V2 has 128 groups at most", needs=[group_count, function_takes_arguments])
def few_integers(group_list: TensorSpec, older_function: Older) -> bool:
    return older_function not in WITH_INTEGERS or group_list.size <= _MOST_MEMBERS


@declare.rule(
    "if a weight is in FRACTAL_NZ, all weights are, with blocks of 32 bytes, and the function is WeightNz",
    UNCHECKED,
    needs=[operands, dtype_combination],
)
def nz_function(weight: Specs, older_function: Older, v5: bool) -> bool:
    has_blocks = all(each.format == NZ and has_usual_blocks(each) for each in weight)
    return not is_nz(weight) or (has_blocks and v5 and older_function == "none")


@declare.rule(
    "weights in FRACTAL_NZ fill their blocks, are not float32, and have groups along M",
    declare.unchecked_if("if x is empty", lambda x: not x[0].size),
    needs=[nz_function, layout],
)
def nz_weight(weight: Specs, group_type: int) -> bool:
    first = weight[0]
    outer, inner = first.shape[-2:][:: -1 if lies_transposed(first) else 1]
    is_whole = outer % 16 == 0 and inner * first.dtype.bits % 256 == 0
    return not is_nz(weight) or (is_whole and first.dtype != dtypes.FLOAT32 and group_type == ALONG_M)


RULES = (
    *(unused, one_member, modes, dtype_combination, operands, layout, weight_is_usual, innermost_length),
    *(group_count, groups_cover, row_shapes),
    declare.no_private_format(["x", "bias", "scale", "per_token_scale", "group_list", "out"], UNCHECKED),
    *(function_takes_arguments, few_integers, nz_function, nz_weight),
    declare.no_private_format(["weight"], UNCHECKED).unless("it is FRACTAL_NZ", is_nz).but(name="weight_format"),
)
