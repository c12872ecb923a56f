"""Let a spec's `pre_compare` and `compare` see the outputs of a case."""

from collections.abc import Mapping
from dataclasses import replace

from opgold.golden.compare.policies.names import DEFAULT
from opgold.golden.compare.review import Review
from opgold.golden.expected import CaseData
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import client
from opgold.golden.ttk.messages import Compare, Compared, PluginError
from opgold.golden.ttk.row import Row


def review(row: Row, data: CaseData, actual: Mapping[str, Tensor], policy: str) -> Review:
    """Under a policy that the user has chosen, `compare` has no say. Raises `PluginError`."""
    assert data.origin
    goldens = {name: expected.golden for name, expected in data.expected.items()}
    actual = {name: _shaped_like(goldens.get(name, tensor), tensor) for name, tensor in actual.items()}
    if not row.plugin:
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
