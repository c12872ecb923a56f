"""All that the file of a user's own operator needs. See docs/tutorial.md."""

from opgold.golden import dtypes, fills, socs
from opgold.golden.errors import NotCoveredError
from opgold.golden.fields import Count, DTypeName, Flag, Int, Int8, Ints, Number, Range, Rank, Real, Shape, Text
from opgold.golden.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output, as_list
from opgold.golden.ops._elementwise import FLOATS, binary, on_socs, unary
from opgold.golden.ops._rules import dtype_in, format_in, no_private_format, rank_at_most, same_dtype
from opgold.golden.ops._shapes import with_rank
from opgold.golden.rules import INNER_ERROR, INVALID, NULL_POINTER, TILING, UNCHECKED, Refusal, rule
from opgold.golden.signature import CType, Parameter
from opgold.golden.sums import Partly, Sum, accumulate, within
from opgold.golden.tensor import Tensor, TensorSpec

__all__ = [
    "FLOATS",
    "INNER_ERROR",
    "INVALID",
    "NULL_POINTER",
    "TILING",
    "UNCHECKED",
    "Api",
    "Arguments",
    "Attribute",
    "CType",
    "Count",
    "DTypeName",
    "Flag",
    "Input",
    "Int",
    "Int8",
    "Ints",
    "Kernel",
    "NotCoveredError",
    "Number",
    "Operator",
    "Output",
    "Parameter",
    "Partly",
    "Range",
    "Rank",
    "Real",
    "Refusal",
    "Shape",
    "Sum",
    "Tensor",
    "TensorSpec",
    "Text",
    "accumulate",
    "as_list",
    "binary",
    "dtype_in",
    "dtypes",
    "fills",
    "format_in",
    "no_private_format",
    "on_socs",
    "rank_at_most",
    "rule",
    "same_dtype",
    "socs",
    "unary",
    "with_rank",
    "within",
]
