"""From a case to what its plugin is asked."""

import json
from collections.abc import Mapping
from dataclasses import replace

import xxhash

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.spec.case import Case
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import Make
from opgold.golden.ttk.row import Row


def request_for(case: Case, row: Row, given: Mapping[str, Tensor] | None = None) -> Make:
    """With `given`, those inputs are not generated, and the input function does not run."""
    inputs = {
        name: (given or {}).get(name) or _random_input(case, row, name, place) for place, name in enumerate(case.inputs)
    }
    specs = {name: replace(spec, fill=None) for name, spec in (case.inputs | case.outputs).items()}
    return Make(row, seed_of(case.seed, case.id), inputs, specs, customise=given is None)


def seed_of(seed: int, case_id: str) -> int:
    return xxhash.xxh32_intdigest(json.dumps([seed, case_id]).encode())


def _random_input(case: Case, row: Row, name: str, place: int) -> Tensor:
    """By its place, since its name depends on the files that lie around the table."""
    spec = case.inputs[name]
    tensor = generate_tensor(spec, case.seed, case.id, str(place))
    if name in row.blocks and not isinstance(spec.fill, Values):
        row.blocks[name].clear_padding(tensor.data)
    return tensor
