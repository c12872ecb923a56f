"""The products of two batches of matrices, written with the rows outside the batch, as attention's heads are."""

from typing import Literal

from opgold import declare
from opgold.declare import (
    FLOATS,
    UNCHECKED,
    Arguments,
    BoundedArray,
    BoundedResult,
    Ints,
    Tensor,
    TensorSpec,
    cube,
    dtypes,
    socs,
    torch,
)

from . import _arithmetic, _declaration, _nz_weight, _scales
from ._nz_weight import HALVES, NZ

_PLAIN, _ROWS_FIRST, _TRANSPOSED = (0, 1, 2), (1, 0, 2), (0, 2, 1)
_TOO_LONG = 65536
_SHAPES = ["rank", "permutations"]
_PARAMETERS = (
    "(aclTensor *x1, aclTensor *x2, aclTensor *bias, aclTensor *scale, aclIntArray *permX1, aclIntArray *permX2, "
    "aclIntArray *permY, int8_t cubeMathType, int32_t batchSplitFactor, aclTensor *out)"
)


def _lengths(x1: TensorSpec, x2: TensorSpec, perm_x1: Ints, perm_x2: Ints) -> tuple[int, int, int, int]:
    """The batch, M, K and N."""
    return x1.shape[perm_x1[0]], x1.shape[perm_x1[1]], x1.shape[2], x2.shape[perm_x2[2]]


@declare.rule("perm_x1 is (0, 1, 2) or (1, 0, 2), perm_x2 (0, 1, 2) or (0, 2, 1), and perm_y (1, 0, 2)")
def permutations(perm_x1: Ints, perm_x2: Ints, perm_y: Ints) -> bool:
    return perm_x1 in (_PLAIN, _ROWS_FIRST) and perm_x2 in (_PLAIN, _TRANSPOSED) and perm_y == _ROWS_FIRST


@declare.rule("x1 and x2 agree in K, and neither is empty", needs=_SHAPES)
def inner_lengths(x1: TensorSpec, x2: TensorSpec, perm_x2: Ints) -> bool:
    return x1.shape[2] == x2.shape[perm_x2[1]] and bool(x1.size and x2.size)


@declare.rule("x1 and x2 have the same batch size", UNCHECKED, needs=[inner_lengths])
def one_batch(x1: TensorSpec, x2: TensorSpec, perm_x1: Ints) -> bool:
    return x1.shape[perm_x1[0]] == x2.shape[0]


@declare.rule("batch_split_factor divides the batch; with a scale it is 1", needs=[one_batch])
def split(x2: TensorSpec, scale: TensorSpec | None, batch_split_factor: int) -> bool:
    return batch_split_factor == 1 or (not scale and batch_split_factor > 0 and x2.shape[0] % batch_split_factor == 0)


@declare.rule(
    "a scale is packed in 64 bits, has an element for each column of each batch, and goes with float16",
    needs=[one_batch, "dtype"],
)
def scale_fits(x1: TensorSpec, x2: TensorSpec, scale: TensorSpec, perm_x2: Ints) -> bool:
    return (
        scale.dtype in _scales.PACKED
        and x1.dtype == dtypes.FLOAT16
        and scale.shape == (x2.shape[0] * x2.shape[perm_x2[2]],)
    )


@declare.rule(
    "the batch, N and a scale are shorter than 65536, and so is K if x1 is not permuted; if x2 is transposed, or x1 "
    "has its rows first and batch * K is 65536 or more, then x1 has its rows first, and there is no scale and no split",
    needs=[split],
    socs=socs.A2_A3,
)
def limits(
    x1: TensorSpec, x2: TensorSpec, scale: TensorSpec | None, perm_x1: Ints, perm_x2: Ints, batch_split_factor: int
) -> bool:
    batch, _, k, n = _lengths(x1, x2, perm_x1, perm_x2)
    is_einsum = perm_x2 == _TRANSPOSED or (batch * k if perm_x1 == _ROWS_FIRST else k) >= _TOO_LONG
    is_plain = perm_x1 == _ROWS_FIRST and not scale and batch_split_factor == 1
    return max(batch, n, scale.size if scale else 0) < _TOO_LONG and (is_plain or not is_einsum)


@declare.rule("bias is null")
def no_bias(bias: TensorSpec | None) -> bool:
    return bias is None


@declare.rule(
    "out is int8 with a scale, and otherwise a float",
    declare.unchecked_if("among int8 and the floats", lambda out: out.dtype in (*FLOATS, dtypes.INT8)),
    needs=["dtype"],
)
def out_dtype(scale: TensorSpec | None, out: TensorSpec) -> bool:
    return out.dtype == dtypes.INT8 if scale else out.dtype in FLOATS


def _is_nz(x2: TensorSpec | None) -> bool:
    return bool(x2 and x2.format == NZ)


@declare.rule(
    "with x2 in FRACTAL_NZ, the operands have 16 bits, out is not float32, and neither K nor N is 1; before ascend950, "
    "out has the dtype of x1",
    needs=["rank", "x2_dtype", out_dtype],
)
def nz_weight(x1: TensorSpec, x2: TensorSpec, out: TensorSpec, soc: str) -> bool:
    takes_out = out.dtype != dtypes.FLOAT32 if soc == socs.ASCEND950 else out.dtype == x1.dtype
    return not _is_nz(x2) or (x1.dtype in HALVES and takes_out and 1 not in x2.shape[1:])


@declare.rule(
    "an x2 in FRACTAL_NZ has blocks of 32 bytes and is not a transposed view; before ascend950 it needs x1 with its "
    "rows first, which are shorter than 65536, an x2 that is not permuted, and no split",
    UNCHECKED,
    needs=[nz_weight, "permutations"],
)
def x2_layout(x2: TensorSpec, perm_x1: Ints, perm_x2: Ints, batch_split_factor: int, soc: str) -> bool:
    is_usual = (perm_x1, perm_x2, batch_split_factor) == (_ROWS_FIRST, _PLAIN, 1)
    is_tiled = soc == socs.ASCEND950 or (is_usual and x2.shape[0] * x2.shape[1] < _TOO_LONG)
    is_laid_out = _nz_weight.has_usual_blocks(x2) and not _declaration.lies_transposed(x2)
    return not _is_nz(x2) or (is_tiled and is_laid_out)


def _infer(
    x1: TensorSpec, x2: TensorSpec, scale: TensorSpec | None, perm_x1: Ints, perm_x2: Ints, batch_split_factor: int
) -> TensorSpec:
    batch, m, _, n = _lengths(x1, x2, perm_x1, perm_x2)
    if scale:
        return TensorSpec(dtypes.INT8, (m, 1, batch * n))
    return TensorSpec(
        x1.dtype, (m, batch, n) if batch_split_factor == 1 else (batch_split_factor, m, batch * n // batch_split_factor)
    )


def _of_scale(x1: TensorSpec, scale: TensorSpec) -> declare.fills.Fill:
    return _scales.suited_to(scale.dtype, _scales.size_of_sums(dtypes.FLOAT16, dtypes.FLOAT16, (1, *x1.shape)[-1]))


def _read(
    scale: TensorSpec | None,
    perm_x1: Ints = _PLAIN,
    perm_x2: Ints = _PLAIN,
    perm_y: Ints = _ROWS_FIRST,
    enable_hf32: bool = False,
    batch_split_factor: int = 1,
) -> Arguments:
    perms = {"perm_x1": perm_x1, "perm_x2": perm_x2, "perm_y": perm_y, "batch_split_factor": batch_split_factor}
    return {**perms, "cube_math_type": cube.USE_HF32 * enable_hf32, **_scales.with_real_scales(scale=scale)}


def _write(
    x1: TensorSpec,
    out: TensorSpec,
    perm_x1: Ints,
    perm_x2: Ints,
    perm_y: Ints,
    cube_math_type: int,
    batch_split_factor: int,
) -> Arguments:
    if out.dtype not in (x1.dtype, dtypes.INT8):
        raise declare.NotCoveredError("the API casts the result after the kernel")
    perms = {"perm_x1": perm_x1, "perm_x2": perm_x2, "perm_y": perm_y}
    return {**perms, "enable_hf32": cube_math_type == cube.USE_HF32, "batch_split_factor": batch_split_factor}


@declare.operator(
    aclnn=[
        declare.aclnn(f"aclnnTransposeBatchMatMul{_PARAMETERS}", when=lambda x2: not _is_nz(x2)),
        declare.aclnn(f"aclnnTransposeBatchMatMulWeightNz{_PARAMETERS}"),
    ],
    graph=declare.Kernel(
        "transpose_batch_mat_mul",
        {name: name for name in ("x1", "x2", "bias", "scale")},
        _read,
        _write,
        node=declare.Node("y"),
    ),
    inputs={
        "x1": declare.tensor(dtypes=dict.fromkeys(socs.FROM_A2, FLOATS)),
        "x2": declare.tensor(like="x1"),
        "bias": declare.tensor(optional=True),
        "scale": declare.tensor(optional=True, fill=_of_scale),
    },
    outputs={"out": declare.tensor(_infer, needs=[split], wrong_shape=UNCHECKED)},
    rules=[
        declare.one_rank(["x1", "x2"], [3]),
        *(permutations, inner_lengths, one_batch, split, scale_fits, limits, no_bias, out_dtype),
        _declaration.math_type_rule(),
        declare.no_private_format(["x1", "scale", "out"], _declaration.refused_in_nz(["x1", "out"])),
        *(nz_weight, x2_layout),
        declare.no_private_format(["x2"], UNCHECKED).unless("it is FRACTAL_NZ", _is_nz).but(name="x2_format"),
    ],
    accuracy="sum",
    no_factors=["perm_x1", "perm_x2", "perm_y"],
    work=_declaration.work_of("x1", "x2"),
    well_defined=[_declaration.narrowing_of("x1", "x2")],
    notes=(
        "The result is (M, batch, N). `batch_split_factor` cuts the batch into that number of parts, each (M, its "
        "batches by N).",
        "Products are added in float32, and rounded to the dtype of `x1` before they are cast to the dtype of `out`. "
        "Only `cube_math_type` 3 changes anything: it computes float32 products in HF32.",
        "`scale` is packed as in quant_matmul, and gives an int8 result of the shape (M, 1, batch by N). Upstream's "
        "golden multiplies by the 64-bit integer itself, so it differs.",
        "An `x2` in FRACTAL_NZ goes through aclnnTransposeBatchMatMulWeightNz.",
    ),
)
def transpose_batch_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor | None,
    out: TensorSpec,
    perm_x1: Ints = _PLAIN,
    perm_x2: Ints = _PLAIN,
    perm_y: Ints = _ROWS_FIRST,
    cube_math_type: int = cube.KEEP_DTYPE,
    batch_split_factor: int = 1,
) -> BoundedArray | BoundedResult:
    hf32 = x1.dtype == dtypes.FLOAT32 and cube_math_type == cube.USE_HF32
    sums = declare.matmul(declare.bounded(x1).transpose(perm_x1), declare.bounded(x2).transpose(perm_x2), hf32=hf32)
    sums = sums.reshape(batch_split_factor, -1, *sums.shape[1:]).swapaxes(1, 2).reshape(out.shape)
    return _scales.requantized(sums, scale) if scale else _arithmetic.delivered(sums, declare.float_of(x1.dtype), out)


@transpose_batch_matmul.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    scale: "torch.Tensor | None",
    out: TensorSpec,
    perm_x1: Ints,
    perm_x2: Ints,
    cube_math_type: int,
    batch_split_factor: int,
    dtypes: Arguments,
    soc: str,
) -> "torch.Tensor":
    unit = cube.CubeMath(dtypes["x1"], hf32=x1.dtype == torch.float32 and cube_math_type == cube.USE_HF32)
    left, right = cube.torch_operand(x1, unit, soc).permute(perm_x1), cube.torch_operand(x2, unit, soc).permute(perm_x2)
    parts = torch.einsum("bmk,bkn->mbn", left, right).chunk(batch_split_factor, 1)
    total = torch.stack(parts).reshape(out.shape)
    return cube.torch_result(total, unit) if scale is None else _scales.torch_requantized(total, scale)


@transpose_batch_matmul.factors
def _(
    dtype: declare.DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    columns: declare.Count = 4,
    x1_order: Literal["batch_first", "rows_first"] = "rows_first",
    x2_storage: Literal["plain", "transposed"] = "plain",
    scale: declare.Flag = False,
    out_dtype: declare.DTypeName | None = None,
    x2_format: Literal["ND", "FRACTAL_NZ"] = "ND",
) -> Arguments:
    """`shape` is the batch, M and K, and `columns` is N. The order and the storage give the permutations."""
    perm_x1, perm_x2 = (
        _ROWS_FIRST if x1_order == "rows_first" else _PLAIN,
        _TRANSPOSED if x2_storage == "transposed" else _PLAIN,
    )
    batch, _, terms = (1, 1, 1, *shape)[-3:]
    of_x1 = tuple(shape[axis] for axis in perm_x1) if len(shape) == 3 else shape
    x2 = declare.random_tensor(dtype, tuple((batch, terms, columns)[axis] for axis in perm_x2), range, FLOATS)
    return {
        "x1": declare.random_tensor(dtype, of_x1, range, FLOATS),
        "x2": x2.but(format=x2_format),
        "scale": TensorSpec(dtypes.UINT64, (batch * columns,)) if scale else None,
        "perm_x1": perm_x1,
        "perm_x2": perm_x2,
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


HISTORY = [declare.added_function("9.1.0", "aclnnTransposeBatchMatMulWeightNz"), declare.rewritten_checks("9.1.0")]
