"""What these operators share: dtype tables, rules, and the pieces that cat joins and split makes."""

import itertools
from collections.abc import Sequence

from opgold import declare
from opgold.declare import Arguments, DType, InputError, Rule, Shape, TensorSpec, dtypes, lists, shapes, socs

Specs = tuple[TensorSpec, ...]
STANDARD = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)
MOST_PIECES = 2100  # just past the last count at which an API changes its path, 2048


def dtype_table(usual: Sequence[DType], on_950: Sequence[DType], without: Sequence[str]) -> dict[str, Sequence[DType]]:
    """As `declare.on_socs`, with further dtypes on ascend950."""
    return {**declare.on_socs(usual, without=without), socs.ASCEND950: (*usual, *on_950)}


def either(name: str, pointer: str, number: str) -> tuple[Rule, Rule]:
    """The rules `name` and `one_way`, for an operator that has one API for each of two arguments."""

    def count(given: Arguments) -> int:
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
        raise declare.NotCoveredError("a table cannot give an empty list as an input, such as the perm of rank 0")
    return declare.listed(dtype, (len(numbers),), numbers)


def pieces(shape: Shape, dim: int, others: Shape, count: int | None) -> list[Shape]:
    """`shape`, then the same with each of `others` as its length on `dim`. `count` repeats or cuts that list."""
    if count is not None and not 1 <= count <= MOST_PIECES:
        raise InputError(f"count is {count}, but must be from 1 to {MOST_PIECES}")
    on_axis = shapes.has_axis(len(shape), dim)
    found = [shape, *(shapes.with_length(shape, dim, length) if on_axis else shape for length in others)]
    return list(itertools.islice(itertools.cycle(found), count or len(found)))


def has_no_null_member(name: str, given: Arguments) -> bool:
    """aclnnCat and aclnnSplitTensor read through one. A single null stands for a null list."""
    members = [given[each] for each in lists.members(name, given)]
    return len(members) == 1 or all(members)
