"""DynamicMxQuant: quantise blocks along an axis of `x` to float8 or float4, each by a power of two of its own."""

import math
from statistics import NormalDist

import numpy as np

from opgold import declare
from opgold.declare import TILING, Array, DType, MaskedResult, Range, Shape, Tensor, TensorSpec, dtypes, shapes, torch

from . import _mx, _quantized, _versions

BLOCK, LARGEST_BLOCK = 32, 1024
ALGORITHMS = {dtypes.FLOAT4_E2M1: (0, 2), dtypes.FLOAT4_E1M2: (0,)} | dict.fromkeys(_mx.FLOAT8S, (0, 1))
_BY_BITS = (6, 7)  # the limits for which the kernel adds to the bits of a bfloat16, in place of a division
_HEAD = "aclTensor *x, int64_t axis, char *roundModeOptional, int64_t dstType, int64_t blocksize, int64_t scaleAlg"
_TAIL = "aclTensor *yOut, aclTensor *mxscaleOut"


@declare.rule("blocksize is a multiple of 32 up to 1024; for float32, and for scale_alg 2, it is 32", TILING)
def blocksize_range(x: TensorSpec, blocksize: int, scale_alg: int) -> bool:
    most = BLOCK if x.dtype == dtypes.FLOAT32 or scale_alg == 2 else LARGEST_BLOCK
    return blocksize in range(BLOCK, most + 1, BLOCK)


@declare.rule("the last axis of x is even for float4", TILING)
def even_last_axis(x: TensorSpec, dst_type: DType) -> bool:
    return dst_type not in dtypes.FLOAT4S or not x.rank or x.shape[-1] % 2 == 0


@declare.rule("a float32 x has 32 or more elements along axis", TILING, needs=["axis_range"])
def float32_fills_a_block(x: TensorSpec, axis: int) -> bool:
    return x.dtype != dtypes.FLOAT32 or x.shape[axis] >= BLOCK


@declare.rule("round_mode is rint, or for float4 also round or floor", TILING)
def round_mode_range(round_mode: str, dst_type: DType) -> bool:
    return round_mode in (["rint"] if dst_type in _mx.FLOAT8S else _mx.ROUNDINGS)


@declare.rule("scale_alg is 0; or 1 for float8, or 2 for float4_e2m1", TILING, needs=["dst_type_dtype"])
def scale_alg_range(scale_alg: int, dst_type: DType) -> bool:
    return any(scale_alg in choices for dtype, choices in ALGORITHMS.items() if dtype == dst_type)


@declare.rule("dst_type_max is 0, or in [6, 12]", TILING)
def dst_type_max_range(dst_type_max: float) -> bool:
    limit = _quantized.as_float(dst_type_max)
    return not (limit < 0 or 0 < limit < 6 or limit > 12)


@declare.rule("max_low_bound is 0, or for scale_alg 1 not negative", TILING)
def max_low_bound_range(max_low_bound: float, scale_alg: int) -> bool:
    return not _quantized.as_float(max_low_bound) < 0 and (scale_alg == 1 or _quantized.as_float(max_low_bound) == 0)


def limits_are_plain(dst_type_max: float, max_low_bound: float, scale_alg: int) -> bool:
    """dynamic_mx_quant_tiling_arch35.cpp does not reject NaN and Inf, and compares with 0 within a tolerance."""
    is_nearly_zero = scale_alg != 1 and 0 < abs(max_low_bound) < 1e-5
    return math.isfinite(_quantized.as_float(dst_type_max + max_low_bound)) and not is_nearly_zero


def _scale_shape(x: TensorSpec, axis: int, blocksize: int) -> Shape:
    """Two neighbouring blocks have their scales side by side, on a new last axis."""
    return *shapes.with_length(x.shape, axis, -(-x.shape[axis] // (2 * max(blocksize, 1)))), 2


def _limit(dst_type: DType, scale_alg: int, dst_type_max: float) -> float:
    """What the largest magnitude of a block may become."""
    if scale_alg == 0:
        return 2.0 ** (_mx.greatest_exponent(dst_type) + 1)
    return (scale_alg == 2 and _quantized.as_float(dst_type_max)) or _quantized.largest(dst_type)


def _right_codes(peaks: Array, limit: float, scale_alg: int, max_low_bound: float) -> tuple[Array, ...]:
    """The codes that the documents give, and those below and above that a kernel's own rounding can reach."""
    if scale_alg == 0:
        return (_mx.codes_of(peaks * (2 / limit), rounds_up=False),) * 3
    scales = np.maximum(peaks, _quantized.as_float(max_low_bound)) / limit
    is_subnormal = scales < dtypes.FLOAT32.smallest_normal
    doubt = 2.0**-21 * (is_subnormal | (scale_alg == 2 and limit not in _BY_BITS))
    low = np.where((peaks == 0) | (is_subnormal & (scale_alg == 2)), 0, scales * (1 - doubt))
    if scale_alg == 2 and limit in _BY_BITS:
        gap = dtypes.BFLOAT16.ulp(peaks)
        low = np.minimum(low, np.floor(peaks / gap) * gap / limit)
    return tuple(_mx.codes_of(each, rounds_up=True) for each in (scales, low, scales * (1 + doubt)))


@declare.operator(
    aclnn=[
        _versions.function(
            "v1",
            f"aclnnDynamicMxQuant({_HEAD}, {_TAIL})",
            given={"dst_type_max": 0.0, "max_low_bound": 0.0},
            generated=True,
        ),
        _versions.function(
            "v2",
            f"aclnnDynamicMxQuantV2({_HEAD}, double dstTypeMax, {_TAIL})",
            given={"max_low_bound": 0.0},
            generated=True,
        ),
        _versions.function(
            "v3", f"aclnnDynamicMxQuantV3({_HEAD}, double dstTypeMax, double maxLowBound, {_TAIL})", generated=True
        ),
    ],
    graph=declare.NameMap(
        "dynamic_mx_quant", implies={"version": "v1"}, node=declare.Node(attribute_types=_quantized.DST_TYPE_AS_CODE)
    ),
    inputs={"x": declare.tensor("*outer length@axis *inner", declare.on_950(*dtypes.FLOATS), wrong_shape=TILING)},
    outputs={
        "y": declare.tensor(lambda x: x.shape, like="dst_type", wrong_shape=TILING),
        "mxscale": declare.tensor(
            _scale_shape, dtypes.FLOAT8_E8M0, needs=["axis_range", blocksize_range], wrong_shape=TILING
        ),
    },
    attributes=[_versions.attribute("v1", "v3")],
    rules=[
        declare.rank_at_most(["x"], 7, TILING),
        declare.dtype_supported("dst_type", declare.on_950(*ALGORITHMS)),
        declare.format_in(["x", "y", "mxscale"], declare.LIKE_ND),
        even_last_axis,
        blocksize_range,
        float32_fills_a_block,
        round_mode_range,
        scale_alg_range,
        dst_type_max_range,
        max_low_bound_range,
    ],
    accuracy="exact",
    skips_empty=True,
    well_defined=[limits_are_plain, declare.contiguous_outputs("y", "mxscale")],
    notes=(
        "Both outputs are compared bit for bit, except that a zero may have either sign. An odd number of blocks is "
        "padded with the scale code 0.",
        "A block with a NaN or an infinity has the scale NaN, and its elements are unjudged. With the smallest scale, "
        "2^-127, the kernel gives zeros and the documents do not; both results pass.",
        "With `scale_alg` 2, the kernel rounds the largest magnitude to bfloat16, or multiplies it by a reciprocal. "
        "Where that can change the scale, both scales pass, and `y` must match the scale that the kernel returns. "
        "Both scales also pass for a block of zeros under `max_low_bound`: the documents raise its scale, but the "
        "kernel does not.",
        "Upstream's golden.py ignores `scale_alg` 2 and `max_low_bound`. It computes logarithms in float32, so a "
        "value just below a power of two can get the next scale.",
        _versions.NOTE,
    ),
)
def dynamic_mx_quant(
    x: Tensor,
    mxscale: TensorSpec,
    actual_mxscale: Tensor | None,
    axis: int = -1,
    round_mode: str = "rint",
    dst_type: DType = dtypes.FLOAT4_E2M1,
    blocksize: int = BLOCK,
    scale_alg: int = 0,
    dst_type_max: float = 0.0,
    max_low_bound: float = 0.0,
) -> tuple[MaskedResult, Array]:
    axis %= len(x.shape)
    values, limit = np.moveaxis(x.wide(), axis, -1), _limit(dst_type, scale_alg, dst_type_max)
    codes, *others = _right_codes(_mx.peaks(values, blocksize), limit, scale_alg, max_low_bound)
    outer, count = codes.shape[:-1], codes.shape[-1]
    if actual_mxscale is not None:
        actual = np.moveaxis(actual_mxscale.data, axis, -2).reshape(*outer, -1)[..., :count]
        codes = np.where((actual == others[0]) | (actual == others[1]), actual, codes)
    found = _mx.elements(values, codes, blocksize, dst_type, _mx.ROUNDINGS[round_mode])
    assert found.alternative is not None
    y, undefined, other = (
        np.ascontiguousarray(np.moveaxis(each, -1, axis))
        for each in (found.elements, found.undefined, found.alternative)
    )
    pairs = np.pad(codes, [(0, 0)] * len(outer) + [(0, count % 2)]).reshape(*outer, -1, 2)
    return MaskedResult(y, undefined, alternative=other), np.ascontiguousarray(np.moveaxis(pairs, -2, axis))


@dynamic_mx_quant.in_torch
def _in_torch(
    x: "torch.Tensor",
    axis: int,
    round_mode: str,
    dst_type: DType,
    blocksize: int,
    scale_alg: int,
    dst_type_max: float,
    max_low_bound: float,
) -> tuple["torch.Tensor", ...]:
    axis, length = axis % x.ndim, x.shape[axis]
    rows, size = x.float().movedim(axis, -1), min(blocksize, length)
    blocks = torch.nn.functional.pad(rows, (0, -length % size)).reshape(*rows.shape[:-1], -1, size)
    peak = blocks.abs().amax(-1)
    if scale_alg == 0:
        codes = ((peak.view(torch.int32) >> 23) - _mx.greatest_exponent(dst_type)).clamp(min=0)
    else:
        bits = (peak.clamp(min=max_low_bound) / _limit(dst_type, scale_alg, dst_type_max)).view(torch.int32)
        codes = torch.where(bits <= 1 << 22, 0, (bits + 0x7FFFFF) >> 23)
    codes = torch.where(peak.isfinite(), codes, _mx.NAN_CODE)
    scaled = (blocks * torch.exp2(_mx.BIAS - codes.double()).float()[..., None]).flatten(-2)[..., :length]
    pairs = torch.nn.functional.pad(codes, (0, codes.shape[-1] % 2)).reshape(*codes.shape[:-1], -1, 2).movedim(-2, axis)
    scales = torch.exp2(pairs.double() - _mx.BIAS).float().masked_fill(pairs == _mx.NAN_CODE, math.nan)
    return _quantized.in_torch(scaled, dst_type, _mx.ROUNDINGS[round_mode]).movedim(-1, axis), scales


@dynamic_mx_quant.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    dst_type: DType,
    blocksize: int,
    scale_alg: int,
    dst_type_max: float,
) -> declare.Arguments:
    """
    Without a `range`, half of the blocks of x are below a value at which the scale changes, so that neighbouring blocks
    have different scales.
    """
    limit = _limit(dst_type, scale_alg, dst_type_max) if dst_type in ALGORITHMS else 1
    step = 4 * math.frexp(limit)[0] if 0 < limit < math.inf else 2
    median_peak = NormalDist().inv_cdf((1 + 0.5 ** (1 / min(max(blocksize, BLOCK), LARGEST_BLOCK))) / 2)
    return {"x": _quantized.activations(dtype, shape, range, round(step / median_peak, 3))}


HISTORY = [
    declare.added_function("9.2.0-beta.1", "aclnnDynamicMxQuantV3"),
    declare.added_function("9.1.0", "aclnnDynamicMxQuantV2"),
    declare.added_dtypes("9.1.0", "x", dtypes.FLOAT32),
]
