"""MatMulV3 and BatchMatMulV3, the kernels behind a matrix product."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from opgold.declare import (
    FLOATS,
    Arguments,
    Kernel,
    Node,
    NotCoveredError,
    Shape,
    TensorSpec,
    cube,
    dtypes,
    fills,
    on_950,
)

from ._arithmetic import plan_of

# Values of opImplMode. The others differ in speed alone.
_DEFAULT_MODE, _HIGH_PRECISION_MODE, _HF32_MODE = 0x1, 0x4, 0x40
_MODES = {_HIGH_PRECISION_MODE: cube.USE_FP32_ADD, _HF32_MODE: cube.USE_HF32}


def _reader(*, batched: bool) -> Callable[..., Arguments]:
    def read(
        bias: TensorSpec | None,
        offset_w: TensorSpec | None,
        out: TensorSpec,
        offset_x: int = 0,
        enable_hf32: bool = False,
        opImplMode: int = _DEFAULT_MODE,
    ) -> Arguments:
        if batched and bias:
            raise NotCoveredError("a batched product with a bias is baddbmm")
        if offset_w or offset_x:
            raise NotCoveredError("it has no offsets")
        mode = _HF32_MODE if enable_hf32 else _DEFAULT_MODE if batched else opImplMode
        attributes = {"cube_math_type": _MODES.get(mode, cube.KEEP_DTYPE)}
        if batched or bias:
            return attributes
        return {**attributes, "self": TensorSpec(out.dtype, (1,), fills.values(out.dtype, [0])), "beta": 0.0}

    return read


def _uses_hf32(left: TensorSpec, right: TensorSpec, out: TensorSpec, given: Arguments) -> bool:
    plan = plan_of(left.dtype, right.dtype, out, given["cube_math_type"], given["soc"], given["hf32"])
    if {left.dtype, right.dtype} != {plan.math.dtype} or out.dtype != plan.result:
        raise NotCoveredError("the API casts its tensors before or after the kernel")
    return plan.math.hf32


def _write_batched(self: TensorSpec, mat2: TensorSpec, out: TensorSpec, **given: Any) -> Arguments:
    if min(self.rank, mat2.rank) < 2 or out.rank < 3:
        raise NotCoveredError("the batched kernel takes no vector, and needs a batch")
    return {"adj_x1": False, "adj_x2": False, "enable_hf32": _uses_hf32(self, mat2, out, given)}


def _write_with_bias(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, **given: Any) -> Arguments:
    if not given["alpha"] == given["beta"] == 1 or self.shape not in (out.shape[1:], (1, *out.shape[1:])):
        raise NotCoveredError("the kernel only adds a bias, with one element for each column")
    hf32 = _uses_hf32(mat1, mat2, out, given)
    if self.dtype not in (mat1.dtype, dtypes.FLOAT32):
        raise NotCoveredError("the API casts the bias before the kernel sees it")
    return _of_mat_mul(hf32, given["cube_math_type"])


def _write_plain(self: TensorSpec, mat2: TensorSpec, out: TensorSpec, **given: Any) -> Arguments:
    if (self.rank, mat2.rank) != (2, 2):
        raise NotCoveredError("the plain kernel takes two matrices")
    return _of_mat_mul(_uses_hf32(self, mat2, out, given), given["cube_math_type"])


def _of_mat_mul(hf32: bool, cube_math_type: int) -> Arguments:
    mode = _HIGH_PRECISION_MODE if cube_math_type == cube.USE_FP32_ADD else _DEFAULT_MODE
    return {"transpose_x1": False, "transpose_x2": False, "opImplMode": _HF32_MODE if hf32 else mode}


def _widens(mat2: TensorSpec, out: TensorSpec) -> bool:
    return out.dtype != mat2.dtype


_SAME_DTYPE = "a graph gives the product the dtype of its operands"
_NODE = Node(
    "y",
    on_950(*FLOATS),
    not_sent={_SAME_DTYPE: _widens},
    checks={"inner_lengths": True},
)
_GRAPH_ONLY = replace(_NODE, in_tables=False)
# Files hold a view's elements in row-major order, so an exported row is never transposed.
BATCHED = Kernel(
    "batch_mat_mul_v3",
    {"x1": "self", "x2": "mat2", "bias": "bias", "offset_w": None},
    _reader(batched=True),
    _write_batched,
    transposed_by={"x1": "adj_x1", "x2": "adj_x2"},
    node=_NODE,
)
WITH_BIAS = Kernel(
    "mat_mul_v3",
    {"x1": "mat1", "x2": "mat2", "bias": "self", "offset_w": None},
    _reader(batched=False),
    _write_with_bias,
    transposed_by={"x1": "transpose_x1", "x2": "transpose_x2"},
    node=_NODE,
)
# Rows of these two go to matmul and to addmm.
OF_BMM = replace(BATCHED, node=_GRAPH_ONLY)
PLAIN = replace(
    WITH_BIAS, inputs={"x1": "self", "x2": "mat2", "bias": None, "offset_w": None}, write=_write_plain, node=_GRAPH_ONLY
)
_FUSED = "the API runs other kernels before or after the product"


def product_alone(
    of: Kernel, left: str, right: str, reshaped: Callable[[Shape], Shape] | None = None, *, has_addend: bool = False
) -> Kernel:
    """For a function that may come down to one product of these operands, as the node that it then launches."""

    def write(**given: Any) -> Arguments:
        if has_addend and (given["alpha"], given["beta"]) != (1, 0):
            raise NotCoveredError(_FUSED)
        if given[left].rank > given["out"].rank + (given[right].rank == 1) and {
            *given[left].shape[:1],
            *given[right].shape[:1],
        } != {1}:
            raise NotCoveredError(_FUSED)
        hf32 = _uses_hf32(given[left], given[right], given["out"], given)
        return (
            {"adj_x1": False, "adj_x2": False, "enable_hf32": hf32}
            if of is BATCHED
            else _of_mat_mul(hf32, given["cube_math_type"])
        )

    def widens(**given: TensorSpec) -> bool:
        return given["out"].dtype != given[right].dtype

    node = replace(_GRAPH_ONLY, reshaped=reshaped, not_sent={_SAME_DTYPE: widens}, checks={})
    return replace(of, inputs={"x1": left, "x2": right, "bias": None, "offset_w": None}, write=write, node=node)


def as_column(shape: Shape) -> Shape:
    return (*shape, 1) if len(shape) == 1 else shape
