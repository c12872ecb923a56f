"""Call a spec's `pre_compare` and `compare`, as TTK does."""

import inspect
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from opgold.golden.compare.verdict import Opinion
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import Compare, Compared, PluginError, Step
from opgold.golden.ttk.worker import arrays
from opgold.golden.ttk.worker.loading import Code

PRE_COMPARE, COMPARE = HOOKS = ("pre_compare", "compare")


def compare(request: Compare, code: Code) -> Compared:
    code.begin(Step.COMPARE)
    slots = [slot for slot in request.row.outputs if slot.is_listed]
    members = [member for slot in slots for member in slot.members]
    actual, goldens = _arrays(request.actual), _arrays(request.goldens)
    before, decide = (getattr(code.spec, name, None) for name in HOOKS)
    if before and (changed := before(*arrays.nested(slots, actual), *arrays.nested(slots, goldens))) is not None:
        if len(found := list(arrays.flattened(changed))) != 2 * len(members):
            raise PluginError("plugin_error", f"its {PRE_COMPARE} returns {len(found)} arrays, not {2 * len(members)}")
        actual, goldens = (dict(zip(map(str, members), found[start:], strict=False)) for start in (0, len(members)))
    own_actual = {name: arrays.own_tensor(name, actual[name]) for name in request.goldens}
    own_goldens = {name: arrays.to_tensor(name, goldens[name], own_actual[name].spec, "") for name in request.goldens}
    if not (decide and request.decide):
        return Compared(own_actual, own_goldens, {})
    wants_context = "compare_context" in inspect.signature(decide).parameters
    keywords = {"compare_context": _context(request)} if wants_context else {}
    answers = list(arrays.flattened(decide(*arrays.nested(slots, actual), *arrays.nested(slots, goldens), **keywords)))
    opinions = [_opinion(answer) for answer in answers or [None]]
    by_output = dict(zip(members, opinions, strict=False))
    # An answer that belongs to no judged output must still count.
    if len(opinions) != len(members) or any(name not in request.goldens for name in members):
        by_output = dict.fromkeys(members, min(opinions, key=lambda opinion: opinion.passed))
    return Compared(own_actual, own_goldens, {name: by_output[name] for name in request.goldens})


def _arrays(tensors: Mapping[str, Tensor]) -> dict[str, Any]:
    return {name: np.atleast_1d(arrays.to_array(tensor)) for name, tensor in tensors.items()}


def _context(request: Compare) -> SimpleNamespace:
    row, inputs = request.row, _arrays(request.inputs)
    return SimpleNamespace(
        api_name=row.op,
        testcase_name=row.name,
        input_tensors=tuple(arrays.nested([slot for slot in row.inputs if not slot.is_scalar], inputs)),
        input_scalars=tuple(arrays.nested([slot for slot in row.inputs if slot.is_scalar], inputs)),
        attributes=row.attributes,
        csv_fields=row.cells,
    )


def _opinion(answer: Any) -> Opinion:
    passed = np.asarray(answer.get("pass") if isinstance(answer, Mapping) else None)
    if passed.size != 1 or passed.item() not in (True, False):
        raise PluginError(
            "plugin_error", f"its {COMPARE} returns {answer!r:.80}, not a dict whose `pass` is true or false"
        )
    parts = [f"precision {answer['precision']}" if "precision" in answer else "", str(answer.get("error_info") or "")]
    return Opinion(bool(passed), "; ".join(filter(None, parts)))
