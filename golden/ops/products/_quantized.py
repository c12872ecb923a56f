"""The declaration of one mode of aclnnQuantMatmulV5 and its relatives, each of which is an operator."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

from opgold import declare
from opgold.declare import (
    INVALID,
    Arguments,
    Array,
    Attribute,
    BoundedArray,
    BoundedResult,
    Count,
    DType,
    DTypeName,
    ErrorStatus,
    Prototype,
    Rank,
    Rule,
    Shape,
    Tensor,
    TensorSpec,
    by_name,
    dtypes,
    fills,
    shapes,
    torch,
)

from . import _arithmetic, _quant_rules, _scales
from ._declaration import as_view, output_fractals
from ._quant_calls import NZ, Call, Combination, Function, Mode, in_order, mode_of, of_call
from ._quant_rules import ScaleShapes, Status

# A flagged operand is described as it is stored, with its flag set. A view has the strides of a transpose, and no flag.
Storage = Literal["plain", "flagged", "view"]
Batches = Literal["alike", "by_matrix", "matrix_by", "crossed"]
Bias = Literal["none", "vector", "batched"]

_OF_V5 = (
    "(aclTensor *x1, aclTensor *x2, aclTensor *x1Scale, aclTensor *x2Scale, aclTensor *yScale, aclTensor *x1Offset, "
    "aclTensor *x2Offset, aclTensor *yOffset, aclTensor *bias, bool transposeX1, bool transposeX2, int64_t groupSize, "
    "aclTensor *out)"
)
NOTES = (
    "The operands are described as they are stored, and `transpose_x1` and `transpose_x2` swap their last two axes. A "
    "transposed view inverts the flag that the kernel gets, and the rules refer to the kernel's flag.",
    "`function` chooses the aclnn function. By default it is V5, or WeightNz for `x2` in FRACTAL_NZ.",
    "The other modes of these functions are operators of their own, whose names start with `quant_matmul`. No error "
    "status is expected for a call that the device would read as another mode, or that ascend950 treats as empty.",
    "ascend310p is not covered.",
    "A result that overflows a 16-bit dtype may be infinite or the largest value.",
)


def quantized(
    mode: Mode,
    *,
    table: Mapping[str, Sequence[DType]],
    combinations: Sequence[Combination],
    scale_shapes: ScaleShapes,
    scales_text: str,
    factors: Callable[..., Arguments],
    rules: Sequence[Rule],
    notes: Sequence[str],
    dtypes_status: Status = INVALID,
    scales_status: Status = INVALID,
    scale_axes: Sequence[int] | None = None,
    older_functions: Sequence[Prototype] = (),
    well_defined: Sequence[Callable[..., bool]] = (),
    reserved: Rule = _quant_rules.reserved,
    dtype_status: ErrorStatus | Callable[..., ErrorStatus] = _quant_rules.dtype_status,
    **more: Any,
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    """
    As `declare.operator`. `factors` gives the scales and the rest; it may name `call`, which has the operands.

    `scale_axes` is the order of axes that transposes a scale, where scales are transposed with their operands.
    """

    def serves(
        x1: TensorSpec | None, x2: TensorSpec | None, x1Scale: TensorSpec | None, x2Scale: TensorSpec | None
    ) -> bool:
        return mode_of(x1, x2, x1Scale, x2Scale) is mode

    def read(x2Scale: TensorSpec | None, yScale: TensorSpec | None, x2Offset: TensorSpec | None) -> Arguments:
        return _scales.with_real_scales(x2_scale=x2Scale, y_scale=yScale, x2_offset=x2Offset)

    functions = {"v5": "aclnnQuantMatmulV5", "weight_nz": "aclnnQuantMatmulWeightNz"}
    takes_nz = any(rule.name == "nz_weight" for rule in rules)
    of_format = _quant_rules.function_takes_format if takes_nz else _quant_rules.x2_not_nz
    if not takes_nz:
        del functions["weight_nz"]
    apis = [
        declare.aclnn(name + _OF_V5, given={"function": key}, serves=serves, read=read)
        for key, name in functions.items()
    ]
    apis += older_functions
    names: Any = Literal[tuple(api.options["given"]["function"] for api in apis)]

    def usual_function(x2: TensorSpec) -> Function:
        return "weight_nz" if x2.format == NZ and "weight_nz" in functions else "v5"

    common = _quant_rules.common_rules(combinations, dtypes_status, scale_shapes, scales_text, scales_status)
    packs = {dtypes.INT32: dtypes.INT4}
    return declare.operator(
        inputs={
            "x1": declare.tensor(dtypes=table, packs=packs),
            "x2": declare.tensor(packs=packs),
            "x1_scale": declare.tensor(optional=True, fill=_of_x1_scale),
            "x2_scale": declare.tensor(fill=_of_x2_scale),
            "y_scale": declare.tensor(optional=True, fill=_of_y_scale),
            "x1_offset": declare.tensor(optional=True),
            "x2_offset": declare.tensor(optional=True, fill=_of_x2_offset),
            "y_offset": declare.tensor(optional=True),
            "bias": declare.tensor(optional=True),
        },
        outputs={"out": declare.tensor(infer, needs=["batches_broadcast"], checks_dtype=False)},
        aclnn=apis,
        attributes=[
            Attribute("transpose_x1", declare.Flag, False),
            Attribute("transpose_x2", declare.Flag, False),
            Attribute("group_size", declare.Int, 0),
            Attribute("function", names, derive=usual_function),
        ],
        rules=[_quant_rules.only_checked_in(mode, rule) for rule in (reserved, *common, of_format, *rules)],
        dtype_status=dtype_status,
        accuracy="sum",
        skips_empty=True,
        build=_builder(factors, names, scale_axes),
        quantities=[declare.size_of("output_rows", "out", stop=-1), output_fractals],
        work=of_call(work),
        well_defined=[
            _quant_rules.views_of_scales(scale_axes),
            *well_defined,
        ],
        notes=(*notes, *NOTES),
        **more,
    )


def infer(x1: TensorSpec, x2: TensorSpec, x2_scale: TensorSpec, transpose_x1: bool, transpose_x2: bool) -> TensorSpec:
    call = Call({"x1": x1, "x2": x2, "transpose_x1": transpose_x1, "transpose_x2": transpose_x2})
    dtype = dtypes.BFLOAT16 if x2_scale.dtype == dtypes.BFLOAT16 else dtypes.FLOAT16
    return TensorSpec(dtype, (*(call.batch or ()), call.m, call.n))


def work(call: Call) -> int:
    return call.x1.size + call.x2.size + call.out.size + call.out.size * call.k // 64


def size_of_sums(x1: TensorSpec, x2: TensorSpec, transpose_x1: bool) -> float:
    terms = x1.shape[-2 if transpose_x1 else -1] if x1.rank > 1 else 1
    return _scales.size_of_sums(x1.dtype, x2.dtype, terms)


def _of_x1_scale(x1_scale: TensorSpec) -> fills.Fill:
    return _scales.around(x1_scale.dtype, 1)


def _of_x2_scale(
    x1: TensorSpec,
    x2: TensorSpec,
    x2_scale: TensorSpec,
    y_scale: TensorSpec | None,
    x2_offset: TensorSpec | None,
    transpose_x1: bool,
) -> fills.Fill:
    if y_scale:
        return _scales.around(x2_scale.dtype, 1)
    return _scales.suited_to(x2_scale.dtype, size_of_sums(x1, x2, transpose_x1), with_offsets=bool(x2_offset))


def _of_y_scale(x1: TensorSpec, x2: TensorSpec, y_scale: TensorSpec, transpose_x1: bool) -> fills.Fill:
    return _scales.suited_to(y_scale.dtype, size_of_sums(x1, x2, transpose_x1))


def _of_x2_offset(x2_scale: TensorSpec, x2_offset: TensorSpec) -> fills.Fill:
    if x2_offset.dtype == dtypes.FLOAT16:
        return fills.uniform(x2_offset.dtype, -4, 4)
    if x2_offset.dtype != dtypes.FLOAT32:
        return fills.default_fill(x2_offset.dtype, copied=False)
    if x2_scale.size == 1:
        return fills.values(x2_offset.dtype, _scales.Offsets()()[:1].tolist())
    return fills.Computed(_scales.Offsets())


def operands(
    dtype: DTypeName,
    shape: Shape,
    columns: Count,
    rank: Rank | None = None,
    batches: Batches = "alike",
    x1_storage: Storage = "plain",
    x2_storage: Storage = "plain",
    x2_format: declare.FormatName = declare.ND,
    x2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
) -> dict[str, Any]:
    """
    `shape` is the batch, M and K, and `columns` is N. `batches` removes the batch axes from x2 (`by_matrix`) or from x1
    (`matrix_by`), or sets them to 1 in x1 and x2 alternately (`crossed`). A `flagged` operand is stored transposed and
    has its flag set, and a `view` has the strides of a transpose.
    """
    left = shapes.with_rank(shape, rank)
    batch, (m, k) = left[:-2], (1, 1, *left)[-2:]
    even, odd = (tuple(1 if at % 2 == turn else length for at, length in enumerate(batch)) for turn in (0, 1))
    of_x1, of_x2 = {"by_matrix": (batch, ()), "matrix_by": ((), batch), "crossed": (even, odd)}.get(
        batches, (batch,) * 2
    )
    flag_x1, flag_x2 = x1_storage == "flagged", x2_storage == "flagged"
    x1 = _scales.operand(dtype, in_order(of_x1, m, k, swapped=flag_x1))
    x2 = _scales.operand(x2_dtype or dtype, in_order(of_x2, k, columns, swapped=flag_x2)).but(format=x2_format)
    return {
        "x1": as_view(x1) if x1_storage == "view" else x1,
        "x2": as_view(x2) if x2_storage == "view" else x2,
        "transpose_x1": flag_x1,
        "transpose_x2": flag_x2,
        "out": {"dtype": out_dtype or dtypes.FLOAT16},
    }


def _builder(own: Callable[..., Arguments], names: Any, scale_axes: Sequence[int] | None) -> Callable[..., Arguments]:
    def build(factors: dict[str, Any]) -> Arguments:
        given = by_name.call(operands, factors)
        given |= by_name.call(own, {**factors, "call": Call(dict(given))})
        for name in ("x1", "x2") if scale_axes else ():
            if factors[f"{name}_storage"] == "view" and (scale := given.get(f"{name}_scale")):
                given[f"{name}_scale"] = as_view(scale, scale_axes or ())
        if len(left := shapes.with_rank(factors["shape"], factors["rank"])) < 2:
            given["x1"] = TensorSpec(given["x1"].dtype, left)
        return given | ({"function": factors["function"]} if factors["function"] else {})

    factors = {each.name: each for function in (operands, own) for each in by_name.parameters_of(function)}
    del factors["call"]
    doc = "\n\n".join(" ".join((each.__doc__ or "").split()) for each in (operands, own))
    return by_name.function_of(
        "build", [*factors.values(), by_name.parameter("function", names | None, None)], build, doc=doc
    )


def bias_of(call: Call, form: Bias, dtype: DType, size: float = _scales.RESULT_SIZE) -> TensorSpec | None:
    shape = (1, call.n) if call.is_mixed else (call.n,)
    return (
        None
        if form == "none"
        else _scales.addend(dtype, (*(call.batch or ()), 1, call.n) if form == "batched" else shape, size)
    )


def upright(values: Array, is_transposed: bool) -> Array:
    return values.swapaxes(-1, -2) if is_transposed else values


def matrix(tensor: Tensor, is_transposed: bool) -> BoundedArray:
    return declare.bounded(upright(tensor.wide().astype(float, copy=False), is_transposed))


def torch_matrix(tensor: "torch.Tensor", is_transposed: bool) -> "torch.Tensor":
    return tensor.float().mT if is_transposed else tensor.float()


def delivered(sums: BoundedArray, out: TensorSpec) -> BoundedResult:
    return _arithmetic.delivered(sums, dtypes.FLOAT32, out)
