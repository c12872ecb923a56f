from collections.abc import Mapping, Sequence
from typing import Any

from opgold.declare import TensorSpec, dtypes, socs
from opgold.golden.defects.calls import is_contiguous
from opgold.golden.defects.declaration import Evidence, defect
from opgold.golden.tensor.layout import row_major_strides

_WITHOUT_A_KERNEL = (dtypes.FLOAT8_E8M0, dtypes.INT4, *dtypes.FLOAT4S)
_BLOCK_BYTES, _BUFFER_BYTES, _LONG_RUN = 32, 192 * 1024, 32
_ON_A2, _ON_950 = ", ".join(socs.A2_A3), socs.ASCEND950
_BEFORE_950 = ", ".join((*socs.BEFORE_A2, *socs.A2_A3))
_VIEW = "strides: [5, 2]"
_INDEX = "{dtype: int64, shape: [2, 2], range: [0, 0]}"
_HALVES, _ROW = "{dtype: float16, shape: [2, 2]}", "{dtype: float16, shape: [2]}"
_UNSIGNED, _SCALES = "{dtype: uint16, shape: [2, 2]}", "{dtype: float8_e8m0, shape: [2, 2]}"


def _example(on: str, **given: object) -> str:
    return "\n".join(f"{name}: {text}" for name, text in {"socs": f"[{on}]", **given}.items())


def _unsigned(**given: object) -> str:
    return _example(_ON_A2, **given, out=f"{{dtype: uint16, {_VIEW}}}")


def _quantized(output: str = "y", **given: object) -> str:
    return _example(_ON_950, **given, dst_type="int4", **{output: f"{{{_VIEW}}}"})


def _is_transposed(spec: TensorSpec) -> bool:
    """Whether it fills its part of the storage. Transpose writes such an output, and ViewCopy is not needed."""
    axes = sorted(
        ((stride, length) for stride, length in zip(spec.layout.strides, spec.shape, strict=True) if length > 1)
    )
    dense = row_major_strides(tuple(length for _, length in reversed(axes)))
    return 0 not in spec.layout.strides and tuple(stride for stride, _ in reversed(axes)) == dense


def _merged_axes(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, int]:
    """How many axes remain when neighbours are merged, and the length of the contiguous run. 0 axes if they cross."""
    count, run, length, stride = 1, 0, 1, 1
    for next_length, next_stride in zip(reversed(shape), reversed(strides), strict=True):
        if length * stride == next_stride:
            length *= next_length
            continue
        run = run or length
        if next_stride < run:
            return 0, run
        count, length, stride = count + 1, next_length, next_stride
    return count, run


def _is_small_batch(shape: Sequence[int], strides: Sequence[int], item_bytes: int) -> bool:
    """Two layouts of transposed matrices, each of which has a kernel of its own."""
    (batch, rows, columns), block = shape, _BLOCK_BYTES // item_bytes
    has_two_columns = (columns, *strides[1:]) == (2, 1, rows) and rows * 4 * item_bytes < _BUFFER_BYTES
    if has_two_columns and (rows * 2 % block == 0 or strides[0] - rows * 2 >= block):
        return True
    is_single = (batch, *strides[:2]) == (1, 1, 1) and rows * (columns + 1) * item_bytes < _BUFFER_BYTES
    return is_single and (rows % block == 0 or strides[2] - rows >= block)


def _fits_ai_core(spec: TensorSpec) -> bool:
    """Before ascend950, the AI Core writes only simple views, such as rows with one gap between them."""
    shape, strides, dense = spec.shape, spec.layout.strides, row_major_strides(spec.shape)
    count, run = _merged_axes(shape, strides)
    if (spec.rank == 3 and _is_small_batch(shape, strides, spec.dtype.bits // 8)) or (
        count in (3, 4) and run >= _LONG_RUN
    ):
        return True
    gaps = [stride - usual for stride, usual in zip(strides, dense, strict=True)]
    last = max(axis for axis, gap in enumerate(gaps) if gap)
    return (
        bool(count) and gaps[last] != -1 and all(gaps[axis] == gaps[axis + 1] * shape[axis + 1] for axis in range(last))
    )


def _lacks_a_kernel(spec: TensorSpec, soc: str) -> bool:
    if spec.packed_in or is_contiguous(spec) or _is_transposed(spec):
        return False
    needs_ai_core = spec.dtype in dtypes.WIDE_UNSIGNED and soc != socs.ASCEND950
    return spec.dtype in _WITHOUT_A_KERNEL or (needs_ai_core and not _fits_ai_core(spec))


@defect(
    "ViewCopy, which writes a non-contiguous output, has no kernel for some dtypes that the functions support.",
    fails_as="wrongly_rejected",
    statuses=[561103, 161002],  # the second from the functions of FlatQuant and AscendQuant
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", "conversion/view_copy/op_api/view_copy.cpp", "ViewCopy", compiled=True),
    examples={
        **dict.fromkeys(
            ["bitwise_and", "bitwise_or", "ge", "gt", "le", "lt"], _unsigned(self=_UNSIGNED, other=_UNSIGNED)
        ),
        **dict.fromkeys(["ge_scalar", "gt_scalar", "le_scalar", "lt_scalar"], _unsigned(self=_HALVES, other=1)),
        **dict.fromkeys(["floor", "tril", "triu"], _unsigned(self=_UNSIGNED)),
        "gather": _unsigned(self=_UNSIGNED, index=_INDEX, dim=0),
        "take": _unsigned(self=_UNSIGNED, index=_INDEX),
        "cast": _unsigned(self=_UNSIGNED, dtype="uint16"),
        "cat": _example(_ON_950, tensors=f"[{_SCALES}]", out=f"{{{_VIEW}}}"),
        "constant_pad_nd": _unsigned(self="{dtype: uint16, shape: [2, 1]}", pad=[0, 1]),
        "copy": _example(_BEFORE_950, self=f"{{dtype: uint16, shape: [2, 2], {_VIEW}}}", src=_UNSIGNED),
        "index_select": _unsigned(self=_UNSIGNED, index="{dtype: int64, values: [0, 1]}", dim=0),
        "pad_v2": _example(
            _ON_A2,
            x="{dtype: uint16, shape: [2, 1]}",
            paddings="{dtype: int32, values: [0, 0, 0, 1]}",
            y=f"{{{_VIEW}}}",
        ),
        "permute": _unsigned(self=_UNSIGNED, dims=[1, 0]),
        **dict.fromkeys(
            ["reflection_pad", "replication_pad"],
            _example(_ON_950, self=_SCALES, padding=[0, 1], out="{strides: [7, 2]}"),
        ),
        "repeat": _unsigned(self=_UNSIGNED, repeats=[1, 1]),
        "roll": _example(_ON_A2, self="{dtype: uint32, shape: [2, 2]}", shifts=[1], dims=[0], out=f"{{{_VIEW}}}"),
        "stack": _unsigned(tensors="[&row {dtype: uint16, shape: [2]}, *row]"),
        "where": _unsigned(condition="{dtype: bool, shape: [2]}", self=_UNSIGNED, other=_UNSIGNED),
        **dict.fromkeys(["dynamic_quant", "dynamic_quant_v2"], _quantized(x=_HALVES)),
        **dict.fromkeys(
            ["flat_quant", "flat_quant_v3"],
            _example(
                _ON_950,
                x="{dtype: float16, shape: [1, 2, 2]}",
                kronecker_p1=_HALVES,
                kronecker_p2=_HALVES,
                out="{strides: [10, 5, 2]}",
            ),
        ),
        "add_rms_norm_dynamic_quant": _quantized("y1", x1=_HALVES, x2=_HALVES, gamma=_ROW),
        "ascend_quant": _quantized(x=_HALVES, scale=_ROW),
        "rms_norm_quant": _quantized(
            x=_HALVES, gamma=_ROW, beta=_ROW, scale="{dtype: float16, values: [1]}", offset="{dtype: int8, values: [0]}"
        ),
    },
)
def view_copy_lacks_dtypes(api: str, arguments: Mapping[str, Any], outputs: Mapping[str, TensorSpec], soc: str) -> bool:
    """
    An output has gaps in its storage, and its dtype is float8_e8m0 or has 4 bits. Before ascend950, the output may also
    be uint16, uint32 or uint64, if its strides are too irregular for the AI Core. When FlatQuant gives 4-bit floats,
    any output that is not contiguous has the defect.
    """
    if api.startswith("aclnnFlatQuant") and outputs["out"].dtype in dtypes.FLOAT4S:
        return not all(map(is_contiguous, outputs.values()))  # the view is also the source of the copy
    written = [arguments["self"]] if "Inplace" in api else outputs.values()
    return any(_lacks_a_kernel(each, soc) for each in written)
