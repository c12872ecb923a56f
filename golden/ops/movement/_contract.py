"""What the contracts and the kernels of these operators have in common."""

from collections.abc import Sequence

from opgold import declare
from opgold.declare import DType, Rule, TensorSpec, dtypes, socs

Specs = tuple[TensorSpec, ...]
STANDARD = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)


def dtype_table(usual: Sequence[DType], on_950: Sequence[DType], without: Sequence[str]) -> dict[str, Sequence[DType]]:
    """As `declare.on_socs`, with further dtypes on ascend950."""
    return {**declare.on_socs(usual, without=without), socs.ASCEND950: (*usual, *on_950)}


def either(name: str, pointer: str, number: str) -> tuple[Rule, Rule]:
    """The rules `name` and `one_way`, for an operator that has one API for each of two arguments."""

    def count(given: declare.Arguments) -> int:
        return (given[pointer] is not None) + (given[number] is not None)

    not_null = Rule(name, f"without {number}, {pointer} is not null", lambda **given: count(given) > 0)
    one_way = Rule("one_way", f"{pointer} and {number} are not both given", lambda **given: count(given) < 2)
    return not_null.but(status=declare.NULL_POINTER), one_way.but(status=declare.UNCHECKED, needs=[name])


def keeps_format(self: TensorSpec, out: TensorSpec | Specs) -> bool:
    """The APIs have no check of formats, though their last copy may refuse a pair."""
    return all(each.format == self.format for each in (out if isinstance(out, tuple) else [out]))


def constant(dtype: DType, numbers: Sequence[int]) -> TensorSpec:
    """An input of a kernel that holds what the API has as an attribute."""
    if not numbers:
        raise declare.NotCoveredError("a table cannot give an empty list as an input")
    return declare.listed(dtype, (len(numbers),), numbers)
