"""The contract of aclnnWeightQuantBatchMatmulV2 and its relatives."""

from opgold import declare
from opgold.declare import INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, TensorSpec, dtypes, socs

from ._declaration import lies_transposed

NZ = "FRACTAL_NZ"
MX_GROUP, C0_OF_4_BITS = 32, 16
_INTEGERS, _FLOAT8S, _FLOAT4 = (dtypes.INT8, dtypes.INT4), (dtypes.FLOAT8_E4M3FN, dtypes.HIFLOAT8), dtypes.FLOAT4_E2M1
_WEIGHTS = {**dict.fromkeys(socs.A2_A3, _INTEGERS), socs.ASCEND950: (*_INTEGERS, *_FLOAT8S, _FLOAT4)}
_FLOAT4_GROUPS = (32, 64, 128, 256)
_LONGEST = 65535
_SHAPES = ["x_shape", "weight_shape"]


def _of_quantized_result(soc: str) -> ErrorStatus:
    """161001 on ascend950. The other SoCs then quantise the result, which is not covered."""
    return NULL_POINTER if soc == socs.ASCEND950 else UNCHECKED


@declare.rule("quant_scale and quant_offset are null", _of_quantized_result)
def result_not_quantized(quant_scale: TensorSpec | None, quant_offset: TensorSpec | None) -> bool:
    return not (quant_scale or quant_offset)


def _is_another_mode(antiquant_scale: TensorSpec, soc: str) -> bool:
    others = (dtypes.FLOAT8_E8M0,) if soc == socs.ASCEND950 else (dtypes.UINT64, dtypes.INT64)
    return antiquant_scale.dtype in others


@declare.rule(
    "antiquant_scale has the dtype of x, or float8_e8m0 for a float4 weight",
    declare.unchecked_if("for float8_e8m0 on ascend950, or elsewhere for packed scales", _is_another_mode),
    needs=["dtype", "weight_dtype"],
)
def antiquant_scale_dtype(x: TensorSpec, weight: TensorSpec, antiquant_scale: TensorSpec) -> bool:
    return antiquant_scale.dtype == x.dtype or (antiquant_scale.dtype, weight.dtype) == (dtypes.FLOAT8_E8M0, _FLOAT4)


@declare.rule(
    "only an integer weight has antiquant_offset, with the dtype and shape of its scale", needs=["weight_dtype"]
)
def offset_like_scale(weight: TensorSpec, antiquant_scale: TensorSpec, antiquant_offset: TensorSpec) -> bool:
    is_alike = (antiquant_offset.dtype, antiquant_offset.shape) == (antiquant_scale.dtype, antiquant_scale.shape)
    return is_alike and weight.dtype in _INTEGERS


@declare.rule(
    "bias has the dtype of x; with a bfloat16 x and an integer weight, bias is float32; on ascend950 it may then have "
    "either dtype, unless an int8 weight is NZ",
    needs=["dtype", "weight_dtype"],
)
def bias_dtype(x: TensorSpec, weight: TensorSpec, bias: TensorSpec, soc: str) -> bool:
    if x.dtype == dtypes.FLOAT16 or weight.dtype not in _INTEGERS:
        return bias.dtype == x.dtype
    takes_both = soc == socs.ASCEND950 and (weight.dtype, weight.format) != (dtypes.INT8, NZ)
    return bias.dtype == dtypes.FLOAT32 or (takes_both and bias.dtype == x.dtype)


@declare.rule("bias has the shape (N,) or (1, N)", declare.unchecked_if_empty("bias"), needs=_SHAPES)
def bias_shape(weight: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape in (weight.shape[1:], (1, weight.shape[1]))


@declare.rule("M, K and N are 1 or more", needs=_SHAPES)
def not_empty(x: TensorSpec, weight: TensorSpec) -> bool:
    return bool(x.size and weight.size)


@declare.rule(
    "K and N are 65535 at most, and so is M if x is transposed; on ascend950, this applies only to int8 in FRACTAL_NZ",
    needs=_SHAPES,
)
def lengths_fit(x: TensorSpec, weight: TensorSpec, soc: str) -> bool:
    is_limited = soc != socs.ASCEND950 or (weight.dtype, weight.format) == (dtypes.INT8, NZ)
    return not is_limited or max(*weight.shape, x.shape[0] * lies_transposed(x)) <= _LONGEST


@declare.rule("antiquant_group_size is 0, or a multiple of 32 below K", needs=[not_empty])
def group_size(x: TensorSpec, antiquant_group_size: int) -> bool:
    return 0 <= antiquant_group_size < x.shape[1] and antiquant_group_size % MX_GROUP == 0


@declare.rule("antiquant_scale has one element, N elements, or a row of N for each group", needs=[group_size])
def scale_shape(weight: TensorSpec, antiquant_scale: TensorSpec, antiquant_group_size: int) -> bool:
    terms, columns = weight.shape
    if antiquant_group_size:
        return antiquant_scale.shape == (-(-terms // antiquant_group_size), columns)
    return antiquant_scale.shape in ((1,), (1, 1), (columns,), (1, columns))


@declare.rule(
    "8-bit floats have a scale for each column; float4 has a scale for each group of 32, or in FRACTAL_NZ a 16-bit "
    "scale for each group of 32, 64, 128 or 256",
    declare.unchecked_if(
        "for 16-bit scales of groups of float4",
        lambda weight, antiquant_scale, antiquant_group_size: (
            (weight.dtype, antiquant_scale.dtype.bits) == (_FLOAT4, 16) and antiquant_group_size
        ),
    ),
    needs=[scale_shape, antiquant_scale_dtype],
    socs=[socs.ASCEND950],
)
def scales_suit_weight(weight: TensorSpec, antiquant_scale: TensorSpec, antiquant_group_size: int) -> bool:
    if weight.dtype in _FLOAT8S:
        return not antiquant_group_size and antiquant_scale.size == weight.shape[1]
    if antiquant_scale.dtype == dtypes.FLOAT8_E8M0:
        return antiquant_group_size == MX_GROUP
    return weight.dtype != _FLOAT4 or (weight.format == NZ and antiquant_group_size in _FLOAT4_GROUPS)


@declare.rule("the innermost axis of a 4-bit weight is even", declare.EARLY_OR_LATE, needs=[*_SHAPES, "weight_dtype"])
def whole_bytes(weight: TensorSpec) -> bool:
    return weight.dtype.bits != 4 or weight.shape[0 if lies_transposed(weight) else 1] % 2 == 0


def _is_contiguous(spec: TensorSpec) -> bool:
    axes = zip(spec.shape, spec.layout.strides, declare.row_major_strides(spec.shape), strict=True)
    return not spec.size or all(length == 1 or stride == usual for length, stride, usual in axes)


@declare.rule(
    "weight is contiguous or transposed; before ascend950, the same applies to x; on ascend950, x, bias and y are "
    "contiguous",
    needs=_SHAPES,
)
def contiguous(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec, soc: str) -> bool:
    takes_x = soc != socs.ASCEND950 if lies_transposed(x) else _is_contiguous(x)
    takes_weight = lies_transposed(weight) or _is_contiguous(weight)
    return takes_x and takes_weight and _is_contiguous(y) and (not bias or _is_contiguous(bias))


@declare.rule(
    "antiquant_scale and antiquant_offset are contiguous; as matrices they are transposed if weight is transposed",
    declare.unchecked_if(
        "before ascend950, or for a vector",
        lambda antiquant_scale, soc: soc != socs.ASCEND950 or antiquant_scale.rank < 2,
    ),
    needs=[scale_shape, "weight_dtype"],
)
def scales_lie_as_weight(weight: TensorSpec, antiquant_scale: TensorSpec, antiquant_offset: TensorSpec | None) -> bool:
    def follows(spec: TensorSpec) -> bool:
        return (
            lies_transposed(spec)
            if lies_transposed(weight) and spec.rank == 2 and spec.size > 1
            else _is_contiguous(spec)
        )

    return follows(antiquant_scale) and (not antiquant_offset or follows(antiquant_offset))


@declare.rule("a weight in FRACTAL_NZ goes through the function Nz, and no other weight does", socs=[socs.ASCEND950])
def function_takes_format(weight: TensorSpec, function: str) -> bool:
    return (weight.format == NZ) == (function == "nz")


@declare.rule("only ascend950 has the function Nz, and only V3 has inner_precise", UNCHECKED)
def function_exists(function: str, inner_precise: int, soc: str) -> bool:
    return (function != "nz" or soc == socs.ASCEND950) and (function == "v3" or inner_precise == 0)


@declare.rule(
    "in FRACTAL_NZ, int8 has blocks of 32 and a scale for each of several columns; on ascend950, a 4-bit weight has "
    "blocks of 16, is not transposed, and has several scales",
    declare.unchecked_if(
        "before ascend950, or for other blocks, or for float4",
        lambda weight, soc: soc != socs.ASCEND950 or not _has_its_blocks(weight) or weight.dtype == _FLOAT4,
    ),
    needs=[scale_shape, "weight_dtype"],
)
def nz_weight(weight: TensorSpec, antiquant_scale: TensorSpec, antiquant_group_size: int, soc: str) -> bool:
    if weight.format != NZ:
        return True
    is_4_bit = weight.dtype.bits == 4 and soc == socs.ASCEND950 and not lies_transposed(weight)
    is_taken = is_4_bit or (weight.dtype == dtypes.INT8 and not antiquant_group_size)
    return is_taken and antiquant_scale.size > 1 and _has_its_blocks(weight)


def _has_its_blocks(weight: TensorSpec) -> bool:
    return bool(weight.blocks and weight.blocks.c0 == (C0_OF_4_BITS if weight.dtype.bits == 4 else 32))


@declare.rule("weight is in ND or FRACTAL_NZ", UNCHECKED)
def weight_format(weight: TensorSpec) -> bool:
    return weight.format in (declare.ND, NZ)


RULES = (
    declare.dtype_supported(
        "weight",
        _WEIGHTS,
        declare.unchecked_if(
            "for a dtype that contains packed elements",
            lambda weight: weight.dtype in (dtypes.INT32, dtypes.FLOAT32),
            INVALID,
        ),
    ),
    *(result_not_quantized, antiquant_scale_dtype, offset_like_scale, bias_dtype, bias_shape, not_empty, lengths_fit),
    *(group_size, scale_shape, scales_suit_weight, whole_bytes, contiguous, scales_lie_as_weight),
    *(function_takes_format, function_exists, nz_weight, weight_format),
    declare.between("inner_precise", 0, 1).but(needs=[function_exists]),
    declare.format_in(["antiquant_scale", "antiquant_offset"], [declare.ND]),
    declare.no_private_format(["x", "bias", "y"], UNCHECKED).but(name="plain_format"),
)
