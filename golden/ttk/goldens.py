"""The data of a case whose golden comes from a plugin."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from opgold.golden.expected import CaseData, Expected
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import client
from opgold.golden.ttk.messages import Made, Tried, Try
from opgold.golden.ttk.origin import Origin, sources_of
from opgold.golden.ttk.requests import request_for, seed_of
from opgold.golden.ttk.row import Row
from opgold.golden.ttk.standards import standard_of, with_bound


def generate(case: Case, row: Row, given: Mapping[str, Tensor] | None = None) -> CaseData:
    """With `given`, those inputs are not generated, and the input function does not run. Raises `PluginError`."""
    assert row.plugin
    made: Made = client.ask(request_for(case, row, given))
    expected = {}
    for name, golden in made.goldens.items():
        standard = standard_of(golden, made.tolerance.get(row.dtypes[name], {}), row.closeness.get(name, {}))
        as_given = with_bound(Expected(golden, standard=standard), made.bounds.get(name))
        expected[name] = as_given.saturated() if case.arithmetic.saturation else as_given
    origin = Origin(
        level=row.level,
        op=row.op,
        name=row.name,
        inputs=row.inputs,
        outputs=row.outputs,
        cells=row.cells if made.hooks or row.example else {},
        example=row.example,
        sources=sources_of(row.plugin, map(Path, made.files)),
        promoted=made.promoted,
        hooks=made.hooks,
        notes=tuple(_notes(case, made)),
    )
    return CaseData(made.inputs, expected, origin)


def tried(case: Case, row: Row, *, checks_drift: bool) -> Tried:
    """Within limits on time and memory. Raises `PluginError`."""
    answer: Tried = client.ask(
        Try(row, seed_of(case.seed, case.id), {}, replace(case, twin=None, declared=None), checks_drift)
    )
    return answer


def _notes(case: Case, made: Made) -> Iterator[str]:
    for name, spec in (case.inputs | case.outputs).items():
        tensor = made.inputs.get(name) or made.goldens.get(name)
        if tensor is None:
            yield f"the plugin gives no golden for {name}, so it is not compared"
        elif tensor.shape != spec.shape:
            yield f"the plugin gives {name} the shape {list(tensor.shape)}, where the row has {list(spec.shape)}"
