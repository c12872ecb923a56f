"""The scalars of index_add, index_fill and scatter, which an API converts to the dtype of self."""

from collections.abc import Mapping, Sequence

from opgold import declare
from opgold.declare import DType, Number, Rule, TensorSpec, dtypes, fills


def as_passed(number: Number) -> TensorSpec:
    """In the widest dtype of its kind."""
    dtype = {bool: dtypes.BOOL, int: dtypes.INT64, float: dtypes.FLOAT64}.get(type(number), dtypes.COMPLEX128)
    return TensorSpec(dtype, (), fills.values(dtype, [number]))


def in_dtype(number: Number, dtype: DType) -> TensorSpec:
    return declare.converted(as_passed(number), dtype)


def can_hold(dtype: DType, number: Number) -> bool:
    try:
        in_dtype(number, dtype)
    except (declare.InputError, declare.NotCoveredError):
        return False
    return True


def fits(name: str, table: Mapping[str, Sequence[DType]], status: declare.Status) -> Rule:
    def holds(self: TensorSpec, soc: str, **given: Number) -> bool:
        number = given[name]
        return self.dtype not in table[soc] or (can_hold(self.dtype, number) and not isinstance(number, complex))

    return Rule(f"{name}_fits", f"{name} is real, and within the range of self's dtype", holds, status, uses=(name,))
