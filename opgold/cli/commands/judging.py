"""`check` and `compare`: judge files made elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opgold.cases.importers.columns import attributes_of
from opgold.cases.importers.tables import Line
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.names import CANN, DUAL
from opgold.golden.compare.verdict import Verdict
from opgold.golden.expected import Expected, evaluate, may_be_another_answer
from opgold.golden.spec.arithmetic import Arithmetic, saturates
from opgold.golden.spec.catalogue import operator_named
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.store.manifest import Manifest, read_manifest
from opgold.golden.store.reading import load, stored_arguments
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import MAX_RANK, Tensor, TensorSpec, from_device_bytes
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.hooks import review
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.row import Row
from opgold.runners.torch import cpu
from opgold.system.errors import InputError, describe
from opgold.system.mapped import bytes_of


def check(
    folder: Path, actuals: Sequence[Path], policy: str, tolerances: Tolerances, plugins: Plugins, *, saturation: bool
) -> int:
    manifest = read_manifest(folder)
    if manifest.expect == "reject":
        raise InputError(f"{manifest.case} is a negative case: the call must be refused, so there is no golden")
    data, stored = load(folder, manifest), manifest.arithmetic
    specs = {
        each.name: data.expected[each.name].golden.spec if each.name in data.expected else each.spec
        for each in manifest.outputs
    }
    names = list(specs if len(actuals) == len(specs) else data.expected)
    if len(actuals) != len(names):
        raise InputError(f"{manifest.case} needs one file per output ({', '.join(specs)}), but got {len(actuals)}")
    arithmetic = Arithmetic(hf32=stored.hf32, saturation=saturates(manifest.soc, asked=saturation or stored.saturation))
    peers = {}
    if policy in DUAL:
        if manifest.plugin:
            raise InputError(f"the cpu backend, the peer of {policy}, has no {manifest.op}; use `compare` with --peer")
        call = (operator_named(manifest.op), data.inputs, *stored_arguments(manifest), manifest.soc, arithmetic)
        peers = dict(cpu.compute(*call))
    read = {
        name: _read_actual(f"{manifest.case} {name}", path, specs[name])
        for name, path in zip(names, actuals, strict=True)
        if name in data.expected
    }
    if not all(read.values()):
        return 1
    actual = {name: tensor for name, tensor in read.items() if tensor}
    if manifest.several_answers and may_be_another_answer(
        operator := operator_named(manifest.op), data.expected, actual
    ):
        nearest = evaluate(operator, data.inputs, *stored_arguments(manifest), manifest.soc, stored, near=actual)
        data = replace(data, expected=nearest)
    try:
        seen = review(_row(folder, manifest, plugins), data, actual, policy)
    except PluginError as error:
        raise InputError(f"{manifest.case}: {error}") from None
    passed = []
    for name, expected in seen.expected.items():
        budget = expected.budget(tolerances, manifest.op, manifest.tolerance)
        expected = expected.saturated() if budget and arithmetic.saturation else expected
        verdict = judge(seen.actual[name], expected, budget, policy, peers.get(name)).overruled(seen.opinions.get(name))
        passed.append(_said(f"{manifest.case} {name}", verdict, budget, policy))
    for name in (name for name in specs if name not in data.expected):
        print(f"NOT COMPARED {manifest.case} {name}: its plugin gives no golden")
    return 0 if all(passed) else 1


def _row(folder: Path, manifest: Manifest, plugins: Plugins) -> Row | None:
    origin = manifest.plugin
    if not (origin and plugins.paths):
        return None
    candidates = plugins.candidates(origin.level, origin.op)
    if not candidates:
        raise InputError(f"--plugins has no plugin of {origin.op}")
    if (plugin := next(filter(origin.is_of, candidates), None)) is None:
        raise InputError(f"{folder} is stale: its plugin has changed; `opgold gen` writes it anew")
    return origin.row(plugin, attributes_of(Line(0, origin.cells, 0)))


def read_golden(path: Path, dtype: DType, shape: tuple[int, ...] | None, *, hf32: bool) -> Expected:
    if hf32 and dtype != FLOAT32:
        raise InputError(f"--hf32 is for results in float32, not {dtype}")
    return Expected(_read_whole(path, dtype, shape), hf32=hf32)


def compare(actual: Path, expected: Expected, budget: Budget | None, policy: str, peer_file: Path | None) -> int:
    if (policy in DUAL) != (peer_file is not None):
        raise InputError(f"--peer FILE, another implementation's output, goes with the policies {', '.join(DUAL)}")
    peer = _read_whole(peer_file, expected.golden.dtype, expected.golden.shape) if peer_file else None
    tensor = _read_actual(str(actual), actual, expected.golden.spec)
    return 0 if tensor and _said(str(actual), judge(tensor, expected, budget, policy, peer), budget, policy) else 1


def parse_shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r" *[,x] *", text.strip("[]() ,"))
    if len(lengths) > MAX_RANK or not all(re.fullmatch("[0-9]{1,18}", length) for length in lengths):
        raise InputError(f"--shape takes lengths such as 2,3,4, not {describe(text)}")
    return tuple(map(int, lengths))


def _read_whole(path: Path, dtype: DType, shape: tuple[int, ...] | None) -> Tensor:
    raw = bytes_of(path)
    spec = TensorSpec(dtype, (raw.size * 8 // dtype.bits,) if shape is None else shape)
    if raw.size != spec.nbytes:
        wanted = f"a whole number of {dtype} elements" if shape is None else f"the {spec.nbytes} of {spec}"
        raise InputError(f"{path} has {raw.size} bytes, which is not {wanted}")
    return Tensor(dtype, from_device_bytes(dtype, spec.shape, raw))


def _read_actual(label: str, path: Path, spec: TensorSpec) -> Tensor | None:
    raw = bytes_of(path)
    if raw.size != spec.nbytes:
        print(f"FAIL {label}: {path} has {raw.size} bytes, but {spec} takes {spec.nbytes}")
        return None
    return Tensor(spec.dtype, from_device_bytes(spec.dtype, spec.shape, raw))


def _said(label: str, verdict: Verdict, budget: Budget | None, policy: str) -> bool:
    print(f"{'PASS' if verdict.passed else 'FAIL'} {label}: {verdict}")
    if budget and verdict.elements:
        beside = "" if policy == CANN else f"; by the {CANN} rule it {'passes' if verdict.passes_cann else 'fails'}"
        print(f"  {verdict.errors}{beside}")
    return verdict.passed
