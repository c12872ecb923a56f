"""Rules that many operators have."""

from collections.abc import Callable, Sequence
from typing import Any

from opgold.golden.number_types import DType
from opgold.golden.operator import Arguments
from opgold.golden.rules import INVALID, UNCHECKED, Refusal, Rule
from opgold.golden.socs import SOCS
from opgold.golden.tensor import PRIVATE_FORMATS, TensorSpec

# A generated aclnn function relabels these as ND.
LIKE_ND = ("ND", "NCL", "NCHW", "NHWC", "NCDHW")


def dtype_in(name: str, dtypes: Sequence[DType], refusal: Refusal = INVALID) -> Rule:
    text = f"{name} is {' or '.join(dtype.name for dtype in dtypes)}"
    return Rule(f"{name}_dtype", text, lambda **given: given[name].dtype in dtypes, refusal, uses=(name,))


def same_dtype(name: str, other: str, refusal: Refusal = INVALID) -> Rule:
    text = f"{name} has the dtype of {other}"
    return Rule(
        f"{name}_dtype", text, lambda **given: given[name].dtype == given[other].dtype, refusal, uses=(name, other)
    )


def format_in(
    names: Sequence[str], formats: Sequence[str], refusal: Refusal | Callable[..., Refusal] = INVALID
) -> Rule:
    def holds(**given: TensorSpec | None) -> bool:
        return all(spec.format in formats for name in names if (spec := given[name]))

    return Rule("format", f"the format of {', '.join(names)} is {' or '.join(formats)}", holds, refusal)


def _tensors(given: Arguments, names: Sequence[str]) -> list[TensorSpec]:
    """With the members of lists, and without nulls."""
    groups = (given[name] if isinstance(given[name], tuple) else [given[name]] for name in names)
    return [spec for group in groups for spec in group if spec]


def rank_at_most(names: Sequence[str], most: int = 8, refusal: Refusal = INVALID) -> Rule:
    def holds(**given: Any) -> bool:
        return all(spec.rank <= most for spec in _tensors(given, names))

    return Rule("max_rank", f"the rank of {', '.join(names)} is {most} or less", holds, refusal)


def no_private_format(
    names: Sequence[str], refusal: Refusal | Callable[..., Refusal] = INVALID, socs: Sequence[str] = SOCS
) -> Rule:
    def holds(**given: Any) -> bool:
        return all(spec.format not in PRIVATE_FORMATS for spec in _tensors(given, names))

    return Rule("format", f"the format of {', '.join(names)} is no private one", holds, refusal, socs=tuple(socs))


def alike(one: TensorSpec, other: TensorSpec) -> bool:
    """As the APIs compare shapes: one element matches one element at any rank."""
    return one.shape == other.shape or one.size == other.size == 1


def unless_self_is_empty(self: TensorSpec | None) -> Refusal:
    """161002; unchecked if self is empty."""
    return UNCHECKED if self and self.size == 0 else INVALID
