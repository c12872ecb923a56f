"""All that the file of an operator needs, be it a bundled one or a user's own. See docs/declaring.md."""

from typing import TYPE_CHECKING

from opgold.golden.data import indices
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.numerics import casts, cube, distributions, results
from opgold.golden.numerics.bounded.array import BoundedArray, bounded
from opgold.golden.numerics.bounded.functions import (
    add_at,
    either,
    erf,
    erfc,
    exp,
    fold,
    matmul,
    rounded_input,
    sqrt,
    where,
)
from opgold.golden.numerics.distributions import Distribution, RandomResult
from opgold.golden.numerics.matmul import reproducible_matmul
from opgold.golden.numerics.results import BoundedResult, MaskedResult, within
from opgold.golden.numerics.results import BoundedResult as Sum
from opgold.golden.numerics.results import MaskedResult as Partly
from opgold.golden.numerics.sums import accumulate
from opgold.golden.numerics.torch_tensors import (
    torch,
    torch_cast,
    torch_dtype,
    torch_from_numpy,
    torch_gradient,
    torch_ordered,
    torch_to,
    torch_values,
)
from opgold.golden.spec import by_name, lists, scalars, socs
from opgold.golden.spec.arithmetic import ALWAYS_SATURATING
from opgold.golden.spec.calls import changes_of
from opgold.golden.spec.constraints import (
    LIKE_ND,
    alike,
    at_least,
    axes_distinct,
    axis_in_range,
    between,
    contiguous_outputs,
    count_in,
    dtype_in,
    dtype_supported,
    each_positive,
    exactly_one,
    float32_as_float16,
    format_in,
    loose_shape,
    no_private_format,
    none_negative,
    not_empty,
    one_of,
    one_rank,
    rank_at_least,
    rank_at_most,
    rank_in,
    same_dtype,
    same_format,
    same_rank,
    same_shape,
    shape_is,
)
from opgold.golden.spec.declaration import Declaration, operator
from opgold.golden.spec.executors import executor
from opgold.golden.spec.fields import (
    Count,
    DTypeName,
    Flag,
    FormatName,
    Int,
    Int8,
    Int32,
    Ints,
    Number,
    Range,
    Rank,
    Real,
    Shape,
    Text,
)
from opgold.golden.spec.hardware import BLOCK
from opgold.golden.spec.history import (
    added_check,
    added_dtypes,
    added_function,
    changed_status,
    dropped_check,
    dropped_limit,
    rewritten_checks,
)
from opgold.golden.spec.input_specs import constant, listed, random_tensor
from opgold.golden.spec.name_maps import NameMap
from opgold.golden.spec.node import Node, on_950
from opgold.golden.spec.operands import Operand, like, reduced, tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output, as_list
from opgold.golden.spec.prototypes import Prototype, aclnn, snake_case, with_in_place
from opgold.golden.spec.quantities import around_axis, around_reduced, size_of
from opgold.golden.spec.rules import (
    EARLY_OR_LATE,
    INNER_ERROR,
    INNER_TILING,
    INVALID,
    NULL_POINTER,
    TILING,
    UNCHECKED,
    ErrorStatus,
    Rule,
    Status,
    rule,
    unchecked_if,
    unchecked_if_empty,
    unchecked_if_nan,
)
from opgold.golden.spec.rules import ErrorStatus as Refusal
from opgold.golden.spec.scalars import converted, number_of
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import on_socs, with_bfloat16
from opgold.golden.tensor import dtypes, fills, shapes
from opgold.golden.tensor.blocks import NZ_FORMATS
from opgold.golden.tensor.dtypes import FLOATS
from opgold.golden.tensor.layout import row_major_strides
from opgold.golden.tensor.literals import as_real
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Ieee, Integer, Minifloat, float_of, part_of
from opgold.golden.tensor.promotion import can_cast, common_dtype, promoted
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import NCHW, ND, PRIVATE_FORMATS, Tensor, TensorSpec, check_readable
from opgold.system.errors import InputError, NotCoveredError
from opgold.system.renamed import also_named

if TYPE_CHECKING:
    from opgold.golden.ops.elementwise._elementwise import binary, unary
    from opgold.golden.ttk.as_reference import plugin_golden
else:

    def __getattr__(name: str) -> object:
        """The elementwise family is itself written with this module, and few operators need a plugin."""
        if name == "plugin_golden":
            from opgold.golden.ttk.as_reference import plugin_golden

            return plugin_golden
        if name not in ("binary", "unary"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from opgold.golden.ops.elementwise import _elementwise

        return getattr(_elementwise, name)


__all__ = [
    "ALWAYS_SATURATING",
    "BLOCK",
    "EARLY_OR_LATE",
    "FLOATS",
    "INNER_ERROR",
    "INNER_TILING",
    "INVALID",
    "LIKE_ND",
    "NCHW",
    "ND",
    "NULL_POINTER",
    "NZ_FORMATS",
    "PRIVATE_FORMATS",
    "TILING",
    "UNCHECKED",
    "Api",
    "Arguments",
    "Array",
    "Attribute",
    "BoundedArray",
    "BoundedResult",
    "CType",
    "Complex",
    "Count",
    "DType",
    "DTypeName",
    "Declaration",
    "Distribution",
    "ErrorStatus",
    "Flag",
    "Float",
    "FormatName",
    "Ieee",
    "Input",
    "InputError",
    "Int",
    "Int8",
    "Int32",
    "Integer",
    "Ints",
    "Kernel",
    "MaskedResult",
    "Minifloat",
    "NameMap",
    "Node",
    "NotCoveredError",
    "Number",
    "Operand",
    "Operator",
    "Output",
    "Parameter",
    "Partly",
    "Prototype",
    "RandomResult",
    "Range",
    "Rank",
    "Real",
    "Refusal",
    "Rule",
    "Shape",
    "Status",
    "Sum",
    "Tensor",
    "TensorSpec",
    "Text",
    "accumulate",
    "aclnn",
    "add_at",
    "added_check",
    "added_dtypes",
    "added_function",
    "alike",
    "also_named",
    "around_axis",
    "around_reduced",
    "as_list",
    "as_real",
    "at_least",
    "axes_distinct",
    "axis_in_range",
    "between",
    "binary",
    "bounded",
    "by_name",
    "can_cast",
    "casts",
    "changed_status",
    "changes_of",
    "check_readable",
    "common_dtype",
    "constant",
    "contiguous_outputs",
    "converted",
    "count_in",
    "cube",
    "distributions",
    "dropped_check",
    "dropped_limit",
    "dtype_in",
    "dtype_supported",
    "dtypes",
    "each_positive",
    "either",
    "erf",
    "erfc",
    "exactly_one",
    "executor",
    "exp",
    "fills",
    "float32_as_float16",
    "float_of",
    "fold",
    "format_in",
    "generate_tensor",
    "indices",
    "like",
    "listed",
    "lists",
    "loose_shape",
    "matmul",
    "no_private_format",
    "none_negative",
    "not_empty",
    "number_of",
    "on_950",
    "on_socs",
    "one_of",
    "one_rank",
    "operator",
    "part_of",
    "plugin_golden",
    "promoted",
    "random_tensor",
    "rank_at_least",
    "rank_at_most",
    "rank_in",
    "reduced",
    "reproducible_matmul",
    "results",
    "rewritten_checks",
    "rounded_input",
    "row_major_strides",
    "rule",
    "same_dtype",
    "same_format",
    "same_rank",
    "same_shape",
    "scalars",
    "shape_is",
    "shapes",
    "size_of",
    "snake_case",
    "socs",
    "sqrt",
    "tensor",
    "torch",
    "torch_cast",
    "torch_dtype",
    "torch_from_numpy",
    "torch_gradient",
    "torch_ordered",
    "torch_to",
    "torch_values",
    "unary",
    "unchecked_if",
    "unchecked_if_empty",
    "unchecked_if_nan",
    "where",
    "with_bfloat16",
    "with_in_place",
    "with_rank",
    "within",
]
