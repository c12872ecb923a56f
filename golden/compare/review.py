"""Outputs and goldens as they go to a policy, after a plugin's hooks have seen them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from opgold.golden.compare.verdict import Opinion
from opgold.golden.expected import Expected
from opgold.golden.tensor.tensors import Tensor


@dataclass(frozen=True)
class Review:
    actual: Mapping[str, Tensor]
    expected: Mapping[str, Expected]
    opinions: Mapping[str, Opinion] = field(default_factory=dict)
