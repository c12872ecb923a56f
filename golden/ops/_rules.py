"""Rules that many operators have."""

from collections.abc import Callable, Sequence

from opgold.golden.number_types import DType
from opgold.golden.rules import INVALID, Refusal, Rule
from opgold.golden.tensor import TensorSpec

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
