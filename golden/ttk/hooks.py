"""Let a spec's `pre_compare` and `compare` see the outputs of a case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from opgold.golden.compare.policies.names import DEFAULT
from opgold.golden.compare.verdict import Opinion
from opgold.golden.expected import CaseData, Expected
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import client
from opgold.golden.ttk.messages import Compare, Compared, PluginError
from opgold.golden.ttk.row import Row


@dataclass(frozen=True)
class Review:
    """What is left to judge."""

    actual: Mapping[str, Tensor]
    expected: Mapping[str, Expected]
    opinions: Mapping[str, Opinion] = field(default_factory=dict)


def review(row: Row | None, data: CaseData, actual: Mapping[str, Tensor], policy: str) -> Review:
    """Under a policy that the user has chosen, `compare` has no say. Raises `PluginError`."""
    if data.origin is None:
        return Review(actual, data.expected)
    goldens = {name: expected.golden for name, expected in data.expected.items()}
    actual = {name: _shaped_like(goldens.get(name, tensor), tensor) for name, tensor in actual.items()}
    if not (row and row.plugin):
        if data.origin.hooks and policy == DEFAULT:
            hooks = " and ".join(data.origin.hooks)
            raise PluginError("plugin_needed", f"its plugin has its own {hooks}; give --plugins, or choose a --policy")
        return Review(actual, data.expected)
    if not data.origin.hooks:
        return Review(actual, data.expected)
    seen: Compared = client.ask(Compare(row, 0, data.inputs, actual, goldens, decide=policy == DEFAULT))
    expected = {name: replace(data.expected[name], golden=golden) for name, golden in seen.goldens.items()}
    return Review(seen.actual, expected, seen.opinions)


def _shaped_like(golden: Tensor, actual: Tensor) -> Tensor:
    """TTK compares flat, so a golden need only have the right count."""
    return Tensor(actual.dtype, actual.data.reshape(golden.shape)) if actual.data.size == golden.data.size else actual
