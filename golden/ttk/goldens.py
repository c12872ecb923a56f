"""The data of a case whose golden comes from a plugin."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import xxhash

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.expected import CaseData, Expected
from opgold.golden.spec.case import Case
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import client
from opgold.golden.ttk.messages import Made, Make
from opgold.golden.ttk.origin import Origin, sources_of
from opgold.golden.ttk.row import Row
from opgold.golden.ttk.standards import standard_of


def generate(case: Case, row: Row, given: Mapping[str, Tensor] | None = None) -> CaseData:
    """With `given`, those inputs are not generated, and the input function does not run. Raises `PluginError`."""
    assert row.plugin
    inputs = {
        name: (given or {}).get(name) or _random_input(case, row, name, place) for place, name in enumerate(case.inputs)
    }
    specs = {name: replace(spec, fill=None) for name, spec in (case.inputs | case.outputs).items()}
    made: Made = client.ask(Make(row, seed_of(case.seed, case.id), inputs, specs, customise=given is None))
    expected = {}
    for name, golden in made.goldens.items():
        standard = standard_of(golden, made.tolerance.get(row.dtypes[name], {}), row.closeness.get(name, {}))
        as_given = Expected(golden, standard=standard)
        expected[name] = as_given.saturated() if case.arithmetic.saturation else as_given
    origin = Origin(
        level=row.level,
        op=row.op,
        name=row.name,
        inputs=row.inputs,
        outputs=row.outputs,
        cells=row.cells if made.hooks else {},
        sources=sources_of(row.plugin, map(Path, made.files)),
        promoted=made.promoted,
        hooks=made.hooks,
        notes=tuple(_notes(case, made)),
    )
    return CaseData(made.inputs, expected, origin)


def seed_of(seed: int, case_id: str) -> int:
    return xxhash.xxh32_intdigest(json.dumps([seed, case_id]).encode())


def _random_input(case: Case, row: Row, name: str, place: int) -> Tensor:
    """By its place, since its name depends on the files that lie around the table."""
    spec = case.inputs[name]
    tensor = generate_tensor(spec, case.seed, case.id, str(place))
    if name in row.blocks and not isinstance(spec.fill, Values):
        row.blocks[name].clear_padding(tensor.data)
    return tensor


def _notes(case: Case, made: Made) -> Iterator[str]:
    for name, spec in (case.inputs | case.outputs).items():
        tensor = made.inputs.get(name) or made.goldens.get(name)
        if tensor is None:
            yield f"the plugin gives no golden for {name}, so it is not compared"
        elif tensor.shape != spec.shape:
            yield f"the plugin gives {name} the shape {list(tensor.shape)}, where the row has {list(spec.shape)}"
